"""Configs that train in a second or two."""

import csv

from rummy_agents._networks.weights import Weights

SMALL = {
    "steps": 2048,
    "tables": 16,
    "opponents": ["greedy", "self"],
    "self_play": {"every": 256, "pool": 3},
    "network": {"card_width": 8, "context_width": 16, "layers": [16]},
    "imitation": {"steps": 512},
    "ppo": {"rollout": 16, "minibatch": 128},
    "eval": {"every": 1024, "deals": 4, "final_deals": 4, "opponents": "greedy"},
    "rules": {"max_turns": 30},
    "checkpoint_seconds": 0,
}


def rows(path):
    """A log's rows without their times."""
    with path.open(newline="", encoding="utf-8") as file:
        return [row | {"seconds": None} for row in csv.DictReader(file)]


def outcome(folder):
    """All that must be the same however often a run was stopped."""
    weights = [Weights.load(folder / f"{name}.safetensors").digest for name in ("last", "best")]
    return weights, rows(folder / "progress.csv"), rows(folder / "evaluations.csv")
