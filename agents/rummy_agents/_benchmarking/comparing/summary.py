"""What a comparison found."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rummy_agents import _upgrade
from rummy_agents._support.text_tables import Rows, TextTable, aligned, html_table
from rummy_env._support.checks import printable
from rummy_env._support.files import read_document, replacing

FORMAT = "rummy-env/comparison"
VERSION = 4
SUMMARY = "comparison.json"

HERE, REFERENCE = "here", "reference"  # Where a run was made.
SUITE_METRICS = ("normalised_iqm", "normalised_exploitability_iqm")  # Against bots, and in self-play.
_ATTACKERS_POINTS = ("exploitability", "exploiter_points", "normalised_exploitability_iqm")

# For each metric, its name in a report and the format of its figures.
METRICS = {
    "points_per_hand": ("net points a hand", "+.2f"),
    "match_win_rate": ("share of matches won", ".3f"),
    "normalised_iqm": ("IQM of normalised scores", ".3f"),
    "exploitability": ("exploitability", ".3f"),
    "exploiter_points": ("the exploiter's points a hand", "+.2f"),
    "normalised_exploitability_iqm": ("IQM of normalised exploitability", ".3f"),
}

_MAX_BYTES = 2**27


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`. `pandas.DataFrame` takes each list of rows as it is."""

    path: Path
    task: str  # Or the suite.
    metric: str
    algorithms: Rows  # The best first: the mean final score, or over a suite the IQM, with its 95% interval.
    improvements: Rows  # For each pair, the chance that a run of `algorithm` beats a run of `over`.
    runs: Rows
    curves: Rows
    failures: Rows
    tasks: Rows = field(default_factory=list)  # Over a suite: each algorithm on each task,
    profiles: Rows = field(default_factory=list)  # and the share of its runs above each normalised score.
    against: Rows = field(default_factory=list)  # In self-play: what each nets against each shipped agent.

    @property
    def lower_is_better(self) -> bool:
        """It is in self-play, where a score is what an attacker wins."""
        return self.metric in _ATTACKERS_POINTS

    @property
    def label(self) -> str:
        """What the scores are."""
        return METRICS[self.metric][0] + " (lower is better)" * self.lower_is_better

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_upgrade.comparison_state(state))

    def to_dict(self) -> dict[str, Any]:
        """What `comparison.json` holds."""
        return {"format": FORMAT, "version": VERSION} | {k: v for k, v in vars(self).items() if k != "path"}

    def save(self) -> None:
        """Write `comparison.json` in the comparison's folder."""
        with replacing(self.path / SUMMARY) as temporary, temporary.open("w", encoding="utf-8") as file:
            json.dump(self.to_dict(), file, indent=2)  # In pieces, since the whole may be large.
            file.write("\n")

    def __str__(self) -> str:
        return "\n\n".join([self._title(), *map(aligned, tables_of(self).values())])

    def _repr_html_(self) -> str:
        scores, *others = tables_of(self).values()
        if self.failures:
            others.append([[*self.failures[0]], *([*map(str, row.values())] for row in self.failures)])
        return html_table(scores, self._title()) + "".join(map(html_table, others))

    def _title(self) -> str:
        made = sum(run["source"] == HERE for run in self.runs)
        planned, shipped = made + len(self.failures), len(self.runs) - made
        counts = [f"{made} of {planned} runs finished"] if planned or not shipped else []
        count = ", beside ".join(counts + [f"{shipped} reference runs"] * bool(shipped))
        return printable(f"{self.task}: {count}, in {self.path}")


def tables_of(comparison: Comparison) -> dict[str, TextTable]:
    """The scores, and each other table that has rows."""
    form, is_self_play = METRICS[comparison.metric][1], comparison.lower_is_better
    is_mixed = any(row["source"] == REFERENCE for row in comparison.algorithms)
    heading = ["algorithm", "seeds", comparison.label, "95% interval", "steps", "CPU seconds", "encoding"]
    scores = [heading + ["judged by"] * is_self_play + ["source"] * is_mixed]
    for row in comparison.algorithms:
        time = "" if row["cpu_seconds"] is None else f"{row['cpu_seconds']:,.0f}"
        cells = [*_score_cells(row, form), f"{row['steps']:,.0f}", time, row["encoding"]]
        scores.append(cells + [row.get("judged", "")] * is_self_play + [row["source"]] * is_mixed)
    chances = [["a run of", "beats a run of", "with chance", "95% interval"]]
    for row in comparison.improvements:
        chances.append([row["algorithm"], row["over"], f"{row['chance']:.2f}", _interval(row, ".2f")])
    mean = "mean score" + " (lower is better)" * is_self_play
    by_task = [["task", "algorithm", "seeds", mean, "95% interval", "normalised"]]
    for row in comparison.tasks:
        cells = _score_cells(row, METRICS[row["metric"]][1])
        by_task.append([row["task"], *cells, f"{row['normalised']:.3f}"])
    others = {"improvements": chances, "tasks": by_task, "against": _against_table(comparison.against)}
    return {"algorithms": scores} | {name: table for name, table in others.items() if len(table) > 1}


def _against_table(rows: Rows) -> TextTable:
    """A row for each shipped agent, and a column for each algorithm."""
    names = list(dict.fromkeys(row["algorithm"] for row in rows))
    cells: dict[str, dict[str, str]] = {}
    for row in rows:
        interval = "" if row["low"] is None else f" ({_interval(row, '+.1f')})"
        cells.setdefault(row["opponent"], {})[row["algorithm"]] = f"{row['points_per_hand']:+.1f}{interval}"
    body = ([opponent, *(own.get(name, "") for name in names)] for opponent, own in cells.items())
    return [["points a hand against", *names], *body]


def _score_cells(row: dict[str, Any], form: str) -> list[str]:
    return [row["algorithm"], str(row["seeds"]), f"{row['score']:{form}}", _interval(row, form)]


def _interval(row: dict[str, Any], form: str) -> str:
    return "none" if row["low"] is None else f"{row['low']:{form}} to {row['high']:{form}}"


def stored_summary(folder: Path) -> dict[str, Any]:
    """Of the comparison in a folder; or nothing, if it holds none."""
    return read_document(folder / SUMMARY, FORMAT, VERSION, _MAX_BYTES) if (folder / SUMMARY).exists() else {}


def failed_run(failure: dict[str, Any]) -> str:
    task = f" on {failure['task']}" if "task" in failure else ""
    return f"{failure['algorithm']}{task}, seed {failure['seed']}"
