"""What a comparison found."""

import json
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from rummy_agents._benchmarking.comparing.outcome import finished
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._evaluation.intervals import chance_of_improvement, mean_interval
from rummy_agents._support.text_tables import TextTable, aligned, html_table
from rummy_env._support.checks import InputError, require
from rummy_env._support.files import parse_document, read_text, readable, write_atomically

FORMAT = "rummy-env/comparison"
VERSION = 2
SUMMARY = "comparison.json"

# For each metric, its name in a report and the format of its figures.
METRICS = {
    "points_per_hand": ("net points a hand", "+.2f"),
    "match_win_rate": ("share of matches won", ".3f"),
}

_MAX_BYTES = 2**27

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Comparison:
    """Each list holds tidy rows, which `pandas.DataFrame` takes as they are."""

    path: Path
    task: str
    metric: str
    algorithms: Rows  # The best first: mean final score, and its 95% interval over seeds.
    improvements: Rows  # For each pair, the chance that a run of `algorithm` beats a run of `over`.
    runs: Rows
    curves: Rows
    failures: Rows

    def to_dict(self) -> dict[str, Any]:
        """What `comparison.json` holds."""
        return {"format": FORMAT, "version": VERSION} | {k: v for k, v in vars(self).items() if k != "path"}

    def save(self) -> None:
        write_atomically(self.path / SUMMARY, json.dumps(self.to_dict(), indent=2) + "\n")

    def __str__(self) -> str:
        return "\n\n".join([self._title(), *(aligned(table) for table in tables_of(self) if len(table) > 1)])

    def _repr_html_(self) -> str:
        scores, chances = tables_of(self)
        failures = [["failed", "seed", "cause"], *([*map(str, row.values())] for row in self.failures)]
        others = (html_table(table) for table in (chances, failures) if len(table) > 1)
        return html_table(scores, self._title()) + "".join(others)

    def _title(self) -> str:
        count = f"{len(self.runs)} of {len(self.runs) + len(self.failures)} runs finished"
        return readable(f"{self.task}: {count}, in {self.path}")


def tables_of(comparison: Comparison) -> tuple[TextTable, TextTable]:
    label, form = METRICS[comparison.metric]
    scores = [["algorithm", "seeds", label, "95% interval", "steps", "CPU seconds", "encoding"]]
    for row in comparison.algorithms:
        interval = "none" if row["low"] is None else f"{row['low']:{form}} to {row['high']:{form}}"
        costs = f"{row['steps']:,.0f}", f"{row['cpu_seconds']:,.0f}", row.get("encoding", "plain")
        scores.append([row["algorithm"], str(row["seeds"]), f"{row['score']:{form}}", interval, *costs])
    chances = [["a run of", "beats a run of", "with chance", "95% interval"]]
    for row in comparison.improvements:
        interval = f"{row['low']:.2f} to {row['high']:.2f}"
        chances.append([row["algorithm"], row["over"], f"{row['chance']:.2f}", interval])
    return scores, chances


def summarise(folder: Path, jobs: list[Job], failures: Rows) -> Comparison:
    runs: Rows = []
    curves: Rows = []
    for outcome in filter(None, (finished(job, folder) for job in jobs)):
        names = {"algorithm": outcome.algorithm, "seed": outcome.seed}
        rates = {key: outcome.evaluation.get(key) for key in ("points_per_hand", "win_rate", "blocked_rate")}
        runs.append(names | outcome.final.model_dump() | rates | {"encoding": " ".join(outcome.encodings)})
        curves += [names | point.model_dump() for point in outcome.curve]
    groups = {run["algorithm"]: [row for row in runs if row["algorithm"] == run["algorithm"]] for run in runs}
    scores = {name: [row["score"] for row in rows] for name, rows in groups.items()}
    ranked = sorted(groups, key=lambda name: -fmean(scores[name]))
    algorithms = [_algorithm(name, groups[name]) for name in ranked]
    improvements = []
    for better, worse in combinations(ranked, 2):
        chance, (low, high) = chance_of_improvement(scores[better], scores[worse])
        improvements.append({"algorithm": better, "over": worse, "chance": chance, "low": low, "high": high})
    task = jobs[0].task
    return Comparison(folder, task.name, task.metric, algorithms, improvements, runs, curves, failures)


def _algorithm(name: str, runs: Rows) -> dict[str, Any]:
    low, high = mean_interval([run["score"] for run in runs]) or (None, None)
    score, *costs = (
        (key, fmean(run[key] for run in runs)) for key in ("score", "steps", "seconds", "cpu_seconds")
    )
    row = dict([("algorithm", name), ("seeds", len(runs)), score, ("low", low), ("high", high), *costs])
    return row | {"encoding": " ".join(sorted({word for run in runs for word in run["encoding"].split()}))}


def require_task(folder: Path, task: str) -> None:
    text = read_text(folder / SUMMARY, "summary", _MAX_BYTES)
    try:
        found = parse_document(text, FORMAT, VERSION, _MAX_BYTES).get("task")
    except InputError as error:
        raise InputError(f"Cannot read {folder / SUMMARY}: {error}") from None
    require(found == task, f"{folder} holds a comparison on {found}, not {task}: choose another --out")
