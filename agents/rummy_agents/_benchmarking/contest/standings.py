"""The leaderboard itself: its rows, its text and its files."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rummy_agents._benchmarking.contest.entrants import Row
from rummy_agents._support.csv import csv_text
from rummy_agents._support.text_tables import TextTable, aligned, escaped, html_table, markdown
from rummy_env._support.checks import printable
from rummy_env._support.files import write_atomically
from rummy_env.games import make_rules

FORMAT = "rummy-env/leaderboard"
VERSION = 1

FIGURES = (
    "score",
    "low",
    "high",
    "points_per_hand",
    "win_rate",
    "blocked_rate",
    "hands",
    "forfeits",
    "seconds",
)
_COLUMNS = ("rank", "agent", *FIGURES, "sha256", "version", "moves", "encoding", "cause")


@dataclass(frozen=True)
class Leaderboard:
    """The result of `leaderboard`, without its seed. `pandas.DataFrame` takes each list of rows as it is."""

    path: Path
    task: str
    environment: str
    rules: dict[str, Any]
    opponent: dict[str, Any]
    deals: int
    metric: str  # The field of an `Evaluation` that `score` is.
    standings: list[Row]  # The best first.
    failures: list[Row]  # Each `agent` that has no score, its file's `sha256`, and the `cause`.

    def to_dict(self) -> dict[str, Any]:
        """The result as a dictionary that `json` can write."""
        return {"format": FORMAT, "version": VERSION} | {k: v for k, v in vars(self).items() if k != "path"}

    def __str__(self) -> str:
        failed = "\n".join(f"  {row['agent']}: {row['cause']}" for row in self.failures)
        table = [aligned(self._table())] if self.standings else []
        return "\n\n".join([self._title(), *table, *([f"Failed:\n{failed}"] if failed else [])])

    def _repr_html_(self) -> str:
        return html_table(self._table(), self._title()) + "".join(map(html_table, self._failed()))

    def _title(self) -> str:
        played = "matches" if make_rules(**self.rules).is_match else "deals"
        opponent = printable(self.opponent["name"])
        return f"{self.task}: {self.deals:,} {played} from every seat, against {opponent}"

    def _table(self) -> TextTable:
        name, form = ("points a hand", "+.2f") if self.metric == "points_per_hand" else ("matches won", ".1%")
        table = [["", "agent", name, "95% interval", "hands won", "seconds", "forfeits"]]
        for row in self.standings:
            score, low, high = (f"{row[key]:{form}}" for key in ("score", "low", "high"))
            others = f"{row['win_rate']:.1%}", f"{row['seconds']:,.1f}", f"{row['forfeits']:,}"
            table.append([str(row["rank"]), row["agent"], score, f"{low} to {high}", *others])
        return table if any(row["forfeits"] for row in self.standings) else [row[:-1] for row in table]

    def _failed(self) -> list[TextTable]:
        rows = [[row["agent"], row["cause"]] for row in self.failures]
        return [[["failed", "cause"], *rows]] if rows else []


def ranked(rows: Sequence[Row]) -> list[Row]:
    """Equal scores share a rank."""
    rows, ranks = sorted(rows, key=lambda row: -row["score"]), dict[float, int]()
    return [{"rank": ranks.setdefault(row["score"], place)} | row for place, row in enumerate(rows, 1)]


def write_leaderboard(board: Leaderboard) -> None:
    page = [f"# {escaped(board._title())}", *map(markdown, [board._table(), *board._failed()])]
    write_atomically(board.path / "leaderboard.json", json.dumps(board.to_dict(), indent=2) + "\n")
    write_atomically(board.path / "leaderboard.csv", csv_text(_COLUMNS, [*board.standings, *board.failures]))
    write_atomically(board.path / "leaderboard.md", "\n\n".join(page) + "\n")
