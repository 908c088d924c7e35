"""`leaderboard`: score those that have no result yet, and rank them all."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from rummy_agents._benchmarking.contest.entrants import Entrant, Row, entrants_of
from rummy_agents._benchmarking.contest.scoring import TaskLike, task_and_seed, task_duel
from rummy_agents._benchmarking.contest.seat import LOG, Terms, play_seats
from rummy_agents._benchmarking.contest.standings import FIGURES, Leaderboard, ranked, write_leaderboard
from rummy_agents._evaluation.results import Deals, Totals
from rummy_agents._jobs import MOVE_LIMIT
from rummy_agents._jobs.pool import Pool, checked_limit, checked_workers
from rummy_agents._jobs.process import Limits
from rummy_agents._jobs.record import changed, is_installed, load_uses
from rummy_agents._jobs.worker import Ending
from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import file_of
from rummy_agents._support.folders import claimed, require_empty
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.result_files import DEALS, POSITION, RESULT
from rummy_agents._support.salvage import attach_partial_result
from rummy_env._support.checks import flag, printable, require, whole_number
from rummy_env._support.files import PathLike, read_document, write_atomically
from rummy_env._support.memory import usable_memory
from rummy_env.players import with_weights

FORMAT = "rummy-env/contest"
VERSION = 1
MAX_DEALS = 1_000_000

_CONTEST = "contest.json"
_LONGEST_CAUSE = 500
_LONGEST_LOG = 2**20


def leaderboard(
    agents: str | Sequence[AgentLike] | Mapping[str, AgentLike],
    task: TaskLike,
    out: PathLike | None = None,
    *,
    seed: int | None = None,
    time_limit: float = 600,
    move_limit: float = MOVE_LIMIT,
    forfeit: bool = False,
    sample: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> Leaderboard:
    """Score many agents on a task, and write a leaderboard. Called again, it scores the new and the changed.

    - `agents` are specs, patterns such as `*/bot.py:policy` or live players, in a list or by name.
    - `task` is as in `evaluate_task`, and `seed` replaces the task's seed.
    - Each seat of each agent gets a new process, with `time_limit` seconds in all and `move_limit` an answer.

    An agent that fails is listed in the result's `failures`. This guards against mistakes, not malice.
    """
    task, own_seed = task_and_seed(task)
    require(not task.is_self_play, f"{task.name} has no opponent: score each agent with `rummy eval --task`")
    whole_number("A leaderboard's deals", task.deals, 1, MAX_DEALS)
    seed = own_seed if seed is None else whole_number("seed", seed, 0)
    terms, workers = (
        Terms(task, seed, flag("sample", sample), flag("forfeit", forfeit)),
        checked_workers(workers),
    )
    seconds = checked_limit("time_limit", time_limit), checked_limit("move_limit", move_limit)
    pool = Pool(workers, Limits(*seconds, usable_memory() / max(2, workers) / 1e9, _LONGEST_LOG))
    entrants = entrants_of(agents, task.rules)
    trial = task_duel("random", task, seed).finish(1)  # The opponents can play, and the engine is ready.
    about = task.name, trial.environment, trial.rules, trial.opponent, task.deals, task.metric
    digest = hashlib.sha256(json.dumps([*about, seed, terms.sample]).encode()).hexdigest()
    default = Path("runs", "leaderboard-" + re.sub(r"\W+", "-", task.name))
    folder, rows = default if out is None else Path(out), dict[str, Row]()

    def so_far() -> Leaderboard:
        known = [rows[entrant.name] for entrant in entrants if entrant.name in rows]
        scored = ranked([row for row in known if "cause" not in row])
        return Leaderboard(folder, *about, scored, [row for row in known if "cause" in row])

    with claimed(folder, partial(_require_free, digest=digest, terms=terms)):
        document = {"format": FORMAT, "version": VERSION, "digest": digest}
        write_atomically(folder / _CONTEST, json.dumps(document) + "\n")
        try:
            _score_the_rest(entrants, terms, folder, pool, progress, rows)
        except KeyboardInterrupt as stop:
            stop.add_note("Finished agents are kept, and the same command does the rest")
            with attach_partial_result(so_far() if rows else None):
                raise
        with attach_partial_result(board := so_far()):
            write_leaderboard(board)
    return board


def _require_free(folder: Path, digest: str, terms: Terms) -> None:
    if not (path := folder / _CONTEST).exists():
        return require_empty(folder)
    specs = (one for one, _ in with_weights(terms.task.opponents) if isinstance(one, str | os.PathLike))
    files = [
        str(file)
        for spec in specs
        if (file := file_of(spec, terms.task.rules)) and not is_installed(str(file))
    ]
    edited = f", or one from before a change to {' or '.join(files)}" * bool(files)
    problem = (
        f"{folder} holds a leaderboard with another task, seed or --sample{edited}: choose another --out"
    )
    require(read_document(path, FORMAT, VERSION).get("digest") == digest, problem)


def _score_the_rest(
    entrants: list[Entrant], terms: Terms, board: Path, pool: Pool, progress: bool, rows: dict[str, Row]
) -> None:
    for entrant in entrants:
        if (row := entrant.saved_row(board)) and _still_counts(row, terms, pool.limits):
            rows[entrant.name] = row
    rest, failed = [entrant for entrant in entrants if entrant.name not in rows], 0

    def show(under_way: float) -> None:
        update(len(rows) + under_way, f"{failed} failed" if failed else "")

    with progress_bar("Agents", len(entrants), progress, len(rows)) as update:
        for entrant, endings in play_seats(rest, terms, board, pool, show):
            rows[entrant.name] = _keep(entrant, endings, terms, board)
            failed += "cause" in rows[entrant.name]
    for entrant in (entrant for entrant in entrants if "cause" not in rows[entrant.name]):
        if files := changed(load_uses(board / entrant.folder) or (), only_sure=True):
            cause = f"{files} changed while the agents were scored: give the same command again"
            rows[entrant.name] = _failed_row(entrant, 0, cause)


def _still_counts(row: Row, terms: Terms, limits: Limits) -> bool:
    """A result stands under other terms, unless it needed more time than they give, or forfeits.

    Nobody can tell whether a live opponent has changed.
    """
    if not all(isinstance(player, str | os.PathLike) for player, _ in with_weights(terms.task.opponents)):
        return False
    is_whole = "agent" in row and all(isinstance(row.get(key), int | float) for key in FIGURES)
    return is_whole and row["seconds"] <= limits.seconds and (terms.forfeit or not row["forfeits"])


def _failed_row(entrant: Entrant, seat: int, cause: str) -> Row:
    cause = printable(" ".join(cause.split()))
    if len(cause) > _LONGEST_CAUSE:
        cause = f"{cause[: _LONGEST_CAUSE // 2]} ... {cause[-_LONGEST_CAUSE // 2 :]}"
    log = entrant.folder / LOG.format(seat)
    return {"agent": entrant.name, "sha256": entrant.sha256, "cause": cause, "log": log.as_posix()}


def _keep(entrant: Entrant, endings: dict[int, Ending], terms: Terms, board: Path) -> Row:
    """Write an entrant's files, and give its row."""
    folder, (number, first) = board / entrant.folder, min(endings.items())
    for earlier in (RESULT, DEALS, POSITION):
        (folder / earlier).unlink(missing_ok=True)
    if first.cause:
        if first.position:
            write_atomically(folder / POSITION, first.position)
        return _failed_row(entrant, number, first.cause)
    seats = [endings[number] for number in sorted(endings)]
    by_seat = [seat.value["deals"] for seat in seats]
    played = Deals(*(np.sum(column, axis=0) for column in zip(*by_seat, strict=True)))
    played = played._replace(deal=np.arange(terms.task.deals))
    columns = Deals.columns(forfeits=terms.forfeit, retries=played.retries.any())
    write_atomically(folder / DEALS, played.to_csv(columns))
    row = {"agent": entrant.name, "sha256": entrant.sha256} | _figures(played, terms)
    row |= {"seconds": round(max(seat.value["seconds"] for seat in seats), 2)} | first.value["about"]
    entrant.save(board, row, list(dict.fromkeys(use for seat in seats for use in seat.uses)))
    return row


def _figures(played: Deals, terms: Terms) -> Row:
    totals, metric = Totals(terms.task.rules), terms.task.metric
    totals.add(played)
    figures = totals.figures()
    low, high = figures["ci95" if metric == "points_per_hand" else f"{metric}_ci95"]
    row = {"score": figures[metric], "low": low, "high": high}
    return row | {key: figures[key] for key in FIGURES if key in figures} | {"forfeits": totals.forfeits}
