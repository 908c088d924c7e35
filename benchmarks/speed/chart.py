"""The picture of `docs/performance.md`: decisions a second by path, and by the size of the batch."""

from pathlib import Path
from statistics import median

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from benchmarks.speed.report import TIMES, Results, rates, ratios, rounded
from benchmarks.speed.rows import SIZES, SUBJECTS

OURS, OURS_LIGHT, PEER, LIMIT = "#1f63a8", "#74add8", "#d9822b", "#8a8a8a"

PATHS = {
    "small limit": LIMIT,
    **dict.fromkeys(("threads", "small", "gin", "cards", "ranked", "gymnasium", "sb3", "pettingzoo"), OURS),
    **dict.fromkeys(("openspiel", "rlcard", "pettingzoo gin"), PEER),
}
LINES = {"limit": ("Limit: only clearing", LIMIT), "out": ("With out=", OURS_LIGHT), "": ("New arrays", OURS)}


def draw_chart(results: Results, path: Path) -> None:
    medians = {name: median(rates(results, name)) for name in results["turns"]}
    figure = Figure((11, 4), dpi=100, layout="constrained")
    by_path, by_size = figure.subplots(1, 2, width_ratios=(3, 2))
    _draw_paths(by_path, medians, results)
    _draw_sizes(by_size, medians)
    for axes in (by_path, by_size):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Software": None})


def _draw_paths(axes: Axes, medians: dict[str, float], results: Results) -> None:
    """Dots, since a bar's length means nothing on a log scale."""
    names = sorted(PATHS, key=medians.__getitem__)
    for place, name in enumerate(names):
        axes.plot(medians[name], place, "o", color=PATHS[name], markersize=9)
        label = f"{rounded(median(ratios(results, name, 'openspiel')))} {TIMES}"
        axes.annotate(label, (medians[name], place), (9, 0), textcoords="offset points", va="center")
    axes.set_yticks(range(len(names)), [SUBJECTS[name].label.replace("`", "") for name in names])
    axes.set(xscale="log", xlim=(medians[names[0]] / 2, medians[names[-1]] * 6))
    axes.set(title="Against OpenSpiel (the peers, in orange, play Gin)", xlabel="Decisions a second")
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.grid(axis="x", alpha=0.3)


def _draw_sizes(axes: Axes, medians: dict[str, float]) -> None:
    for kind, (label, colour) in LINES.items():
        times = [1e9 / medians[f"{size} {kind}".strip()] for size in ("small", "medium", "large")]
        axes.plot(SIZES, times, "o-", color=colour, label=label)
    axes.set(xscale="log", title="Batch on one thread", xlabel="Tables", ylabel="Nanoseconds a decision")
    axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
    axes.set_ylim(0, 1.3 * axes.get_ylim()[1])
    axes.minorticks_off()
    axes.grid(axis="y", alpha=0.3)
    axes.legend(frameon=False, loc="upper left", reverse=True)
