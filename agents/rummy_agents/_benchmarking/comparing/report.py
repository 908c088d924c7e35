"""A comparison's files: tidy CSV, JSON, LaTeX, a picture and a page."""

from rummy_agents._benchmarking.comparing.pictures import draw_suite, draw_task
from rummy_agents._benchmarking.comparing.summary import (
    REFERENCE,
    SUITE_METRIC,
    Comparison,
    failed_run,
    tables_of,
)
from rummy_agents._benchmarking.suites import ANCHORS
from rummy_agents._support.csv import csv_text
from rummy_agents._support.figures import save_figure
from rummy_agents._support.text_tables import escaped, latex, markdown
from rummy_env._support.files import write_atomically

_COST = ("steps", "seconds", "cpu_seconds")
_RATES = ("points_per_hand", "win_rate", "blocked_rate")
_COLUMNS = {
    "algorithms": ("algorithm", "seeds", "score", "low", "high", *_COST, "encoding", "source"),
    "improvements": ("algorithm", "over", "chance", "low", "high"),
    "runs": ("algorithm", "seed", *_COST, "score", *_RATES, "encoding", "source"),
    "curves": ("algorithm", "seed", *_COST, "score"),
}
_SUITE_COLUMNS = _COLUMNS | {
    "runs": ("task", *_COLUMNS["runs"], "normalised"),
    "curves": ("task", *_COLUMNS["curves"], "normalised"),
    "tasks": ("task", *_COLUMNS["algorithms"], "normalised", "metric"),
    "profiles": ("algorithm", "above", "share", "low", "high"),
}
_PICTURE = "report.png"


def write_report(comparison: Comparison, order: list[str]) -> None:
    """An algorithm's place in `order` gives its colour, so that all of a suite's pictures agree."""
    folder, is_suite = comparison.path, comparison.metric == SUITE_METRIC
    comparison.save()
    for name, columns in (_SUITE_COLUMNS if is_suite else _COLUMNS).items():
        write_atomically(folder / f"{name}.csv", csv_text(columns, getattr(comparison, name)))
    for name, table in tables_of(comparison).items():
        write_atomically(folder / f"{name}.tex", latex(table))
    save_figure((draw_suite if is_suite else draw_task)(comparison, order), folder / _PICTURE)
    write_atomically(folder / "report.md", _page(comparison))


def _page(comparison: Comparison) -> str:
    tables = {name: markdown(table) for name, table in tables_of(comparison).items()}
    opening = _suite_opening() if comparison.metric == SUITE_METRIC else _task_opening()
    parts = [f"# {comparison.task}", *opening, tables["algorithms"]]
    if any("ranked" in row["encoding"] for row in comparison.algorithms):
        parts.append("A `ranked` step may stand for several moves, and costs one step of the budget.")
    if any(run["source"] == REFERENCE for run in comparison.runs):
        parts.append("The `reference` runs ship with rummy-env. Times are given only for runs made here.")
    if "improvements" in tables:
        parts += ["## Probability of improvement", tables["improvements"]]
    if "tasks" in tables:
        parts += ["## Task by task", tables["tasks"]]
        names = dict.fromkeys(row["task"] for row in comparison.tasks)
        parts += [f"[![{name}]({name}/{_PICTURE})]({name}/report.md)" for name in names]
    if comparison.failures:
        lines = [escaped(f"{failed_run(row)}: {row['cause']}") for row in comparison.failures]
        parts += ["## Failed runs", "The figures above leave these out.", "\n".join(f"- {x}" for x in lines)]
    return "\n\n".join(parts) + "\n"


def _task_opening() -> list[str]:
    return [
        f"![Learning curves and final scores]({_PICTURE})",
        "A thin line is one seed, and a thick line is their mean. Time leaves out evaluation.",
        "## Final scores",
        "The last player of each run, on the task's evaluation deals. Intervals are over seeds.",
    ]


def _suite_opening() -> list[str]:
    return [
        f"![Interquartile means, performance profiles and probabilities of improvement]({_PICTURE})",
        "## Over all tasks",
        f"On each task, `{ANCHORS[0]}` scores 0 and `{ANCHORS[1]}` 1. The interquartile mean (IQM) is "
        "that of the middle half of all runs, from the seeds that finished on every task. Intervals are "
        "stratified bootstraps, which are too narrow with few seeds. Steps and seconds are for one run.",
    ]
