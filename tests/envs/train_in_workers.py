"""A user's script: train under `SubprocVecEnv` against a model. Only the workers import the package."""

import sys

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import SubprocVecEnv

if __name__ == "__main__":
    method, path, name = sys.argv[1:]
    opponent = MaskablePPO.load(path)
    torch.ones(2**20).sum()  # Starts torch's thread pool, which does not survive a fork.
    env = SubprocVecEnv([lambda: gymnasium.make(name, opponent=opponent, illegal_action="raise")], method)
    model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1).learn(128)
    env.close()
    print(model.num_timesteps, "steps")
