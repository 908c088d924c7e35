"""A comparison's files: tidy CSV, JSON, LaTeX, a picture and a page."""

from rummy_agents._benchmarking.comparing.aggregating import JUDGED, RATES
from rummy_agents._benchmarking.comparing.pictures import draw_suite, draw_task
from rummy_agents._benchmarking.comparing.summary import (
    REFERENCE,
    SUITE_METRICS,
    Comparison,
    failed_run,
    tables_of,
)
from rummy_agents._benchmarking.suites import ANCHORS
from rummy_agents._support.csv import csv_text
from rummy_agents._support.figures import save_figure
from rummy_agents._support.latex import latex
from rummy_agents._support.text_tables import markdown
from rummy_env._support.files import write_atomically

_COST = ("steps", "seconds", "cpu_seconds")
_PICTURE = "report.png"
_CURVES = f"""![Learning curves and final scores]({_PICTURE})

A thin line is one seed, and a thick line is their mean. Time leaves out evaluation.

## Final scores

"""
_IQM = """The interquartile mean (IQM) is that of the middle half of all runs, from the seeds that finished on
every task. Steps and seconds are for one run."""
_AGAINST_BOTS = "The last player of each run, on the task's evaluation deals. Intervals are over seeds."
_OPENINGS = {
    "points_per_hand": _CURVES + _AGAINST_BOTS,
    "match_win_rate": _CURVES + _AGAINST_BOTS,
    "exploitability": f"""{_CURVES}**Lower is better.** A score is exact: what a best response wins from the
run's last player, in points a hand. Intervals are over seeds.""",
    "exploiter_points": f"""{_CURVES}**Lower is better.** A score is what the task's exploiter wins from the
run's last player, after training against it. That is a lower bound on exploitability. The curves show what
the exploiter wins before any training. Intervals are over seeds.""",
    "normalised_iqm": f"""![Interquartile means, performance profiles and probabilities of improvement]\
({_PICTURE})

## Over all tasks

On each task, `{ANCHORS[0]}` scores 0 and `{ANCHORS[1]}` 1. {_IQM}""",
    "normalised_exploitability_iqm": f"""![Each task's curves, and the results over all tasks]({_PICTURE})

## Over all tasks

**Lower is better.** On each task, an equilibrium scores 0 and `{ANCHORS[0]}` 1. {_IQM}""",
}


def write_report(comparison: Comparison, order: list[str]) -> None:
    """An algorithm's place in `order` gives its colour, so that all of a suite's pictures agree."""
    folder, is_suite = comparison.path, comparison.metric in SUITE_METRICS
    comparison.save()
    for name, columns in _columns(comparison).items():
        write_atomically(folder / f"{name}.csv", csv_text(columns, getattr(comparison, name)))
    tables = tables_of(comparison)
    for name in ("algorithms", "improvements", "tasks" if is_suite else "against"):
        if name in tables:
            write_atomically(folder / f"{name}.tex", latex(tables[name]))
        else:  # An earlier report may have had it.
            (folder / f"{name}.tex").unlink(missing_ok=True)
    save_figure((draw_suite if is_suite else draw_task)(comparison, order), folder / _PICTURE)
    write_atomically(folder / "report.md", _page(comparison))


def _columns(comparison: Comparison) -> dict[str, tuple[str, ...]]:
    """Those of each CSV file."""
    judged, origin = JUDGED if comparison.lower_is_better else (), ("encoding", "source")
    columns = {
        "algorithms": ("algorithm", "seeds", "score", "low", "high", *_COST, *judged, *origin),
        "improvements": ("algorithm", "over", "chance", "low", "high"),
        "runs": ("algorithm", "seed", *_COST, "score", *(judged or RATES), *origin),
        "curves": ("algorithm", "seed", *_COST, "score"),
    }
    if comparison.metric == "exploiter_points":
        columns["against"] = ("algorithm", "opponent", "points_per_hand", "low", "high")
    if comparison.metric not in SUITE_METRICS:
        return columns
    return columns | {
        "runs": ("task", *columns["runs"], "normalised"),
        "curves": ("task", *columns["curves"], "normalised"),
        "tasks": ("task", *columns["algorithms"], "normalised", "metric"),
        "profiles": ("algorithm", "above", "share", "low", "high"),
    }


def _page(comparison: Comparison) -> str:
    tables = {name: markdown(table) for name, table in tables_of(comparison).items()}
    parts = [f"# {comparison.task}", _OPENINGS[comparison.metric], tables["algorithms"]]
    if any("ranked" in row["encoding"] for row in comparison.algorithms):
        parts.append("A `ranked` step may stand for several moves, and costs one step of the budget.")
    if any("moves" in row.get("judged", "") for row in comparison.algorithms):
        parts.append("A player that gives no probabilities is judged by the moves that it makes.")
    if any(run["source"] == REFERENCE for run in comparison.runs):
        parts.append("The `reference` runs ship with rummy-env. Times are given only for runs made here.")
    if "improvements" in tables:
        parts += ["## Probability of improvement", tables["improvements"]]
    if "against" in tables:
        parts += ["## Against the shipped agents", "Here higher is better.", tables["against"]]
    if "tasks" in tables:
        parts += ["## Task by task", tables["tasks"]]
        names = dict.fromkeys(row["task"] for row in comparison.tasks)
        parts += [f"[![{name}]({name}/{_PICTURE})]({name}/report.md)" for name in names]
    if comparison.failures:
        failures = [["run", "cause"], *([failed_run(row), row["cause"]] for row in comparison.failures)]
        parts += ["## Failed runs", "The figures above leave these out.", markdown(failures)]
    return "\n\n".join(parts) + "\n"
