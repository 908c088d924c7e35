"""How strong stock MaskablePPO gets on `ranked`, with its stock network: `python -m benchmarks.ranked_ppo 1`.

Each seed trains one agent on single hands against `opponent`. It is scored on deals of the same seed, which
training never reaches. The settings were chosen on other seeds.
"""

import time

import torch
import typer
from sb3_contrib import MaskablePPO

from rummy_agents import evaluate
from rummy_env import make_rules
from rummy_env.rules import BaseRules
from rummy_env.sb3 import RummyVecEnv


def train(rules: BaseRules, opponent: str, steps: int, seed: int) -> MaskablePPO:
    env = RummyVecEnv(256, opponent=opponent, encoding="ranked", rules=rules)
    settings = {
        "n_steps": 32,
        "batch_size": 1024,
        "n_epochs": 2,
        "gamma": 1,
        "gae_lambda": 0.9,
        "ent_coef": 0.05,
    }
    return MaskablePPO("MlpPolicy", env, lambda left: 2e-3 * max(left, 0), seed=seed, **settings).learn(steps)


def main(
    seeds: list[int],
    game: str = "rummy",
    opponent: str = "expert",
    steps: int = 5_000_000,
    deals: int = 10_000,
) -> None:
    torch.set_num_threads(1)
    rules = make_rules(game)
    for seed in seeds:
        began = time.process_time()
        model = train(rules, opponent, steps, seed)
        print(f"Seed {seed}: {steps:,} steps in {time.process_time() - began:.0f} CPU seconds")
        for other in (opponent, "greedy"):
            print(evaluate(model, other, rules, deals, seed), flush=True)
        if game == "gin":
            print(evaluate(model, "expert", make_rules(game, target_score=100), deals // 5, seed), flush=True)


if __name__ == "__main__":
    typer.run(main)
