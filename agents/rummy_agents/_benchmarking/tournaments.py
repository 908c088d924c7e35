"""`tournament`: all against all, on the same duplicate deals."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents._benchmarking.ratings import rate
from rummy_agents._evaluation.duel import MAX_DEALS, Duel
from rummy_agents._players.agent import Agent, AgentLike
from rummy_agents._players.loading import describe, resolve
from rummy_agents._support.csv import csv_text
from rummy_agents._support.folders import require_empty
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.text_tables import aligned
from rummy_env._games import rules_or_default, spec_of
from rummy_env._support.checks import require, require_extra, unknown, whole_number
from rummy_env._support.files import PathLike, write_atomically
from rummy_env._support.seeds import derive_seed
from rummy_env.rules import BaseRules

FORMAT = "rummy-env/tournament"
VERSION = 1
MAX_AGENTS = 64

_GROUPS = 100  # Deals are summed in this many groups, so memory does not grow with their number.


@dataclass(frozen=True)
class Tournament:
    """Each list holds tidy rows, which `pandas.DataFrame` takes as they are."""

    environment: str
    rules: dict[str, Any]
    seed: int
    anchor: str  # The first agent, whose rating is 0.
    ratings: list[dict[str, Any]]  # The best first.
    pairs: list[dict[str, Any]]  # `agent` in one seat, and `opponent` in all the others.

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, **vars(self)}

    def __str__(self) -> str:
        names = [row["agent"] for row in self.ratings]
        cells = {(row["agent"], row["opponent"]): _cell(row) for row in self.pairs}
        cross = [[name, *(cells.get((name, other), "") for other in names)] for name in names]
        rated = [
            [r["agent"], f"{r['rating']:+.0f}", f"{r['low']:+.0f} to {r['high']:+.0f}"] for r in self.ratings
        ]
        return (
            f"Net points a hand for the row against the column, with 95% margins:\n\n"
            f"{aligned([['', *names], *cross])}\n\n{aligned([['', 'rating', '95% interval'], *rated])}"
        )


def tournament(
    agents: Sequence[AgentLike] | Mapping[str, AgentLike],
    rules: BaseRules | None = None,
    deals: int = 2000,
    seed: int = 0,
    *,
    fewer: Mapping[str, int] | None = None,
    sample: bool = False,
    out: PathLike | None = None,
    progress: bool = False,
) -> Tournament:
    """Play every agent against every other, and rate them. Ratings are relative to the first agent.

    `agents` are specs or live players, in a list or by name. `fewer` gives a slow agent, by its name or
    spec, a smaller number of deals. `out` is a new folder for CSV, JSON and a picture.
    """
    rules, seed = rules_or_default(rules), whole_number("seed", seed, 0)
    players = _entrants(agents, rules, seed, sample)
    limits = dict.fromkeys(players, whole_number("deals", deals, 2, MAX_DEALS))
    for name, limit in (fewer or {}).items():
        if name not in players:
            raise unknown("agent", name, players)
        limits[name] = whole_number(f"the deals of {name}", limit, 2, deals)
    if out is not None:
        require_extra("train", "A tournament's picture", "matplotlib")
        require_empty(Path(out))
        Path(out).mkdir(parents=True, exist_ok=True)

    pairs, taken = _play(players, limits, rules, seed, progress)
    ratings = [
        {"agent": name, "rating": rating, "low": rating - margin, "high": rating + margin}
        | {key: describe(players[name])[key] for key in ("version", "moves")}
        for name, rating, margin in zip(
            players, *(x.tolist() for x in rate(taken, min(limits.values()))), strict=True
        )
    ]
    ratings.sort(key=lambda row: -row["rating"])
    result = Tournament(spec_of(rules).version, rules.to_dict(), seed, next(iter(players)), ratings, pairs)
    if out is not None:
        _write(result, Path(out))
    return result


def _entrants(agents: Any, rules: BaseRules, seed: int, sample: bool) -> dict[str, Agent]:
    listed = isinstance(agents, list | tuple | Mapping) and 2 <= len(agents) <= MAX_AGENTS
    require(listed, f"A tournament takes from 2 to {MAX_AGENTS} agents")
    players: dict[str, Agent] = {}
    for given, agent in agents.items() if isinstance(agents, Mapping) else ((None, one) for one in agents):
        player = resolve(agent, rules, derive_seed(seed, f"entrant {len(players)}"), sample)
        name = str(given or (os.fspath(agent) if isinstance(agent, str | os.PathLike) else player.name))
        while name in players:
            name += "'"
        players[name] = player
    return players


def _play(
    players: dict[str, Agent], limits: dict[str, int], rules: BaseRules, seed: int, progress: bool
) -> tuple[list[dict[str, Any]], Any]:
    """The rows of the cross table, and for each group of deals the points that each took from each."""
    names, heads_up = list(players), rules.players == 2
    meetings = list((combinations if heads_up else permutations)(range(len(names)), 2))
    sizes = [min(limits[names[one]], limits[names[other]]) for one, other in meetings]
    taken = np.zeros((min(max(sizes), _GROUPS), len(names), len(names)))
    pairs, done = [], 0
    with progress_bar("Playing", sum(sizes), progress) as show:
        for (one, other), size in zip(meetings, sizes, strict=True):
            duel = Duel(players[names[one]], players[names[other]], rules, seed)
            for played in duel.play(size):
                np.add.at(taken[:, one, other], played.deal % _GROUPS, played.points_won)
                np.add.at(taken[:, other, one], played.deal % _GROUPS, played.points_won - played.points)
                show(done := done + len(played.deal), f"{names[one]} against {names[other]}")
            result = duel.result()
            row = {"agent": names[one], "opponent": names[other], "deals": size, "hands": result.hands}
            row |= {"points_per_hand": result.points_per_hand, "low": result.ci95[0], "high": result.ci95[1]}
            pairs.append(row | {"win_rate": result.win_rate, "blocked_rate": result.blocked_rate})
            if heads_up:
                pairs.append(_from_the_other_side(pairs[-1]))
    return pairs, taken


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
    for name, rows in (("ratings", result.ratings), ("pairs", result.pairs)):
        write_atomically(folder / f"{name}.csv", csv_text(list(rows[0]), rows))
    draw_tournament(result.ratings, result.pairs, result.anchor, folder / "tournament.png")
