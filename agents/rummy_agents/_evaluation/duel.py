"""Evaluation on duplicate deals: each deal is played once from every seat."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rummy_agents._evaluation.intervals import Ratio, Share
from rummy_agents._players.agent import AgentLike, AgentPool
from rummy_agents._players.loading import describe, encoding_name, is_ours, resolve, resolve_opponents
from rummy_agents._support.csv import csv_text
from rummy_agents._support.generators import seeded_generators
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.salvage import keeping
from rummy_agents._support.text_tables import TextTable, html_table
from rummy_env._games import rules_or_default, spec_of
from rummy_env._players import Player, PlayerError, as_opponents, as_player, play_episodes
from rummy_env._support.arrays import Numbers
from rummy_env._support.checks import flag, require, whole_number
from rummy_env._support.files import PathLike, replacing
from rummy_env._support.seeds import derive_seed, key_of
from rummy_env.rules import BaseRules

FORMAT = "rummy-env/evaluation"
VERSION = 2
MAX_DEALS = 10**12

_TABLES_AT_ONCE = 4096
_TABLES_FOR_OBJECTS = 48  # An object with `act` moves at one table at a time, so progress comes sooner.


@dataclass(frozen=True)
class Evaluation:
    """How an agent did. Blocked hands count in every denominator, and intervals are over deals."""

    agent: dict[str, Any]  # Its name, its version or hash, and whether its moves were sampled or the best.
    opponent: dict[str, Any]
    environment: str
    rules: dict[str, Any]
    seed: int
    deals: int
    hands: int
    points_per_hand: float  # Card points won less card points paid.
    ci95: tuple[float, float]
    win_rate: float
    win_rate_ci95: tuple[float, float]
    blocked_rate: float
    match_win_rate: float | None = None  # Equal top totals share a match.
    match_win_rate_ci95: tuple[float, float] | None = None
    task: str | None = None
    encoding: str = "plain"  # The one that the agent plays in.

    def to_dict(self) -> dict[str, Any]:
        """What `rummy eval --json` prints."""
        values = {"format": FORMAT, "version": VERSION}
        values |= {name: value for name, value in asdict(self).items() if value is not None}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}

    def __str__(self) -> str:
        lines = [
            f"  {label:13}  {value:>7}" + (interval and f"   95% interval {interval}")
            for label, value, interval in self._figures()
        ]
        return "\n".join([self._title(), *lines])

    def _repr_html_(self) -> str:
        return html_table([["", self.agent["name"], "95% interval"], *self._figures()], self._title())

    def _title(self) -> str:
        task = f" on {self.task}" if self.task else ""
        return f"{self.agent['name']} against {self.opponent['name']}{task}, {self.hands:,} hands"

    def _figures(self) -> TextTable:
        rows = [
            _row("points a hand", self.points_per_hand, self.ci95, "+.2f"),
            _row("hands won", self.win_rate, self.win_rate_ci95),
            ["hands blocked", f"{self.blocked_rate:.1%}", ""],
        ]
        if self.match_win_rate is not None and self.match_win_rate_ci95:
            rows.append(_row("matches won", self.match_win_rate, self.match_win_rate_ci95))
        return rows


def curve_figures(result: Evaluation) -> dict[str, float]:
    """An evaluation's columns in `evaluations.csv`."""
    return {
        "points_per_hand": result.points_per_hand,
        "low": result.ci95[0],
        "high": result.ci95[1],
        "win_rate": result.win_rate,
        "blocked_rate": result.blocked_rate,
    }


def _row(label: str, value: float, interval: tuple[float, float], form: str = ".1%") -> list[str]:
    return [label, f"{value:{form}}", f"{interval[0]:{form}} to {interval[1]:{form}}"]


class Deals(NamedTuple):
    """The agent's totals over all seats, with an entry for each deal (or match)."""

    deal: Numbers
    hands: Numbers
    points: Numbers
    points_won: Numbers  # From the seats in which the agent came out ahead.
    hands_won: Numbers
    hands_blocked: Numbers
    matches_won: Any


def evaluate(
    agent: AgentLike,
    opponent: AgentPool = "expert",
    rules: BaseRules | None = None,
    deals: int = 2000,
    seed: int = 0,
    *,
    sample: bool = False,
    rows: PathLike | None = None,
    progress: bool = False,
) -> Evaluation:
    """Play each of `deals` deals (or matches) once from every seat, with `opponent` in the other seats.

    Both are specs or live players, and `opponent` may be a weighted list. No training run sees these
    deals. `rows` is a CSV file to write, with a row for each deal. An illegal move raises `PlayerError`.
    """
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    return run_duel(Duel(agent, opponent, rules_or_default(rules), seed, sample), deals, rows, progress)


def run_duel(duel: "Duel", deals: int, rows: PathLike | None, progress: bool) -> Evaluation:
    done = 0
    try:
        with _row_writer(rows) as write, progress_bar("Evaluating", deals, progress) as update:
            for played in duel.play(deals):
                update(done := done + len(played.deal))
                write(played)
    except OSError as error:
        with keeping(duel.result() if done else None):
            raise error
    return duel.result()


@contextmanager
def _row_writer(path: PathLike | None) -> Iterator[Callable[[Deals], Any]]:
    """Rows go to disk as they come. A path that cannot be written fails before any play."""
    if path is None:
        yield lambda played: None
        return
    require(not Path(path).is_dir(), f"{path} is a folder: name a CSV file for the rows")
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        file.write(csv_text(Deals._fields, []))
        yield lambda played: file.write(csv_text(Deals._fields, _rows(played), header=False))


def _rows(played: Deals) -> Iterator[dict[str, Any]]:
    for row in zip(*(column.tolist() for column in played), strict=True):
        yield dict(zip(Deals._fields, row, strict=True))


class Duel:
    """An agent, its opponents, and the totals of the deals that they have played.

    Each `purpose` has deals of its own, whatever the seed.
    """

    def __init__(
        self,
        agent: AgentLike,
        opponent: AgentPool,
        rules: BaseRules,
        seed: int,
        sample: bool = False,
        purpose: str = "eval",
        sample_opponents: bool = True,
    ) -> None:
        sample = flag("sample", sample)
        self.rules, self.seed = rules, whole_number("seed", seed, 0)
        self._key = key_of(self.seed, purpose)
        most = spec_of(rules).forfeit_points(rules)
        self._agent = resolve(agent, rules, derive_seed(self.seed, "agent"), sample)
        opponent_seed = derive_seed(self.seed, "opponent")
        self._opponents = resolve_opponents(opponent, rules, opponent_seed, sample and sample_opponents)
        others, self._pool = as_opponents(self._opponents, rules, None)
        self._players = [*others, as_player(self._agent, rules)]
        agents = [*(player for player, _ in self._opponents), self._agent]
        self._users_players = [
            p for p, agent in zip(self._players, agents, strict=True) if not is_ours(agent)
        ]
        self._points = Ratio(-most, most * (rules.players - 1))
        self._wins, self._blocked, self._matches = Share(), Share(), Share()

    def play(self, deals: int) -> Iterator[Deals]:
        """Play deals 0 to `deals` - 1, some at a time."""
        one_by_one = any(map(_takes_games, self._players))
        stride = (_TABLES_FOR_OBJECTS if one_by_one else _TABLES_AT_ONCE) // self.rules.players
        draws = np.random.default_rng(self._key % 2**64)
        for start in range(0, deals, stride):
            with seeded_generators(self._key + start) if self._users_players else nullcontext():
                played = self._play(np.arange(start, min(start + stride, deals)), draws)
            self._points.add(played.points, played.hands)
            self._wins.add(played.hands_won, played.hands)
            self._blocked.add(played.hands_blocked, played.hands)
            self._matches.add(played.matches_won, self.rules.players)
            yield played

    def finish(self, deals: int) -> Evaluation:
        for _ in self.play(deals):
            pass
        return self.result()

    def points_a_hand(self, deals: int) -> Any:
        """Play, and give a figure for each deal whose mean is the points a hand, for paired comparisons."""
        rows = [(played.points, played.hands) for played in self.play(deals)]
        points, hands = np.concatenate(rows, axis=1)
        return self._points.value + (points - self._points.value * hands) / hands.mean()

    def result(self) -> Evaluation:
        pool = [{**describe(player), "weight": weight} for player, weight in self._opponents]
        several = {"name": ", ".join(entry["name"] for entry in pool), "pool": pool}
        return Evaluation(
            describe(self._agent),
            describe(self._opponents[0][0]) if len(pool) == 1 else several,
            spec_of(self.rules).version,
            self.rules.to_dict(),
            self.seed,
            self._points.deals,
            self._points.denominator,
            self._points.value,
            self._points.ci95,
            self._wins.value,
            self._wins.ci95,
            self._blocked.value,
            self._matches.value if self.rules.is_match else None,
            self._matches.ci95 if self.rules.is_match else None,
            encoding=encoding_name(self._agent),
        )

    def is_agents_fault(self, error: PlayerError) -> bool:
        return error._player is _innermost(self._players[-1])

    def _waves(self, rows: Numbers) -> list[Numbers]:
        """The tables that are in play together.

        The user's code never has two plays of one deal under way, which would show it its opponent's hand.
        An object with `act` is told of no table, so it gets one game at a time.
        """
        if any(map(_takes_games, self._users_players)):
            return list(rows[:, None])
        return list(rows.reshape(-1, self.rules.players).T.copy()) if self._users_players else [rows]

    def _play(self, numbers: Numbers, draws: np.random.Generator) -> Deals:
        players = self.rules.players
        rows, seats = np.arange(len(numbers) * players), np.tile(np.arange(players), len(numbers))
        occupants = np.searchsorted(self._pool.thresholds, draws.random((len(numbers), players)), "right")
        occupants = occupants.repeat(players, axis=0)
        occupants[rows, seats] = len(self._players) - 1
        deals, waves = numbers.repeat(players), self._waves(rows)
        tables = play_episodes(self.rules, self._players, occupants, self._key, deals, waves)
        scores = tables["scores"][:, :players]
        leads = scores == scores.max(axis=1, keepdims=True)
        by_table = (
            tables["hands_played"],
            tables["net"][rows, seats],
            tables["net"][rows, seats].clip(0),
            tables["hands_won"][rows, seats],
            tables["hands_blocked"],
            leads[rows, seats] / leads.sum(axis=1),
        )
        return Deals(numbers, *(column.reshape(-1, players).sum(axis=1) for column in by_table))


def _innermost(player: Player) -> Player:
    return getattr(player, "player", player)


def _takes_games(player: Player) -> bool:
    return hasattr(_innermost(player), "actor")
