"""What an evaluation finds: a row for each deal, their totals, and the figures."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from rummy_agents._evaluation.intervals import Ratio, RatioWithoutLuck, Share
from rummy_agents._support.csv import csv_text
from rummy_agents._support.text_tables import TextTable, html_table
from rummy_env._support.arrays import Numbers
from rummy_env._support.checks import printable
from rummy_env.games import spec_of
from rummy_env.rules import BaseRules

FORMAT = "rummy-env/evaluation"
VERSION = 4

_SHARES = 60  # A match is shared by 1 to 6 players. Whole sixtieths add up the same in any order.


@dataclass(frozen=True)
class Evaluation:
    """The result of `evaluate`. `docs/scores.md` explains each field, and how the intervals are computed."""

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
    forfeits: int | None = None  # Its illegal moves, if they were allowed to forfeit.
    retries: int | None = None  # How often a `TextPlayer` had to ask again.
    luck_adjusted: float | None = None  # Points a hand, without the luck of the draws from the stock.
    luck_adjusted_ci95: tuple[float, float] | None = None
    luck_judge: str | None = None  # The network whose values measured that luck.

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
        return printable(f"{self.agent['name']} against {self.opponent['name']}{task}, {self.hands:,} hands")

    def _figures(self) -> TextTable:
        rows = [
            _row("points a hand", self.points_per_hand, self.ci95, "+.2f"),
            _row("hands won", self.win_rate, self.win_rate_ci95),
            ["hands blocked", f"{self.blocked_rate:.1%}", ""],
        ]
        if self.luck_adjusted is not None and self.luck_adjusted_ci95:
            rows.insert(1, _row("without luck", self.luck_adjusted, self.luck_adjusted_ci95, "+.2f"))
        if self.match_win_rate is not None and self.match_win_rate_ci95:
            rows.append(_row("matches won", self.match_win_rate, self.match_win_rate_ci95))
        counts = {"forfeits": self.forfeits, "retries": self.retries}
        return rows + [[label, f"{count:,}", ""] for label, count in counts.items() if count is not None]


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
    forfeits: Numbers
    retries: Numbers
    luck: Any  # The part of `points` that is owed to the draws from the stock.

    @classmethod
    def columns(cls, **optional: Any) -> list[str]:
        """Those that every file of rows has, and the optional ones that are wanted."""
        always = cls._fields[: cls._fields.index("forfeits")]
        return [*always, *(column for column, is_wanted in optional.items() if is_wanted)]

    def to_csv(self, columns: list[str], header: bool = True) -> str:
        values = zip(*(getattr(self, column).tolist() for column in columns), strict=True)
        return csv_text(columns, (dict(zip(columns, row, strict=True)) for row in values), header)


class Totals:
    """Running sums over deals."""

    def __init__(self, rules: BaseRules) -> None:
        self._rules, most = rules, spec_of(rules).forfeit_points(rules)
        self.points = Ratio(-most, most * (rules.players - 1))
        self.without_luck = RatioWithoutLuck(-most, most * (rules.players - 1))
        self._wins, self._blocked, self._matches = Share(), Share(), Share()
        self.forfeits = self.retries = 0

    def add(self, played: Deals) -> None:
        self.points.add(played.points, played.hands)
        self.without_luck.add(played.deal, played.points, played.hands, played.luck)
        self._wins.add(played.hands_won, played.hands)
        self._blocked.add(played.hands_blocked, played.hands)
        self._matches.add(np.rint(played.matches_won * _SHARES), self._rules.players * _SHARES)
        self.forfeits += int(played.forfeits.sum())
        self.retries += int(played.retries.sum())

    def figures(self) -> dict[str, Any]:
        """Under their names in an `Evaluation`."""
        matches = {"match_win_rate": self._matches.value, "match_win_rate_ci95": self._matches.ci95}
        return {
            "deals": self.points.deals,
            "hands": self.points.denominator,
            "points_per_hand": self.points.value,
            "ci95": self.points.ci95,
            "win_rate": self._wins.value,
            "win_rate_ci95": self._wins.ci95,
            "blocked_rate": self._blocked.value,
        } | (matches if self._rules.is_match else {})
