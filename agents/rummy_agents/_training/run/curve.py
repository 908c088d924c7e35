"""The picture of a learning curve."""

from pathlib import Path
from typing import Any

from rummy_agents._support.figures import draw_band, label, new_figure, save_figure, steps_axis


def draw_curve(path: Path, evaluations: list[dict[str, Any]], imitation_steps: int) -> None:
    figure, (axes,) = new_figure(1, width=8)
    for opponent in dict.fromkeys(row["opponent"] for row in evaluations):
        rows = [row for row in evaluations if row["opponent"] == opponent]
        draw_band(axes, rows, "steps", "points_per_hand", marker=".", label=f"against {label(opponent)}")
    if imitation_steps:
        axes.axvspan(0, imitation_steps, color="0.92", zorder=0, label="imitation")
    axes.axhline(0, color="0.4", linewidth=0.8)
    axes.set(ylabel="net points a hand, with 95% intervals")
    steps_axis(axes)
    if evaluations or imitation_steps:
        axes.legend(frameon=False)
    save_figure(figure, path)
