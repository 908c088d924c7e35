"""`tournament`: all against all, on the same duplicate deals."""

from __future__ import annotations

import json
import math
import shutil
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents._benchmarking.finished_pairs import FINISHED, save_pair, stored_pairs
from rummy_agents._benchmarking.meetings import Meetings, Terms
from rummy_agents._benchmarking.ratings import rate
from rummy_agents._evaluation.duel import MAX_DEALS
from rummy_agents._jobs.pool import checked_limit
from rummy_agents._jobs.record import changed
from rummy_agents._players.agent import AgentLike, spec_text
from rummy_agents._players.loading import resolve, rules_or_own
from rummy_agents._support.csv import csv_text
from rummy_agents._support.folders import claimed
from rummy_agents._support.salvage import attach_partial_result
from rummy_agents._support.text_tables import TextTable, aligned, html_table
from rummy_env._support.checks import flag, require, require_extra, unknown, whole_number
from rummy_env._support.files import PathLike, write_atomically
from rummy_env.games import spec_of
from rummy_env.rules import BaseRules

FORMAT = "rummy-env/tournament"
VERSION = 2
MAX_AGENTS = 64

_CROSS_TABLE = "Net points a hand for the row against the column, with 95% margins"
_TOO_MANY = "The cross table is too wide to print: --out and --json have every pair"
_WIDEST = 140  # Characters.


@dataclass(frozen=True)
class Tournament:
    """The result of `tournament`. `pandas.DataFrame` takes each list of rows as it is."""

    environment: str
    rules: dict[str, Any]
    seed: int
    anchor: str  # The first agent that did not fail, whose rating is 0.
    ratings: list[dict[str, Any]]  # The best first.
    pairs: list[dict[str, Any]]  # `agent` in one seat, and `opponent` in all the others.
    failures: Sequence[dict[str, str]] = ()  # Each `agent` that dropped out, and the `cause`.

    def to_dict(self) -> dict[str, Any]:
        """The result as a dictionary that `json` can write."""
        return {"format": FORMAT, "version": VERSION, **vars(self), "failures": list(self.failures)}

    def __str__(self) -> str:
        """A cross table that is too wide has its columns numbered, or else gives way to a summary."""
        cross, rated = self._tables()
        numbers = {name: str(number) for number, name in enumerate(cross[0][1:], 1)}
        numbered = [["", "", *numbers.values()], *([numbers[row[0]], *row] for row in cross[1:])]
        for text in map(aligned, (cross, numbered)):
            if max(map(len, text.splitlines())) <= _WIDEST:
                return "\n\n".join([f"{_CROSS_TABLE}:", text, aligned(rated)])
        more = [
            ["points a hand", "beats", "level", "loses to"],
            *(self._summary(row[0]) for row in rated[1:]),
        ]
        table = [row + cells for row, cells in zip(rated, more, strict=True)]
        return f"{aligned(table)}\n\nA pair is level if its 95% interval holds 0. {_TOO_MANY}"

    def _repr_html_(self) -> str:
        cross, *others = self._tables()
        return html_table(cross, _CROSS_TABLE) + "".join(map(html_table, others))

    def _summary(self, name: str) -> list[str]:
        """Its mean against the agents that are rated, and how many it is ahead of, level with and behind."""
        rated = {row["agent"] for row in self.ratings}
        rows = [row for row in self.pairs if row["agent"] == name and {name, row["opponent"]} <= rated]
        if not rows:
            return [""] * 4
        ahead, behind = sum(row["low"] > 0 for row in rows), sum(row["high"] < 0 for row in rows)
        mean = np.mean([row["points_per_hand"] for row in rows])
        return [f"{mean:+.1f}", *map(str, (ahead, len(rows) - ahead - behind, behind))]

    def _tables(self) -> list[TextTable]:
        names = list(dict.fromkeys(row["agent"] for row in (*self.ratings, *self.pairs)))
        columns = list(dict.fromkeys([*names, *(row["opponent"] for row in self.pairs)]))
        cells = {(row["agent"], row["opponent"]): _cell(row) for row in self.pairs}
        cross = [[name, *(cells.get((name, other), "") for other in columns)] for name in names]
        rated = [
            [r["agent"], f"{r['rating']:+.0f}", f"{r['low']:+.0f} to {r['high']:+.0f}"] for r in self.ratings
        ]
        rated += [[row["agent"], "failed", ""] for row in self.failures]
        return [[["", *columns], *cross], [["", "rating", "95% interval"], *rated]]


def tournament(
    agents: Sequence[AgentLike] | Mapping[str, AgentLike],
    rules: BaseRules | None = None,
    deals: int = 2000,
    seed: int = 0,
    *,
    fewer: Mapping[str, int] | None = None,
    sample: bool = False,
    out: PathLike | None = None,
    move_limit: float = math.inf,
    progress: bool = False,
) -> Tournament:
    """Play every agent against every other, and rate them. Ratings are relative to the first agent.

    - `agents` are specs or live players, in a list or by name.
    - `fewer` maps the name or spec of a slow agent to a smaller number of deals.
    - `out` is a new folder for CSV, JSON and a picture, or that of a stopped tournament to continue.
    - `move_limit` is the seconds that an agent's own code has for an answer.

    An agent that fails drops out. Its `PlayerError` is raised at the end, with the rest as its `result`.
    """
    listed = isinstance(agents, list | tuple | Mapping) and 2 <= len(agents) <= MAX_AGENTS
    require(listed, f"A tournament takes from 2 to {MAX_AGENTS} agents")
    rules = rules_or_own(rules, agents.values() if isinstance(agents, Mapping) else agents)
    seed = whole_number("seed", seed, 0)
    named, move_limit = _named(agents, rules), checked_limit("move_limit", move_limit)
    limits = dict.fromkeys(named, whole_number("deals", deals, 2, MAX_DEALS))
    for name, limit in (fewer or {}).items():
        if (name := str(name)) not in named:
            raise unknown("agent", name, named)
        limits[name] = whole_number(f"the deals of {name}", limit, 2, deals)
    if folder := None if out is None else Path(out).absolute():
        require_extra("train", "A tournament's picture", "matplotlib")
    meetings = Meetings(terms := Terms(named, limits, rules, seed, flag("sample", sample), folder))
    with nullcontext() if out is None else claimed(Path(out), partial(stored_pairs, terms=terms)):
        meetings.pairs |= stored_pairs(folder, terms) if folder else {}
        try:
            meetings.play(move_limit, progress, partial(save_pair, terms))
        except KeyboardInterrupt as stop:
            with attach_partial_result(result := _result(meetings)):
                if result and folder:
                    _write_pairs(result, folder)
                    stop.add_note("Finished pairs are kept, and the same command does the rest")
                raise
        files = changed({use for pair in meetings.pairs.values() for use in pair.uses}, only_sure=True)
        require(not files, f"{files} changed while the agents played: give the same command again")
        with attach_partial_result(result := _result(meetings)):
            if result and folder:
                _write(result, folder)
            if meetings.errors:
                first, *others = meetings.errors.values()
                for error in others:
                    first.add_note(str(error))
                raise first
            if folder:
                shutil.rmtree(folder / FINISHED, ignore_errors=True)
    assert result
    return result


def _named(agents: Any, rules: BaseRules) -> dict[str, AgentLike]:
    named: dict[str, AgentLike] = {}
    for given, agent in agents.items() if isinstance(agents, Mapping) else ((None, one) for one in agents):
        name = str(given or spec_text(agent) or resolve(agent, rules).name)
        while name in named:
            name += "'"
        named[name] = agent
    return named


def _result(meetings: Meetings) -> Tournament | None:
    terms, rows = meetings.terms, []
    for row in (meetings.pairs[names].row for names in meetings.order if names in meetings.pairs):
        rows += [row, _from_the_other_side(row)] if terms.rules.players == 2 else [row]
    if not rows:
        return None
    ratings = _ratings(meetings)
    anchor = (ratings or rows)[0]["agent"]
    ratings.sort(key=lambda row: -row["rating"])
    failures = [{"agent": name, "cause": str(error)} for name, error in meetings.errors.items()]
    environment = spec_of(terms.rules).version
    return Tournament(environment, terms.rules.to_dict(), terms.seed, anchor, ratings, rows, failures)


def _ratings(meetings: Meetings) -> list[dict[str, Any]]:
    """Of the agents that are still in, from their meetings with each other."""
    counted = {
        names: pair for names, pair in meetings.pairs.items() if not meetings.errors.keys() & set(names)
    }
    about = {name: known for pair in counted.values() for name, known in pair.about.items()}
    if not (rated := [name for name in meetings.terms.agents if name in about]):
        return []
    groups = np.zeros((max(len(pair.taken) for pair in counted.values()), len(rated), len(rated)))
    for names, pair in counted.items():
        places = [rated.index(name) for name in names]
        groups[: len(pair.taken), places, places[::-1]] += pair.taken
    ratings, margins = (x.tolist() for x in rate(groups, min(meetings.terms.deals[name] for name in rated)))
    return [
        {"agent": name, "rating": rating, "low": rating - margin, "high": rating + margin} | about[name]
        for name, rating, margin in zip(rated, ratings, margins, strict=True)
    ]


def _from_the_other_side(row: dict[str, Any]) -> dict[str, Any]:
    """With two players, one's gain is the other's loss."""
    points = {
        "points_per_hand": 0.0 - row["points_per_hand"],
        "low": 0.0 - row["high"],
        "high": 0.0 - row["low"],
    }
    wins = max(0.0, 1 - row["win_rate"] - row["blocked_rate"])
    return row | {"agent": row["opponent"], "opponent": row["agent"], **points, "win_rate": wins}


def _cell(row: dict[str, Any]) -> str:
    return f"{row['points_per_hand']:+.1f} ({(row['high'] - row['low']) / 2:.1f})"


def _write_pairs(result: Tournament, folder: Path) -> None:
    """What an earlier command made of its pairs does not fit these."""
    for name in ("tournament.json", "ratings.csv", "tournament.png"):
        (folder / name).unlink(missing_ok=True)
    write_atomically(folder / "pairs.csv", csv_text(list(result.pairs[0]), result.pairs))


def _write(result: Tournament, folder: Path) -> None:
    from rummy_agents._benchmarking.cross_table import draw_tournament

    _write_pairs(result, folder)
    write_atomically(folder / "tournament.json", json.dumps(result.to_dict(), indent=2) + "\n")
    if result.ratings:
        write_atomically(folder / "ratings.csv", csv_text(list(result.ratings[0]), result.ratings))
        rated = {row["agent"] for row in result.ratings}
        pairs = [row for row in result.pairs if {row["agent"], row["opponent"]} <= rated]
        draw_tournament(result.ratings, pairs, result.anchor, folder / "tournament.png")
