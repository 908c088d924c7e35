"""Stock MaskablePPO from sb3-contrib, on the batched `VecEnv`. The `rummy` commands read its zip as it is."""

from pathlib import Path

import typer
from sb3_contrib import MaskablePPO

from rummy_agents import evaluate
from rummy_env import make_rules
from rummy_env.sb3 import RummyVecEnv


def main(steps: int = 2_000_000, seed: int = 0, game: str = "rummy", out: Path = Path("sb3.zip")) -> None:
    if out.exists() or out.suffix != ".zip":
        raise typer.BadParameter(f"--out must name a new .zip file, not {out}")
    rules = make_rules(game)
    model = MaskablePPO(
        "MlpPolicy",
        RummyVecEnv(256, opponent="expert", encoding="ranked", rules=rules),
        n_steps=32,  # The default of 2,048 for each table would need a buffer of gigabytes.
        batch_size=1024,
        n_epochs=2,
        gamma=1,
        gae_lambda=0.9,
        ent_coef=0.05,
        learning_rate=lambda remaining: 2e-3 * max(remaining, 0),
        seed=seed,
        verbose=1,
    )
    model.save(out)
    print("Before:", evaluate(out, "greedy", rules, deals=200))
    model.learn(steps, log_interval=20)
    model.save(out)
    for bot in ("greedy", "expert"):
        print("After:", evaluate(out, bot, rules, deals=5000))


if __name__ == "__main__":
    typer.run(main)
