"""Checkpoints: all that a run needs to go on exactly, in one safetensors file with a checksum."""

import copy
import json
import warnings
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rummy_agents import _upgrade
from rummy_agents._evaluation.duel import Evaluation, curve_figures
from rummy_agents._jobs.record import Use, save_uses
from rummy_agents._networks.moves import NO_ACTION
from rummy_agents._networks.own import load_tensors
from rummy_agents._networks.weights import Header, Weights, digest_of, read_tensors, write_tensors
from rummy_agents._support.folders import unused_path
from rummy_agents._training.config import load_config
from rummy_agents._training.optimizers import blank_state
from rummy_agents._training.trainer import Rollout, Trainer
from rummy_env._support.checks import InputError, require
from rummy_env._support.files import NewerVersionError

FORMAT = "rummy-env/checkpoint"
VERSION = 3
CHECKPOINTS = "checkpoints"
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

    def add(self, update: dict[str, Any], results: dict[str, Evaluation]) -> None:
        self.updates.append(update)
        for opponent, result in results.items():
            when = {"steps": update["steps"], "seconds": update["seconds"]}
            self.evaluations.append(when | {"opponent": opponent} | curve_figures(result))

    @property
    def summary(self) -> str:
        """Of the latest evaluation."""
        points = {row["opponent"]: row["points_per_hand"] for row in self.evaluations}
        return ", ".join(f"{value:+.1f} against {opponent}" for opponent, value in points.items())

    def weights(self, last: Weights) -> dict[str, Weights]:
        """By the names of their files. Until the first evaluation, the best weights are the last."""
        return {"best": last, **self.kept, "last": last}


class Checkpoint:
    """A copy of a run between two updates. It is quick to make, and the slow work is left to `save`."""

    def __init__(self, trainer: Trainer, journal: Journal, uses: list[Use]) -> None:
        self.steps, self._uses, self._is_saved = trainer.steps, uses, False
        self._config, self._journal = trainer.config, Journal(*map(copy.copy, vars(journal).values()))
        self._learner, self._league = trainer.weights(), list(trainer.league.versions)
        self._groups, self._live = trainer.arena.copy_groups(), trainer.roster.live_versions
        self._tensors = {
            f"adam{index}/{name}": value.cpu().numpy().copy()  # The format's name for any optimiser.
            for index, moments in trainer.optimizer.state_dict()["state"].items()
            for name, value in moments.items()
        }
        if trainer.ahead:
            self._tensors |= {f"ahead/{name}": column for name, column in trainer.ahead._asdict().items()}

    def save(self, run: Path) -> None:
        """With the run's weights files. Older checkpoints go only once this one is whole on disk."""
        if self._is_saved:
            return
        journal, folder = self._journal, run / CHECKPOINTS
        versions = {f"league{n}": weights for n, weights in enumerate(self._league)}
        networks = {"learner": self._learner, **journal.kept, **versions}
        state = {
            "config": self._config.model_dump(),
            "live": self._live,
            "networks": {who: weights.header.model_dump() for who, weights in networks.items()},
            "arena": [group.state() for group in self._groups],
            "updates": journal.updates,
            "evaluations": journal.evaluations,
            "best_points": journal.best_merit,  # The format's name for it.
        }
        tensors = {f"{who}/{name}": t for who, one in networks.items() for name, t in one.tensors.items()}
        tensors |= self._tensors
        tensors["state"] = np.frombuffer(zlib.compress(json.dumps(state).encode(), 1), np.uint8)
        if self._uses:
            save_uses(run, self._uses)
        folder.mkdir(exist_ok=True)
        header = {"format": FORMAT, "version": VERSION, "sha256": digest_of(tensors)}
        write_tensors(folder / f"{self.steps:013d}.safetensors", tensors, header)
        for name, weights in journal.weights(self._learner).items():
            weights.save(run / f"{name}.safetensors")
        for old in _newest_first(run)[KEPT:]:
            old.unlink()
        self._is_saved = True


def load_checkpoint(run: Path, trainer: Trainer) -> Journal | None:
    """Restore the newest checkpoint that is whole, and set the damaged ones aside. None if there is none."""
    damaged: dict[Path, str] = {}
    for path in _newest_first(run):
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
            warnings.warn(f"{problem}. Continuing from {path.name}", stacklevel=2)
            bad.replace(unused_path(bad.with_suffix(".damaged")))
        return journal
    require(
        not damaged,
        f"{next(iter(damaged.values()), '')}. No good checkpoint is left: start a new run from the weights",
    )
    return None


def _restore(tensors: dict[str, Any], trainer: Trainer) -> Journal:
    def under(prefix: str) -> dict[str, Any]:
        return {name.partition("/")[2]: t for name, t in tensors.items() if name.startswith(f"{prefix}/")}

    limit = _STATE_BYTES + _BYTES_A_TABLE * trainer.arena.size
    state = json.loads(zlib.decompressobj().decompress(tensors["state"].tobytes(), limit))
    now = trainer.config.model_dump()
    then = load_config(_upgrade.checkpoint_config(state["config"], now["versions"])).model_dump()
    changed = [key for key in now if key not in _FREE_TO_CHANGE and then[key] != now[key]]
    require(not changed, f"these keys of config.yaml have changed: {', '.join(changed)}")
    for name, then in state.get("live", {}).items():
        require(then == trainer.roster.live_versions[name], f"it was trained with another version of {name}")

    networks = {who: Weights(Header.checked(header), under(who)) for who, header in state["networks"].items()}
    learner = networks.pop("learner")
    trainer.steps = learner.header.steps
    load_tensors(trainer.network, learner.tensors)
    moments = [under(f"adam{index}") for index, _ in enumerate(trainer.network.parameters())]
    _restore_optimizer(trainer.optimizer, moments)
    trainer.league.versions = [networks.pop(who) for who in list(networks) if who.startswith("league")]
    trainer.arena.restore(state["arena"])
    if ahead := under("ahead"):
        trainer.ahead = _checked(Rollout(**_upgrade.rollout_columns(ahead)), trainer)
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
    steps, (inputs, lists, _), columns = trainer.config.steps_an_update, rollout[:3], rollout[3:]
    fits = inputs.shape == (steps, trainer.arena.input_size) and lists.ndim == 2 and len(lists) == steps
    fits = fits and lists.dtype == np.int64 and all(np.shape(column) == (steps,) for column in columns)
    require(
        fits and NO_ACTION <= lists.min() <= lists.max() < trainer.arena.masks.shape[1],
        "it holds a rollout of another shape",
    )
    return rollout


def _newest_first(run: Path) -> list[Path]:
    return sorted((run / CHECKPOINTS).glob("[0-9]" * 13 + ".safetensors"), reverse=True)
