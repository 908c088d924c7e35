"""A player's score on a self-play task."""

from dataclasses import asdict, dataclass
from typing import Any

from rummy_agents._support.text_tables import TextTable, aligned, html_table
from rummy_env._support.checks import printable

FORMAT = "rummy-env/self-play-score"
VERSION = 1


@dataclass(frozen=True)
class SelfPlayScore:
    """What an attacker nets from a player, in points a hand. Lower is better.

    A task has either the exact `exploitability`, or `exploiter_points`, which is a lower bound on it.
    `judged` is `"probabilities"`, or `"moves"` for a player that gives none. `against` has the player's own
    `points_per_hand` and `ci95` against each shipped agent.
    """

    agent: dict[str, Any]
    task: str
    environment: str
    encoding: str
    judged: str
    attacker: str
    against: dict[str, dict[str, Any]]
    exploitability: float | None = None
    exploiter_points: float | None = None
    exploiter_points_ci95: tuple[float, float] | None = None

    @property
    def attackers_points(self) -> tuple[float, tuple[float, float]]:
        """The score of either kind, and its 95% interval, which has no width if the score is exact."""
        if self.exploiter_points is not None and self.exploiter_points_ci95:
            return self.exploiter_points, self.exploiter_points_ci95
        exact = self.exploitability or 0.0
        return exact, (exact, exact)

    def to_dict(self) -> dict[str, Any]:
        """What `rummy eval --json` prints."""
        values = {"format": FORMAT, "version": VERSION} | asdict(self)
        return {k: list(v) if isinstance(v, tuple) else v for k, v in values.items() if v is not None}

    def __str__(self) -> str:
        return f"{self._title()}\n{aligned(self._table())}"

    def _repr_html_(self) -> str:
        return html_table(self._table(), self._title())

    def _title(self) -> str:
        reason = ", since it gives no probabilities" * (self.judged == "moves")
        return printable(f"{self.agent['name']} on {self.task}, judged by its {self.judged}{reason}")

    def _table(self) -> TextTable:
        if self.exploiter_points is None:
            score = ["exploitability (lower is better)", f"{self.exploitability:.4f}", "exact"]
        else:
            score = _row("the exploiter nets (lower is better)", *self.attackers_points)
        others = [
            _row(f"it nets against {name}", figures["points_per_hand"], figures["ci95"])
            for name, figures in self.against.items()
        ]
        return [["", "points a hand", "95% interval"], score, *others]


def _row(label: str, points: float, interval: Any) -> list[str]:
    return [label, f"{points:+.2f}", "{:+.2f} to {:+.2f}".format(*interval)]
