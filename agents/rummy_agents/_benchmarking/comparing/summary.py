"""What a comparison found."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from rummy_agents._benchmarking.comparing.outcome import Outcome
from rummy_agents._benchmarking.tasks import Task
from rummy_agents._evaluation.intervals import chance_of_improvement, mean_interval
from rummy_agents._support.text_tables import TextTable, aligned, html_table
from rummy_env._support.checks import InputError
from rummy_env._support.files import parse_document, read_text, readable, replacing

FORMAT = "rummy-env/comparison"
VERSION = 3
SUMMARY = "comparison.json"

HERE, REFERENCE = "here", "reference"  # Where a run was made.
TUNED, UNTUNED = "baselines", "baselines-v0"
SUITE_METRIC = "normalised_iqm"

# For each metric, its name in a report and the format of its figures.
METRICS = {
    "points_per_hand": ("net points a hand", "+.2f"),
    "match_win_rate": ("share of matches won", ".3f"),
    SUITE_METRIC: ("IQM of normalised scores", ".3f"),
}

_MAX_BYTES = 2**27
_TIMES = ("seconds", "cpu_seconds")

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Comparison:
    """Each list holds tidy rows, which `pandas.DataFrame` takes as they are."""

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
    baselines: str = TUNED  # The config that `baselines` means in this folder.

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"tasks": [], "profiles": [], "baselines": UNTUNED} | state)

    def to_dict(self) -> dict[str, Any]:
        """What `comparison.json` holds."""
        return {"format": FORMAT, "version": VERSION} | {k: v for k, v in vars(self).items() if k != "path"}

    def save(self) -> None:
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
        made = sum(run.get("source", HERE) == HERE for run in self.runs)
        planned, shipped = made + len(self.failures), len(self.runs) - made
        counts = [f"{made} of {planned} runs finished"] if planned or not shipped else []
        count = ", beside ".join(counts + [f"{shipped} reference runs"] * bool(shipped))
        return readable(f"{self.task}: {count}, in {self.path}")


def tables_of(comparison: Comparison) -> dict[str, TextTable]:
    """The scores, and each other table that has rows."""
    label, form = METRICS[comparison.metric]
    is_mixed = any(row.get("source") == REFERENCE for row in comparison.algorithms)
    heading = ["algorithm", "seeds", label, "95% interval", "steps", "CPU seconds", "encoding"]
    scores = [heading + ["source"] * is_mixed]
    for row in comparison.algorithms:
        figures = str(row["seeds"]), f"{row['score']:{form}}", _interval(row, form), f"{row['steps']:,.0f}"
        time = "" if row["cpu_seconds"] is None else f"{row['cpu_seconds']:,.0f}"
        cells = [row["algorithm"], *figures, time, row.get("encoding", "plain")]
        scores.append(cells + [row.get("source")] * is_mixed)
    chances = [["a run of", "beats a run of", "with chance", "95% interval"]]
    for row in comparison.improvements:
        chances.append([row["algorithm"], row["over"], f"{row['chance']:.2f}", _interval(row, ".2f")])
    by_task = [["task", "algorithm", "seeds", "mean score", "95% interval", "normalised"]]
    for row in comparison.tasks:
        form = METRICS[row["metric"]][1]
        figures = (
            str(row["seeds"]),
            f"{row['score']:{form}}",
            _interval(row, form),
            f"{row['normalised']:.3f}",
        )
        by_task.append([row["task"], row["algorithm"], *figures])
    others = {"improvements": chances, "tasks": by_task}
    return {"algorithms": scores} | {name: table for name, table in others.items() if len(table) > 1}


def _interval(row: dict[str, Any], form: str) -> str:
    return "none" if row["low"] is None else f"{row['low']:{form}} to {row['high']:{form}}"


def summarise(
    folder: Path, task: Task, outcomes: Iterable[tuple[Outcome, str]], failures: Rows
) -> Comparison:
    """Each outcome comes with its source. Times from another machine would mislead, and are left out."""
    groups: dict[str, Rows] = {}
    runs: Rows = []
    curves: Rows = []
    for outcome, source in outcomes:
        names = {"algorithm": outcome.algorithm, "seed": outcome.seed}
        untimed = {} if source == HERE else dict.fromkeys(_TIMES)
        rates = {key: outcome.evaluation.get(key) for key in ("points_per_hand", "win_rate", "blocked_rate")}
        origin = {"encoding": " ".join(outcome.encodings), "source": source}
        runs.append(names | outcome.final.model_dump() | untimed | rates | origin)
        groups.setdefault(outcome.algorithm, []).append(runs[-1])
        curves += [names | point.model_dump() | untimed for point in outcome.curve]
    scores = {name: [row["score"] for row in rows] for name, rows in groups.items()}
    ranked = sorted(groups, key=lambda name: -fmean(scores[name]))
    algorithms = [
        algorithm_row(groups[name], fmean(scores[name]), mean_interval(scores[name])) for name in ranked
    ]
    improvements = []
    for better, worse in combinations(ranked, 2):
        chance, (low, high) = chance_of_improvement(scores[better], scores[worse])
        improvements.append({"algorithm": better, "over": worse, "chance": chance, "low": low, "high": high})
    return Comparison(folder, task.name, task.metric, algorithms, improvements, runs, curves, failures)


def algorithm_row(runs: Rows, score: float, interval: Any) -> dict[str, Any]:
    """One algorithm's score, and what a run of it costs."""
    (low, high), first = interval or (None, None), runs[0]
    row = {"algorithm": first["algorithm"], "seeds": len({run["seed"] for run in runs})}
    row |= {"score": score, "low": low, "high": high}
    row |= {
        key: None if first[key] is None else fmean(run[key] for run in runs) for key in ("steps", *_TIMES)
    }
    encodings = sorted({word for run in runs for word in run["encoding"].split()})
    return row | {"encoding": " ".join(encodings), "source": first["source"]}


def stored_summary(folder: Path) -> dict[str, Any]:
    """The task, the metric and the baselines of the comparison in a folder; or nothing, if it holds none."""
    if not (folder / SUMMARY).exists():
        return {}
    text = read_text(folder / SUMMARY, "summary", _MAX_BYTES)
    ran_ours = any(any(folder.glob(f"{name}-seed-*")) for name in ("ppo", "dqn", "dmc"))
    older = {"baselines": UNTUNED if ran_ours else TUNED}  # Before version 3, it was not written down.
    try:
        document = older | parse_document(text, FORMAT, VERSION, _MAX_BYTES)
    except InputError as error:
        raise InputError(f"Cannot read {folder / SUMMARY}: {error}") from None
    return {key: document.get(key) for key in ("task", "metric", "baselines")}


def failed_run(failure: dict[str, Any]) -> str:
    task = f" on {failure['task']}" if "task" in failure else ""
    return f"{failure['algorithm']}{task}, seed {failure['seed']}"
