"""The picture of a learning curve."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from rummy_agents._support.figures import save_figure


def draw_curve(path: Path, evaluations: list[dict[str, Any]], imitation_steps: int) -> None:
    figure = Figure(figsize=(7.5, 4.2), dpi=120, layout="constrained")
    axes = figure.subplots()
    for opponent in dict.fromkeys(row["opponent"] for row in evaluations):
        rows = [row for row in evaluations if row["opponent"] == opponent]
        steps, points, low, high = (
            [row[key] for row in rows] for key in ("steps", "points_per_hand", "low", "high")
        )
        (line,) = axes.plot(steps, points, marker="o", markersize=3, label=f"against {opponent}")
        axes.fill_between(steps, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    if imitation_steps:
        axes.axvspan(0, imitation_steps, color="0.92", zorder=0, label="imitation")
    axes.axhline(0, color="0.4", linewidth=0.8)
    axes.set(xlabel="steps", ylabel="net points a hand, with 95% intervals", xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    if evaluations or imitation_steps:
        axes.legend(frameon=False)
    save_figure(figure, path)
