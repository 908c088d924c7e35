"""Tianshou's double DQN, which uses the masks both to explore and in its targets."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
import typer
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from rummy_agents import evaluate
from rummy_agents.export import save_mlp
from rummy_agents.tianshou import RummyTianshouEnv
from rummy_env import make_rules

TABLES = 32


def main(
    steps: int = 100_000, seed: int = 0, game: str = "rummy", out: Path = Path("tianshou.safetensors")
) -> None:
    if out.exists():
        raise typer.BadParameter(f"{out} exists: choose another --out")
    np.random.seed(seed)
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # Adam's averages for rarely legal actions get tiny, which slows a CPU.
    rules = make_rules(game)
    make_env = partial(RummyTianshouEnv, opponent="greedy", rules=rules, illegal_action="raise")
    env, envs = make_env(), DummyVectorEnv([make_env] * TABLES)
    envs.seed(seed * TABLES)
    net = Net(
        state_shape=env.observation_space["obs"].shape, action_shape=env.action_space.n, hidden_sizes=[128]
    )
    save_mlp(out, net.model, rules=rules)
    print("Before:", evaluate(out, "greedy", rules, deals=1000))

    policy = DiscreteQLearningPolicy(model=net, action_space=env.action_space, eps_training=1.0)
    dqn = DQN(
        policy=policy,
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=1.0,
        n_step_return_horizon=8,
        target_update_freq=100,
    )
    buffer = VectorReplayBuffer(50_000, TABLES)
    dqn.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(dqn, envs, buffer, exploration_noise=True),
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=16 * TABLES,
            update_step_num_gradient_steps_per_sample=1 / 32,
            batch_size=256,
            training_fn=lambda _, step: policy.set_eps_training(max(0.05, 1 - 3 * step / steps)),
        )
    )

    save_mlp(out, net.model, rules=rules)
    print("After:", evaluate(out, "greedy", rules, deals=1000))


if __name__ == "__main__":
    typer.run(main)
