"""Stock MaskablePPO with `CardPolicy`, against `expert`: `python -m benchmarks.card_policy`."""

import time

import torch
import typer
from sb3_contrib import MaskablePPO

from rummy_agents import evaluate
from rummy_agents.cardnet import CardPolicy
from rummy_env.sb3 import RummyVecEnv

DEALS, EVALUATION_SEED = 10_000, 2027  # No setting was chosen on these deals.


def main(steps: int = 5_000_000, seed: int = 0) -> None:
    torch.set_num_threads(1)
    model = MaskablePPO(
        CardPolicy,
        RummyVecEnv(512, opponent="expert", encoding="cards"),
        learning_rate=lambda left: 0.003 * left,
        n_steps=16,
        batch_size=1024,
        n_epochs=1,
        gamma=1,
        gae_lambda=0.75,
        ent_coef=0.06,
        seed=seed,
    )
    began = time.process_time()
    model.learn(steps)
    print(f"{model.num_timesteps:,} steps in {time.process_time() - began:.0f} CPU seconds")
    for opponent in ("expert", "greedy"):
        print(evaluate(model, opponent, deals=DEALS, seed=EVALUATION_SEED))


if __name__ == "__main__":
    typer.run(main)
