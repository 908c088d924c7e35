"""`leaderboard`: score those that have no result yet, and rank them all."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from rummy_agents._benchmarking.contest.entrants import Entrant, Row, entrants_of
from rummy_agents._benchmarking.contest.scoring import TaskLike, task_and_seed, task_duel
from rummy_agents._benchmarking.contest.seat import POSITION, Terms
from rummy_agents._benchmarking.contest.standings import FIGURES, Leaderboard, ranked, write_leaderboard
from rummy_agents._benchmarking.contest.supervising import Finish, log_of, play_seats
from rummy_agents._evaluation.results import Deals, Totals, row_writer
from rummy_agents._players.agent import AgentLike
from rummy_agents._support.clock import MOVE_LIMIT, checked_seconds
from rummy_agents._support.folders import claimed, require_empty
from rummy_agents._support.processes import MAX_WORKERS, default_workers
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.result_files import RESULT
from rummy_agents._support.salvage import keeping
from rummy_env._support.checks import InputError, flag, require, whole_number
from rummy_env._support.files import PathLike, parse_document, read_text, write_atomically

FORMAT = "rummy-env/contest"
VERSION = 1
MAX_DEALS = 1_000_000

_CONTEST = "contest.json"
_ROWS = "deals.csv"
_LONGEST_CAUSE = 500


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

    `agents` are specs, patterns such as `*/bot.py:policy` or live players, in a list or by name. `task` is as
    in `evaluate_task`, and `seed` takes the place of its own. Each seat of each agent is played in a new
    process, which has `time_limit` seconds in all and `move_limit` for one answer. An agent that fails does
    not raise: it is listed in the result's `failures`. This guards against mistakes, not against malice.
    """
    task, own_seed = task_and_seed(task)
    whole_number("A leaderboard's deals", task.deals, 1, MAX_DEALS)
    terms = Terms(
        task,
        own_seed if seed is None else whole_number("seed", seed, 0),
        flag("sample", sample),
        flag("forfeit", forfeit),
        checked_seconds("time_limit", time_limit),
        checked_seconds("move_limit", move_limit),
    )
    workers = default_workers() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    entrants = entrants_of(agents, task.rules)
    trial = task_duel("random", task, terms.seed).finish(
        1
    )  # The opponents can play, and the engine is ready.
    about = task.name, trial.environment, trial.rules, trial.opponent, task.deals, task.metric
    digest = hashlib.sha256(json.dumps([*about, terms.seed, terms.sample]).encode()).hexdigest()
    default = Path("runs", "leaderboard-" + re.sub(r"\W+", "-", task.name))
    folder, rows = default if out is None else Path(out), dict[str, Row]()

    def so_far() -> Leaderboard:
        known = [rows[entrant.name] for entrant in entrants if entrant.name in rows]
        scored = ranked([row for row in known if "cause" not in row])
        return Leaderboard(folder, *about, scored, [row for row in known if "cause" in row])

    with claimed(folder, partial(_require_free, digest=digest)):
        document = {"format": FORMAT, "version": VERSION, "digest": digest}
        write_atomically(folder / _CONTEST, json.dumps(document) + "\n")
        try:
            _score_the_rest(entrants, terms, folder, workers, progress, rows)
        except KeyboardInterrupt as stop:
            stop.add_note("Finished agents are kept, and the same command does the rest")
            with keeping(so_far() if rows else None):
                raise
        with keeping(board := so_far()):
            write_leaderboard(board)
    return board


def _require_free(folder: Path, digest: str) -> None:
    if not (path := folder / _CONTEST).exists():
        return require_empty(folder)
    text = read_text(path, "description", 2**16)
    try:
        saved = parse_document(text, FORMAT, VERSION, 2**16)
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    problem = f"{folder} holds a leaderboard with another task, seed or --sample: choose another --out"
    require(saved.get("digest") == digest, problem)


def _score_the_rest(
    entrants: list[Entrant], terms: Terms, folder: Path, workers: int, progress: bool, rows: dict[str, Row]
) -> None:
    for entrant in entrants:
        if (row := entrant.saved_row(folder)) and _still_counts(row, terms):
            rows[entrant.name] = row
    rest, failed = [entrant for entrant in entrants if entrant.name not in rows], 0
    with (
        progress_bar("Agents", len(entrants), progress, len(rows)) as show,
        closing(play_seats(rest, terms, folder, workers)) as finishes,
    ):
        for finish in finishes:
            row = rows[finish.entrant.name] = _keep(finish, terms, folder)
            failed += "cause" in row
            show(len(rows), f"{failed} failed" if failed else "")


def _still_counts(row: Row, terms: Terms) -> bool:
    """A result stands under other terms, unless it needed more time than they give, or forfeits."""
    is_whole = "agent" in row and all(isinstance(row.get(key), int | float) for key in FIGURES)
    return is_whole and row["seconds"] <= terms.time_limit and (terms.forfeit or not row["forfeits"])


def _keep(finish: Finish, terms: Terms, board: Path) -> Row:
    """Write an entrant's files, and give its row."""
    entrant, (seat, first), reports = finish.entrant, min(finish.reports.items()), finish.reports.values()
    folder, row = board / entrant.folder, {"agent": entrant.name, "sha256": entrant.sha256}
    for earlier in (RESULT, _ROWS, POSITION):
        (folder / earlier).unlink(missing_ok=True)
    if "cause" in first:
        if first.get("position"):
            write_atomically(folder / POSITION, first["position"])
        cause = "".join(c if c.isprintable() else " " for c in first["cause"])
        if len(cause) > _LONGEST_CAUSE:
            cause = f"{cause[: _LONGEST_CAUSE // 2]} ... {cause[-_LONGEST_CAUSE // 2 :]}"
        return row | {"cause": cause, "log": log_of(entrant, seat).as_posix()}
    by_seat = [report["deals"] for _, report in sorted(finish.reports.items())]
    played = Deals(*(np.sum(column, axis=0) for column in zip(*by_seat, strict=True)))
    played = played._replace(deal=np.arange(terms.task.deals))
    with row_writer(folder / _ROWS, terms.forfeit) as write:
        write(played)
    row |= _figures(played, terms) | {"seconds": round(max(report["seconds"] for report in reports), 2)}
    row |= first["about"]
    entrant.save(board, row, {file: sha256 for report in reports for file, sha256 in report["files"].items()})
    return row


def _figures(played: Deals, terms: Terms) -> Row:
    totals, metric = Totals(terms.task.rules), terms.task.metric
    totals.add(played)
    figures = totals.figures()
    low, high = figures["ci95" if metric == "points_per_hand" else f"{metric}_ci95"]
    row = {"score": figures[metric], "low": low, "high": high}
    return row | {key: figures[key] for key in FIGURES if key in figures} | {"forfeits": totals.forfeits}
