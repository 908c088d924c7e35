"""Checkpoints: all that a run needs to go on exactly, in one safetensors file with a checksum."""

import json
import warnings
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rummy_agents._networks.moves import NO_ACTION
from rummy_agents._networks.own import load_tensors
from rummy_agents._networks.weights import Header, Weights, digest_of, read_tensors, write_tensors
from rummy_agents._training.optimizers import blank_state
from rummy_agents._training.trainer import Rollout, Trainer
from rummy_env._support.checks import InputError, require
from rummy_env._support.files import NewerVersionError

FORMAT = "rummy-env/checkpoint"
VERSION = 2  # Version 1 had no rollout played ahead, and Adam's state only.
KEPT = 2

_STATE_BYTES, _BYTES_A_TABLE = 2**31, 2**14  # The most that the unpacked state may take.
_FREE_TO_CHANGE = {"version", "checkpoint_seconds", "device", "threads"}


@dataclass
class Journal:
    """What a run has to show so far. Its logs and weights files are made from this."""

    updates: list[dict[str, Any]] = field(default_factory=list)
    evaluations: list[dict[str, Any]] = field(default_factory=list)
    kept: dict[str, Weights] = field(default_factory=dict)  # `best`, and `start` after imitation.
    best_merit: float | None = None  # Of the `best` weights: see `merit` in `loop.py`.


def save_checkpoint(folder: Path, trainer: Trainer, journal: Journal) -> None:
    """The older ones go only once the new one is whole on disk."""
    versions = {f"league{n}": weights for n, weights in enumerate(trainer.league.versions)}
    networks = {"learner": trainer.weights(), **journal.kept, **versions}
    tensors = {f"{who}/{name}": t for who, weights in networks.items() for name, t in weights.tensors.items()}
    for index, moments in trainer.optimizer.state_dict()["state"].items():
        tensors |= {f"adam{index}/{name}": value.cpu().numpy() for name, value in moments.items()}
    if trainer.ahead:
        tensors |= {f"ahead/{name}": column for name, column in trainer.ahead._asdict().items()}
    state = {
        "config": trainer.config.model_dump(exclude=_FREE_TO_CHANGE),
        "networks": {who: weights.header.model_dump() for who, weights in networks.items()},
        "arena": trainer.arena.state(),
        "updates": journal.updates,
        "evaluations": journal.evaluations,
        "best_points": journal.best_merit,  # The format's name for it.
    }
    tensors["state"] = np.frombuffer(zlib.compress(json.dumps(state).encode(), 1), np.uint8)
    folder.mkdir(exist_ok=True)
    header = {"format": FORMAT, "version": VERSION, "sha256": digest_of(tensors)}
    write_tensors(folder / f"{trainer.steps:013d}.safetensors", tensors, header)
    for old in _newest_first(folder)[KEPT:]:
        old.unlink()


def load_checkpoint(folder: Path, trainer: Trainer) -> Journal | None:
    """Restore the newest checkpoint that is whole, and set the damaged ones aside. None if there is none."""
    damaged: dict[Path, str] = {}
    for path in _newest_first(folder):
        try:
            tensors, header = read_tensors(path, FORMAT, VERSION)
            require(header.get("sha256") == digest_of(tensors), "its checksum does not match")
        except NewerVersionError as error:
            raise InputError(f"Cannot read the checkpoint {path}: {error}") from None
        except InputError as error:
            damaged[path] = f"The checkpoint {path} is damaged: {error}"
            continue
        try:
            journal = _restore(tensors, trainer)
        except (ValueError, KeyError, TypeError, RuntimeError, OverflowError, zlib.error) as error:
            raise InputError(f"The checkpoint {path} does not fit this run: {error}") from None
        for bad, problem in damaged.items():
            warnings.warn(f"{problem}. Going on from {path.name}", stacklevel=2)
            bad.replace(bad.with_suffix(".damaged"))
        return journal
    require(
        not damaged,
        f"{next(iter(damaged.values()), '')}. No other is whole: start a new run from its weights",
    )
    return None


def _restore(tensors: dict[str, Any], trainer: Trainer) -> Journal:
    def under(prefix: str) -> dict[str, Any]:
        return {name.partition("/")[2]: t for name, t in tensors.items() if name.startswith(f"{prefix}/")}

    limit = _STATE_BYTES + _BYTES_A_TABLE * trainer.arena.size
    state = json.loads(zlib.decompressobj().decompress(tensors["state"].tobytes(), limit))
    state["config"].setdefault("versions", trainer.config.versions)
    then, now = (c.model_dump() for c in (type(trainer.config).checked(state["config"]), trainer.config))
    changed = [key for key in now if key not in _FREE_TO_CHANGE and then[key] != now[key]]
    require(not changed, f"config.yaml has changed since, in {', '.join(changed)}")

    networks = {who: Weights(Header.checked(header), under(who)) for who, header in state["networks"].items()}
    learner = networks.pop("learner")
    trainer.steps = learner.header.steps
    load_tensors(trainer.network, learner.tensors)
    moments = [under(f"adam{index}") for index, _ in enumerate(trainer.network.parameters())]
    _restore_optimizer(trainer.optimizer, moments)
    trainer.league.versions = [networks.pop(who) for who in list(networks) if who.startswith("league")]
    trainer.arena.restore(state["arena"])
    trainer.ahead = _checked(Rollout(**under("ahead")), trainer) if under("ahead") else None
    require(set(networks) <= {"best", "start"}, "it holds unknown weights")
    return Journal(state["updates"], state["evaluations"], networks, state["best_points"])


def _restore_optimizer(optimizer: torch.optim.Optimizer, moments: list[dict[str, Any]]) -> None:
    stored = optimizer.state_dict()
    for index, (parameter, own) in enumerate(zip(optimizer.param_groups[0]["params"], moments, strict=True)):
        if own:
            shapes = [
                {name: t.shape for name, t in one.items()} for one in (own, blank_state(optimizer, parameter))
            ]
            require(shapes[0] == shapes[1], "its optimiser is for another network")
            stored["state"][index] = {name: torch.tensor(t) for name, t in own.items()}
    optimizer.load_state_dict(stored)


def _checked(rollout: Rollout, trainer: Trainer) -> Rollout:
    """Its moves go to compiled code, which checks no bounds."""
    steps, (inputs, lists), columns = trainer.config.steps_an_update, rollout[:2], rollout[2:]
    fits = inputs.shape == (steps, trainer.arena.input_size) and lists.ndim == 2 and len(lists) == steps
    fits = fits and lists.dtype == np.int64 and all(np.shape(column) == (steps,) for column in columns)
    require(
        fits and NO_ACTION <= lists.min() <= lists.max() < trainer.arena.masks.shape[1],
        "it holds a rollout of another shape",
    )
    return rollout


def has_checkpoint(folder: Path) -> bool:
    return bool(_newest_first(folder))


def _newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*.safetensors"), reverse=True)
