"""Each agent plays each seat of all the deals in a process of its own."""

import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rummy_agents._benchmarking.contest.entrants import Entrant
from rummy_agents._benchmarking.contest.scoring import task_duel
from rummy_agents._benchmarking.tasks import Task
from rummy_agents._jobs.pool import Pool, packed
from rummy_agents._jobs.process import Job
from rummy_agents._jobs.worker import Ending, failure, report_progress, timed, timed_loading
from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import resolve, resolve_opponents
from rummy_agents._support.generators import seeded_generators
from rummy_env._support.checks import InputError
from rummy_env._support.seeds import derive_seed

LOG = "seat-{}.log"

_SUBJECTS = "An opponent", "The agent", "Loading the agent"  # What is timed. The first two go by `is_agent`.


class Terms(NamedTuple):
    """What is the same for every agent."""

    task: Task
    seed: int
    sample: bool
    forfeit: bool


def play_seats(
    entrants: list[Entrant], terms: Terms, board: Path, pool: Pool, show: Callable[[float], None]
) -> Generator[tuple[Entrant, dict[int, Ending]], None, None]:
    """Gives each entrant with the endings of all its seats, or of the one that failed.

    `show` is told how many agents' worth of play is under way.
    """
    seats, named = terms.task.rules.players, {entrant.name: entrant for entrant in entrants}
    still_in: dict[str, dict[int, Ending]] = {}
    shares: dict[tuple[str, int], float] = {}
    for entrant in entrants:
        (board / entrant.folder).mkdir(parents=True, exist_ok=True)
        try:
            _job(entrant, terms, 0, board)
            still_in[entrant.name] = {}
        except InputError as error:
            yield entrant, {0: failure(error)}
    places = (place for place in product(named, range(seats)) if place[0] in still_in)
    with closing(
        pool.run(((name, seat), _job(named[name], terms, seat, board)) for name, seat in places)
    ) as news:
        for (name, seat), message in news:
            if not isinstance(message, Ending):
                shares[name, seat] = message / seats
            elif name in still_in:
                still_in[name][seat] = message
                if message.cause or len(still_in[name]) == seats:
                    endings = still_in.pop(name)
                    yield named[name], {seat: message} if message.cause else endings
            show(sum(share for (name, _), share in shares.items() if name in still_in))


def _job(entrant: Entrant, terms: Terms, seat: int, board: Path) -> Job:
    (board / entrant.folder / LOG.format(seat)).write_bytes(b"")
    call = packed("It", _play_seat, entrant.agent, terms, seat)
    return Job(call, board / entrant.folder, board, LOG.format(seat), _SUBJECTS)


def _play_seat(_: Path, agent: AgentLike, terms: Terms, seat: int) -> dict[str, Any]:
    """Gives how it did in each deal. Its opponents are loaded before any of its code runs."""
    task, started, finished = terms.task, time.monotonic(), deque([0], 1)
    report_progress(lambda: finished[0] / task.deals)
    with seeded_generators(0):
        opponents = resolve_opponents(task.opponents, task.rules, derive_seed(terms.seed, "opponent"))
        task = replace(task, opponents=tuple(opponents))  # type: ignore[arg-type]
        with timed_loading(agent, 2):
            player = resolve(agent, task.rules, derive_seed(terms.seed, "agent"), terms.sample)
        duel = task_duel(player, task, terms.seed, forfeit=terms.forfeit, guard=timed)
        parts = list(duel.play(task.deals, seat, finished.append))
    result, columns = duel.result(), [np.concatenate(column) for column in zip(*parts, strict=True)]
    about = {"version": result.agent["version"], "moves": result.agent["moves"], "encoding": result.encoding}
    return {"deals": columns, "about": about, "seconds": time.monotonic() - started}
