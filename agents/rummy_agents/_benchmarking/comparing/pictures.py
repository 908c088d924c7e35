"""The picture of a comparison on one task, and of one over a suite."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from rummy_agents._benchmarking.comparing.summary import HERE, METRICS, Comparison
from rummy_agents._benchmarking.suites import ANCHORS
from rummy_agents._support.figures import colour, draw_band, label, legend, new_figure, steps_axis
from rummy_agents._support.text_tables import Rows

_MEAN_POINTS = 181  # Ten evenly spaced points fall on this grid.
_MOST_PAIRS = 15


def draw_task(comparison: Comparison, order: list[str]) -> Figure:
    figure, (by_steps, by_time, finals) = new_figure(3, width=3.8)
    by_time.sharey(by_steps)
    if comparison.lower_is_better:
        _use_log_scale(by_steps, comparison.curves)
    lines = []
    for place, row in enumerate(comparison.algorithms):
        shade = colour(order.index(row["algorithm"]))
        curves = _rows_of(row, comparison.curves)
        lines.append(_draw_curves(by_steps, curves, "steps", shade))
        if row["source"] == HERE:
            _draw_curves(by_time, curves, "cpu_seconds", shade)
        scores = [run["score"] for run in _rows_of(row, comparison.runs)]
        finals.plot(np.full(len(scores), place - 0.15), scores, ".", color=shade, alpha=0.5)
        finals.plot(place, row["score"], "o", color=shade)
        if row["low"] is not None:
            finals.plot([place, place], [row["low"], row["high"]], marker="_", color=shade)
    _label_curves(by_steps, "By steps", comparison.metric)
    sources = {row["source"] for row in comparison.algorithms}
    by_time.set(title="By time" + ", of the runs made here" * (sources != {HERE}), xlabel="CPU seconds")
    by_time.set(xlim=(0, None), visible=HERE in sources or not sources)
    if not by_time.get_visible():
        by_steps.set_subplotspec(by_steps.get_gridspec()[:2])
    finals.set(title="Final scores, with 95% intervals", xticks=[], xlim=(-0.7, len(lines) - 0.3))
    finals.set(ylabel=METRICS[comparison.metric][0] if comparison.metric == "exploiter_points" else "")
    return _finished(figure, comparison, lines)


def draw_suite(comparison: Comparison, order: list[str]) -> Figure:
    """In self-play, each task's curves come first, and take the place of the performance profiles."""
    shades = {name: colour(place) for place, name in enumerate(order)}
    if comparison.lower_is_better:
        tasks = {row["task"] for row in comparison.tasks}
        figure, (*panels, means, chances) = new_figure(len(tasks) + 2, width=4.4)
        scale = f"normalised exploitability ({ANCHORS[0]} 1)"
        lines = _draw_each_task(panels, comparison, shades)
    else:
        figure, (means, profiles, chances) = new_figure(3, width=4.4)
        scale = f"normalised score ({ANCHORS[0]} 0, {ANCHORS[1]} 1)"
        lines = _draw_profiles(profiles, comparison, shades, scale)
    _draw_intervals(means, comparison.algorithms, "score", shades)
    _draw_intervals(chances, comparison.improvements[:_MOST_PAIRS], "chance", shades)
    means.set(title="Interquartile mean", xlabel=scale)
    cut = f", first {_MOST_PAIRS} pairs" if len(comparison.improvements) > _MOST_PAIRS else ""
    chances.set(title="Probability of improvement", xlabel=f"on a random task{cut}", xlim=(-0.03, 1.03))
    chances.axvline(0.5, color="0.6", linewidth=1)
    return _finished(figure, comparison, lines, ", with 95% intervals")


def _draw_each_task(panels: list[Any], comparison: Comparison, shades: dict[str, Any]) -> list[Any]:
    """Gives a line of each algorithm, for the legend."""
    lines, metrics = [], {row["task"]: row["metric"] for row in comparison.tasks}
    for axes, (task, metric) in zip(panels, metrics.items(), strict=True):
        curves = [point for point in comparison.curves if point["task"] == task]
        _use_log_scale(axes, curves)
        lines = [
            _draw_curves(axes, _rows_of(row, curves), "steps", shades[row["algorithm"]])
            for row in comparison.algorithms
        ]
        _label_curves(axes, task, metric)
    return lines


def _draw_profiles(axes: Any, comparison: Comparison, shades: dict[str, Any], scale: str) -> list[Any]:
    lines = []
    for row in comparison.algorithms:
        points, shade = _rows_of(row, comparison.profiles), shades[row["algorithm"]]
        lines.append(draw_band(axes, points, "above", "share", color=shade, linewidth=2))
    axes.set(title="Performance profiles", xlabel=scale, ylabel="share of runs above", ylim=(-0.02, 1.02))
    return lines


def _label_curves(axes: Any, title: str, metric: str) -> None:
    steps_axis(axes)
    axes.set(title=title, ylabel=METRICS[metric][0].replace("the exploiter", "the untrained exploiter"))


def _use_log_scale(axes: Any, points: Rows) -> None:
    """Exploitability falls by orders of magnitude. But a score of 0 or less keeps the scale linear."""
    if min((point["score"] for point in points), default=0) > 0:
        axes.set_yscale("log")
        axes.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}", minor_formatter="")


def _rows_of(algorithm: dict[str, Any], rows: Rows) -> Rows:
    return [row for row in rows if row["algorithm"] == algorithm["algorithm"]]


def _finished(figure: Figure, comparison: Comparison, lines: list[Any], more: str = "") -> Figure:
    figure.suptitle(comparison.task + more + ": lower is better" * comparison.lower_is_better)
    legend(figure, lines, [f"{row['algorithm']} ({row['encoding']})" for row in comparison.algorithms])
    return figure


def _draw_intervals(axes: Any, rows: Rows, key: str, shades: dict[str, Any]) -> None:
    for place, row in enumerate(rows):
        shade = shades[row["algorithm"]]
        axes.plot(row[key], place, "o", color=shade)
        if row["low"] is not None:
            axes.plot([row["low"], row["high"]], [place, place], marker="|", color=shade)
    names = [" beats ".join(label(row[k])[-20:] for k in ("algorithm", "over") if k in row) for row in rows]
    axes.set(yticks=range(len(rows)), yticklabels=names, ylim=(len(rows) - 0.4, -0.6))


def _draw_curves(axes: Any, points: Rows, by: str, shade: Any) -> Any:
    """Each seed, and their mean over the stretch that all of them cover."""
    by_seed: dict[int, list[tuple[float, float]]] = {}
    for point in points:
        by_seed.setdefault(point["seed"], []).append((point[by], point["score"]))
    runs = [np.array(run) for run in by_seed.values()]
    axes.add_collection(LineCollection(runs, colors=[shade], alpha=0.3, linewidths=0.8))
    axes.plot(*np.reshape([run for run in runs if len(run) == 1], (-1, 2)).T, ".", color=shade, alpha=0.3)
    start, end = max(run[0, 0] for run in runs), min(run[-1, 0] for run in runs)
    shared = np.unique(np.linspace(start, end, _MEAN_POINTS if start <= end else 0))
    scale = axes.yaxis.get_transform()  # Between its points, a seed counts where its thin line is drawn.
    drawn = [np.interp(shared, run[:, 0], scale.transform(run[:, 1])) for run in runs]
    mean = np.mean([scale.inverted().transform(heights) for heights in drawn], axis=0)
    return axes.plot(shared, mean, color=shade, linewidth=2, marker="o" if len(shared) == 1 else None)[0]
