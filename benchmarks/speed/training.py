"""Training against `greedy`: our trainer and stock MaskablePPO, with the same network and settings."""

import gymnasium
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from benchmarks.speed.worker import Loop
from rummy_agents._training.config import load_config
from rummy_agents._training.resources import limited_threads
from rummy_agents._training.trainer import Trainer
from rummy_env.sb3 import RummyVecEnv

PPO = {"optimizer": "adam", "rollout": 32, "epochs": 2, "gae_lambda": 0.9, "entropy": 0.01}
CONFIG = load_config(
    {"steps": 10**9, "tables": 256, "opponents": "greedy", "network": {"kind": "mlp"}, "ppo": PPO}
)


def ours() -> Loop:
    with limited_threads(1):
        trainer = Trainer(CONFIG)
        trainer.start()
        while True:
            trainer.update()
            yield CONFIG.steps_an_update


def stock(batched: bool, width: int = 256, encoding: str = "plain") -> Loop:
    """Over `RummyVecEnv`, or over a `DummyVecEnv` of single environments with no wrappers."""
    singles = [lambda: gymnasium.make("Rummy-v0", opponent="greedy").unwrapped] * CONFIG.tables
    ppo = CONFIG.ppo
    with limited_threads(1):
        model = MaskablePPO(
            "MlpPolicy",
            RummyVecEnv(CONFIG.tables, "greedy", encoding=encoding) if batched else DummyVecEnv(singles),
            learning_rate=ppo.learning_rate,
            n_steps=ppo.rollout,
            batch_size=ppo.minibatch,
            n_epochs=ppo.epochs,
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            clip_range=ppo.clip,
            ent_coef=ppo.entropy,
            vf_coef=ppo.value_weight,
            policy_kwargs={"net_arch": [width, width]},
            seed=0,
            device="cpu",
        )
        while True:
            model.learn(CONFIG.steps_an_update, reset_num_timesteps=False)
            yield CONFIG.steps_an_update
