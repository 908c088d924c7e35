"""Tianshou's PPO, collector and trainer, with an actor that reads the masks."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
import typer
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory, LRSchedulerFactoryLinear
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import MLP

from rummy_agents import evaluate
from rummy_agents.export import save_mlp
from rummy_agents.tianshou import Critic, MaskedActor, RummyTianshouEnv
from rummy_env import make_rules

TABLES, ROLLOUT = 128, 4096


def main(
    steps: int = 200_000, seed: int = 0, game: str = "rummy", out: Path = Path("tianshou.safetensors")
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
    inputs = env.observation_space["obs"].shape[0]
    policy = MLP(input_dim=inputs, output_dim=env.action_space.n, hidden_sizes=[128])
    value = MLP(input_dim=inputs, output_dim=1, hidden_sizes=[64])
    save_mlp(out, policy, value, rules)
    print("Before:", evaluate(out, "greedy", rules, deals=1000))

    schedule = {"max_epochs": 1, "epoch_num_steps": steps, "collection_step_num_env_steps": ROLLOUT}
    ppo = PPO(
        policy=DiscreteActorPolicy(actor=MaskedActor(policy), action_space=env.action_space),
        critic=Critic(value),
        optim=AdamOptimizerFactory(lr=2e-3, eps=1e-5).with_lr_scheduler_factory(
            LRSchedulerFactoryLinear(**schedule)
        ),
        gamma=1.0,
        gae_lambda=0.9,
        max_grad_norm=0.5,
    )
    collector = Collector(ppo, envs, VectorReplayBuffer(ROLLOUT, TABLES))
    ppo.run_training(
        OnPolicyTrainerParams(
            training_collector=collector, batch_size=1024, update_step_num_repetitions=2, **schedule
        )
    )

    save_mlp(out, policy, value, rules)
    print("After:", evaluate(out, "greedy", rules, deals=1000))


if __name__ == "__main__":
    typer.run(main)
