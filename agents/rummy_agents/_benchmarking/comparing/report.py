"""A comparison's files: tidy CSV, JSON, a picture and a page."""

from typing import Any

import numpy as np

from rummy_agents._benchmarking.comparing.summary import METRICS, Comparison, tables_of
from rummy_agents._support.csv import csv_text
from rummy_agents._support.figures import colour, legend, new_figure, save_figure, steps_axis
from rummy_agents._support.text_tables import escaped, markdown
from rummy_env._support.files import write_atomically

_COST = ("steps", "seconds", "cpu_seconds")
_COLUMNS = {
    "algorithms": ("algorithm", "seeds", "score", "low", "high", *_COST, "encoding"),
    "improvements": ("algorithm", "over", "chance", "low", "high"),
    "runs": ("algorithm", "seed", *_COST, "score", "points_per_hand", "win_rate", "blocked_rate", "encoding"),
    "curves": ("algorithm", "seed", *_COST, "score"),
}
_PICTURE = "report.png"


def write_report(comparison: Comparison) -> None:
    comparison.save()
    for name, columns in _COLUMNS.items():
        write_atomically(comparison.path / f"{name}.csv", csv_text(columns, getattr(comparison, name)))
    _draw(comparison)
    write_atomically(comparison.path / "report.md", _page(comparison))


def _page(comparison: Comparison) -> str:
    scores, chances = tables_of(comparison)
    parts = [
        f"# {comparison.task}",
        f"![Learning curves and final scores]({_PICTURE})",
        "A thin line is one seed, and a thick line is their mean. Time leaves out evaluation.",
        "## Final scores",
        "The last player of each run, on the task's evaluation deals. Intervals are over seeds.",
        markdown(scores),
    ]
    if any("ranked" in row["encoding"] for row in comparison.algorithms):
        parts.append("A `ranked` step may stand for several moves, and costs one step of the budget.")
    if comparison.improvements:
        parts += ["## Probability of improvement", markdown(chances)]
    if comparison.failures:
        lines = [escaped("{algorithm}, seed {seed}: {cause}".format(**row)) for row in comparison.failures]
        parts += ["## Failed runs", "The figures above leave these out.", "\n".join(f"- {x}" for x in lines)]
    return "\n\n".join(parts) + "\n"


def _draw(comparison: Comparison) -> None:
    figure, (by_steps, by_time, finals) = new_figure(3, width=3.8)
    names, lines = [row["algorithm"] for row in comparison.algorithms], []
    for place, row in enumerate(comparison.algorithms):
        curves = [point for point in comparison.curves if point["algorithm"] == row["algorithm"]]
        lines.append(_draw_curves(by_steps, curves, "steps", colour(place)))
        _draw_curves(by_time, curves, "cpu_seconds", colour(place))
        scores = [run["score"] for run in comparison.runs if run["algorithm"] == row["algorithm"]]
        finals.plot(np.full(len(scores), place - 0.15), scores, ".", color=colour(place), alpha=0.5)
        finals.plot(place, row["score"], "o", color=colour(place))
        if row["low"] is not None:
            finals.plot([place, place], [row["low"], row["high"]], marker="_", color=colour(place))
    by_time.sharey(by_steps)
    steps_axis(by_steps)
    by_steps.set(title="By steps", ylabel=METRICS[comparison.metric][0])
    by_time.set(title="By time", xlabel="CPU seconds", xlim=(0, None))
    finals.set(title="Final scores, with 95% intervals", xticks=[], xlim=(-0.7, len(names) - 0.3))
    figure.suptitle(comparison.task)
    legend(figure, lines, names)
    save_figure(figure, comparison.path / _PICTURE)


def _draw_curves(axes: Any, points: list[dict[str, Any]], by: str, shade: Any) -> Any:
    """Each seed, and their mean over the stretch that all of them cover."""
    seeds = dict.fromkeys(point["seed"] for point in points)
    runs = [np.array([(p[by], p["score"]) for p in points if p["seed"] == seed]).T for seed in seeds]
    for run in runs:
        axes.plot(*run, color=shade, alpha=0.3, linewidth=0.8, marker="." if run.shape[1] == 1 else None)
    start, end = max(x[0] for x, _ in runs), min(x[-1] for x, _ in runs)
    shared = np.unique(np.concatenate([x[(x >= start) & (x <= end)] for x, _ in runs]))
    mean = np.mean([np.interp(shared, *run) for run in runs], axis=0)
    return axes.plot(shared, mean, color=shade, linewidth=2, marker="o" if len(shared) == 1 else None)[0]
