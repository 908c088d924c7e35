"""Stock MaskablePPO from sb3-contrib, on the batched `VecEnv`. The `rummy` commands read its zip as it is."""

from pathlib import Path

import torch
import typer
from sb3_contrib import MaskablePPO

from rummy_agents import evaluate
from rummy_env import make_rules
from rummy_env.sb3 import RummyVecEnv


def main(steps: int = 200_000, seed: int = 0, game: str = "rummy", out: Path = Path("sb3.zip")) -> None:
    if out.exists() or out.suffix != ".zip":
        raise typer.BadParameter(f"--out must name a new .zip file, not {out}")
    torch.set_flush_denormal(True)  # Adam's averages for rarely legal actions get tiny, which slows a CPU.
    rules = make_rules(game)
    model = MaskablePPO(
        "MlpPolicy",
        RummyVecEnv(256, opponent="greedy", rules=rules, illegal_action="raise"),
        n_steps=16,  # The default of 2,048 for each table would need a buffer of gigabytes.
        batch_size=1024,
        n_epochs=2,
        gamma=1,
        gae_lambda=0.9,
        ent_coef=0.01,
        learning_rate=lambda remaining: 2e-3 * max(remaining, 0),
        policy_kwargs={"net_arch": {"pi": [128], "vf": [64]}, "activation_fn": torch.nn.ReLU},
        seed=seed,
        verbose=1,
    )
    model.save(out)
    print("Before:", evaluate(out, "greedy", rules, deals=1000))
    model.learn(steps, log_interval=20)
    model.save(out)
    print("After:", evaluate(out, "greedy", rules, deals=1000))


if __name__ == "__main__":
    typer.run(main)
