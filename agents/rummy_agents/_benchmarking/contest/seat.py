"""One agent in one seat of every deal, in a process of its own."""

import importlib.util
import json
import os
import sys
import time
import traceback
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rummy_agents._benchmarking.contest.entrants import Entrant, hash_of
from rummy_agents._benchmarking.contest.scoring import task_duel
from rummy_agents._benchmarking.tasks import Task
from rummy_agents._players.loading import resolve
from rummy_agents._support.clock import OvertimeError, running_clock
from rummy_agents._support.generators import seeded_generators
from rummy_env._support.checks import FAILURES, InputError, is_library, what_and_where
from rummy_env._support.files import owning, write_atomically
from rummy_env._support.seeds import derive_seed

POSITION = "position.json"
_OPENED_BY_COMPILED_CODE = ("safetensors", "onnx", "pt", "pth", "h5")  # Python's audit hooks miss these.


class Terms(NamedTuple):
    """What is the same for every agent."""

    task: Task
    seed: int
    sample: bool
    forfeit: bool
    time_limit: float
    move_limit: float


def play_seat(entrant: Entrant, terms: Terms, seat: int, report: Path) -> None:
    """Write to `report` how it did in each deal, or the `cause` of its failure."""
    files = _FilesRead([Path.cwd(), *([entrant.file.absolute().parent] if entrant.file else [])])
    sys.addaudithook(files.note)
    try:
        with seeded_generators(0):
            values = _play(entrant, terms, seat) | {"files": files.hashes()}
    except FAILURES as error:
        traceback.print_exc()
        game = getattr(error, "game", None) if isinstance(error, InputError) else None
        cause = str(error) if isinstance(error, InputError) else what_and_where(error)
        values = {"cause": cause, "position": game and game.to_json()}
    with owning(report.parent):
        write_atomically(report, json.dumps(values))


def _play(entrant: Entrant, terms: Terms, seat: int) -> dict[str, Any]:
    task, started = terms.task, time.monotonic()
    with running_clock(terms.move_limit) as clock:
        try:
            agent = clock.call(
                resolve, entrant.agent, task.rules, derive_seed(terms.seed, "agent"), terms.sample
            )
        except OvertimeError as overtime:
            raise InputError(f"Loading it {overtime}") from overtime
        duel = task_duel(agent, task, terms.seed, forfeit=terms.forfeit, clock=clock)
        columns = [np.concatenate(parts).tolist() for parts in zip(*duel.play(task.deals, seat), strict=True)]
    result = duel.result()
    about = {"version": result.agent["version"], "moves": result.agent["moves"], "encoding": result.encoding}
    return {"deals": columns, "about": about, "seconds": time.monotonic() - started}


class _FilesRead:
    """The user's files within some folders that this process reads, such as helper modules and weights."""

    def __init__(self, folders: list[Path]) -> None:
        self._folders, self._paths = folders, set[str]()

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if (
            event == "open"
            and not isinstance(arguments[0], int)
            and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        ):
            self._paths.add(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100

    def hashes(self) -> dict[str, str | None]:
        """By their paths from the working folder, where they lie within it."""
        found = {}
        for folder, ending in product(self._folders[1:], _OPENED_BY_COMPILED_CODE):
            self._paths.update(map(str, folder.glob(f"*.{ending}")))
        for name in sorted(self._paths):
            with suppress(ValueError):  # Python may have read only a module's compiled copy.
                name = importlib.util.source_from_cache(name)
            path = Path(name)
            inner = [path.relative_to(folder) for folder in self._folders if path.is_relative_to(folder)]
            is_users = any(all(part[0] != "." for part in one.parts) for one in inner) and not is_library(
                name
            )
            if is_users and os.path.isfile(name):  # noqa: PTH113
                found[str(inner[0] if path.is_relative_to(self._folders[0]) else path)] = hash_of(path)
        return found
