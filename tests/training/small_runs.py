"""Configs that train in a second or two."""

import csv

import pytest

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
}


@pytest.fixture(scope="module", autouse=True)
def blank_curves():
    """Drawing takes a third of a small run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rummy_agents._training.run.loop.draw_curve", lambda path, *_: path.write_bytes(b""))
        yield


def rows(path):
    """A log's rows without their times."""
    with path.open(newline="", encoding="utf-8") as file:
        return [row | {"seconds": None} for row in csv.DictReader(file)]


def outcome(folder):
    """All that must be the same however often a run was stopped."""
    weights = [Weights.load(folder / f"{name}.safetensors").digest for name in ("last", "best")]
    return weights, rows(folder / "progress.csv"), rows(folder / "evaluations.csv")
