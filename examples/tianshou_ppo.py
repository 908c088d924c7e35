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
from tianshou.utils.net.common import Net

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
    rules = make_rules(game)
    make_env = partial(RummyTianshouEnv, opponent="greedy", encoding="ranked", rules=rules)
    env, envs = make_env(), DummyVectorEnv([make_env] * TABLES)
    envs.seed(seed * TABLES)
    inputs = env.observation_space["obs"].shape[0]
    policy = Net(state_shape=inputs, action_shape=env.action_space.n, hidden_sizes=[64, 64])
    value = Net(state_shape=inputs, action_shape=1, hidden_sizes=[64, 64])
    save_mlp(out, policy, value, rules)
    print("Before:", evaluate(out, "greedy", rules, deals=200))

    schedule = {"max_epochs": 1, "epoch_num_steps": steps, "collection_step_num_env_steps": ROLLOUT}
    ppo = PPO(
        policy=DiscreteActorPolicy(actor=MaskedActor(policy), action_space=env.action_space),
        critic=Critic(value),
        optim=AdamOptimizerFactory(lr=2e-3, eps=1e-5).with_lr_scheduler_factory(
            LRSchedulerFactoryLinear(**schedule)
        ),
        gamma=1.0,
        gae_lambda=0.9,
        ent_coef=0.02,
        max_grad_norm=0.5,
        max_batchsize=ROLLOUT,
    )
    collector = Collector(ppo, envs, VectorReplayBuffer(ROLLOUT, TABLES))
    ppo.run_training(
        OnPolicyTrainerParams(
            training_collector=collector, batch_size=512, update_step_num_repetitions=4, **schedule
        )
    )

    save_mlp(out, policy, value, rules)
    for bot in ("greedy", "expert"):
        print("After:", evaluate(out, bot, rules, deals=5000))


if __name__ == "__main__":
    typer.run(main)
