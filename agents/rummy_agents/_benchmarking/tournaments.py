"""`tournament`: all against all, on the same duplicate deals."""

import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import accumulate, combinations, permutations
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents._benchmarking.ratings import rate
from rummy_agents._evaluation.duel import MAX_DEALS, Duel
from rummy_agents._players.agent import Agent, AgentLike
from rummy_agents._players.loading import describe, encoding_name, resolve
from rummy_agents._support.clock import Clock, OvertimeError, checked_seconds, running_clock
from rummy_agents._support.csv import csv_text
from rummy_agents._support.folders import claimed
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.salvage import keeping
from rummy_agents._support.text_tables import TextTable, aligned, html_table
from rummy_env._games import rules_or_default, spec_of
from rummy_env._players import PlayerError
from rummy_env._support.checks import InputError, require, require_extra, unknown, whole_number
from rummy_env._support.files import PathLike, readable, write_atomically
from rummy_env._support.seeds import derive_seed
from rummy_env.rules import BaseRules

FORMAT = "rummy-env/tournament"
VERSION = 2
MAX_AGENTS = 64

_CROSS_TABLE = "Net points a hand for the row against the column, with 95% margins"
_TOO_MANY = "The cross table is too wide to print: --out and --json have every pair"
_WIDEST = 140  # Characters.
_GROUPS = 100  # Deals are summed in this many groups, so memory does not grow with their number.


@dataclass(frozen=True)
class Tournament:
    """Each list holds tidy rows, which `pandas.DataFrame` takes as they are."""

    environment: str
    rules: dict[str, Any]
    seed: int
    anchor: str  # The first agent that did not fail, whose rating is 0.
    ratings: list[dict[str, Any]]  # The best first.
    pairs: list[dict[str, Any]]  # `agent` in one seat, and `opponent` in all the others.
    failures: Sequence[dict[str, str]] = ()  # Each `agent` that dropped out, and the `cause`.

    def to_dict(self) -> dict[str, Any]:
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

    `agents` are specs or live players, in a list or by name. `fewer` gives a slow agent, by its name or
    spec, a smaller number of deals. `out` is a new folder for CSV, JSON and a picture.
    An agent that fails, or whose own code takes over `move_limit` seconds for an answer, drops out.
    Its `PlayerError` is raised at the end, with all the rest as its `result`.
    """
    rules, seed = rules_or_default(rules), whole_number("seed", seed, 0)
    with running_clock(move_limit := checked_seconds("move_limit", move_limit)) as clock:
        players = _entrants(agents, rules, seed, sample, clock)
    limits = dict.fromkeys(players, whole_number("deals", deals, 2, MAX_DEALS))
    for name, limit in (fewer or {}).items():
        if (name := readable(str(name))) not in players:
            raise unknown("agent", name, players)
        limits[name] = whole_number(f"the deals of {name}", limit, 2, deals)
    if out is not None:
        require_extra("train", "A tournament's picture", "matplotlib")
    with nullcontext() if out is None else claimed(Path(out)):
        meetings = _Meetings(players, limits, rules, seed)
        try:
            with running_clock(move_limit) as clock:
                meetings.play(clock, progress)
        except KeyboardInterrupt:
            with keeping(meetings.result()):
                raise
        with keeping(result := meetings.result()):
            if result and out is not None:
                _write(result, Path(out))
            if meetings.errors:
                first, *others = meetings.errors.values()
                for error in others:
                    first.add_note(str(error))
                raise first
    assert result
    return result


def _entrants(agents: Any, rules: BaseRules, seed: int, sample: bool, clock: Clock) -> dict[str, Agent]:
    listed = isinstance(agents, list | tuple | Mapping) and 2 <= len(agents) <= MAX_AGENTS
    require(listed, f"A tournament takes from 2 to {MAX_AGENTS} agents")
    players: dict[str, Agent] = {}
    for given, agent in agents.items() if isinstance(agents, Mapping) else ((None, one) for one in agents):
        try:
            player = clock.call(resolve, agent, rules, derive_seed(seed, f"entrant {len(players)}"), sample)
        except OvertimeError as overtime:
            raise InputError(f"Loading {given or agent} {overtime}") from overtime
        name = readable(
            str(given or (os.fspath(agent) if isinstance(agent, str | os.PathLike) else player.name))
        )
        while name in players:
            name += "'"
        players[name] = player
    return players


class _Meetings:
    """Each pair's duel. An agent that fails drops out, and the others play on."""

    def __init__(
        self, players: dict[str, Agent], limits: dict[str, int], rules: BaseRules, seed: int
    ) -> None:
        self._players, self._limits, self._rules, self._seed = players, limits, rules, seed
        self._pairs: list[dict[str, Any]] = []
        self._taken: dict[tuple[str, str], Any] = {}  # For each group of deals, what each of the two won.
        self.errors: dict[str, PlayerError] = {}

    def play(self, clock: Clock, progress: bool) -> None:
        meetings = (combinations if self._rules.players == 2 else permutations)(self._players, 2)
        sizes = {(one, other): min(self._limits[one], self._limits[other]) for one, other in meetings}
        with progress_bar("Playing", sum(sizes.values()), progress) as show:
            for ((one, other), size), before in zip(
                sizes.items(), accumulate([0, *sizes.values()]), strict=False
            ):
                if one not in self.errors and other not in self.errors:
                    for done in self._meet(one, other, size, clock):
                        show(before + done, f"{one} against {other}")

    def result(self) -> Tournament | None:
        if not self._pairs:
            return None
        ratings = self._ratings()
        anchor = (ratings or self._pairs)[0]["agent"]
        ratings.sort(key=lambda row: -row["rating"])
        failures = [{"agent": name, "cause": str(error)} for name, error in self.errors.items()]
        rules = self._rules
        return Tournament(
            spec_of(rules).version, rules.to_dict(), self._seed, anchor, ratings, self._pairs, failures
        )

    def _meet(self, one: str, other: str, size: int, clock: Clock) -> Iterator[int]:
        duel = Duel(self._players[one], self._players[other], self._rules, self._seed, clock=clock)
        taken = np.zeros((min(size, _GROUPS), 2))
        try:
            for played in duel.play(size):
                np.add.at(
                    taken, played.deal % _GROUPS, np.c_[played.points_won, played.points_won - played.points]
                )
                yield int(played.deal[-1]) + 1
        except PlayerError as error:
            self.errors[one if duel.is_agents_fault(error) else other] = error
            return
        result = duel.result()
        row = {"agent": one, "opponent": other, "deals": size, "hands": result.hands}
        row |= {"points_per_hand": result.points_per_hand, "low": result.ci95[0], "high": result.ci95[1]}
        row |= {"win_rate": result.win_rate, "blocked_rate": result.blocked_rate}
        self._pairs += [row, _from_the_other_side(row)] if self._rules.players == 2 else [row]
        self._taken[one, other] = taken

    def _ratings(self) -> list[dict[str, Any]]:
        """Of the agents that are still in, from their meetings with each other."""
        counted = {pair: taken for pair, taken in self._taken.items() if not self.errors.keys() & set(pair)}
        names = [name for name in self._players if any(name in pair for pair in counted)]
        if not names:
            return []
        groups = np.zeros((max(map(len, counted.values())), len(names), len(names)))
        for pair, taken in counted.items():
            places = [names.index(name) for name in pair]
            groups[: len(taken), places, places[::-1]] += taken
        ratings, margins = (x.tolist() for x in rate(groups, min(self._limits[name] for name in names)))
        return [
            {"agent": name, "rating": rating, "low": rating - margin, "high": rating + margin}
            | {key: describe(self._players[name])[key] for key in ("version", "moves")}
            | {"encoding": encoding_name(self._players[name])}
            for name, rating, margin in zip(names, ratings, margins, strict=True)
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


def _write(result: Tournament, folder: Path) -> None:
    from rummy_agents._benchmarking.cross_table import draw_tournament

    write_atomically(folder / "tournament.json", json.dumps(result.to_dict(), indent=2) + "\n")
    write_atomically(folder / "pairs.csv", csv_text(list(result.pairs[0]), result.pairs))
    if result.ratings:
        write_atomically(folder / "ratings.csv", csv_text(list(result.ratings[0]), result.ratings))
        rated = {row["agent"] for row in result.ratings}
        pairs = [row for row in result.pairs if {row["agent"], row["opponent"]} <= rated]
        draw_tournament(result.ratings, pairs, result.anchor, folder / "tournament.png")
