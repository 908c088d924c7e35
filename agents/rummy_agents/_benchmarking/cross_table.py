"""The picture of a tournament."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rummy_agents._support.figures import colour, label, save_figure
from rummy_agents._support.text_tables import Rows

_MOST_WITH_FIGURES = 14  # With more agents, a cell has only its colour.


def draw_tournament(ratings: Rows, pairs: Rows, anchor: str, path: Path) -> None:
    names = [row["agent"] for row in ratings]
    labels, side = [label(name) for name in names], max(3.5, min(0.7 * len(names), 9.8), 0.26 * len(names))
    margin = 0.08 * max(map(len, labels))
    figure = Figure(figsize=(side + margin + 4, 0.75 * side + margin / 2 + 1), dpi=100, layout="constrained")
    cross, rated = figure.subplots(1, 2, sharey=True, width_ratios=(side, 3.5))
    _draw_cells(cross, names, pairs)
    angle = 30 if len(names) <= _MOST_WITH_FIGURES else 60
    cross.set_xticks(range(len(names)), labels, rotation=angle, ha="right", rotation_mode="anchor")
    cross.set_yticks(range(len(names)), labels)
    cross.set_title("Net points a hand, row against column")
    values, highs = (np.array([row[key] for row in ratings]) for key in ("rating", "high"))
    rated.errorbar(values, range(len(names)), xerr=highs - values, fmt="o", capsize=4, color=colour(0))
    rated.set(title="Ratings, with 95% intervals", xlabel=f"Elo, with {label(anchor)} at 0")
    rated.locator_params("x", nbins=5)
    rated.grid(color="0.92")
    rated.spines[["top", "right"]].set_visible(False)
    save_figure(figure, path)


def _draw_cells(axes: Any, names: list[str], pairs: Rows) -> None:
    points, has_figures = np.full((len(names), len(names)), np.nan), len(names) <= _MOST_WITH_FIGURES
    reach = max(
        1, 2 * np.median([abs(row["points_per_hand"]) for row in pairs])
    )  # So that one large margin leaves the others their colour.
    for row in pairs:
        y, x, value = names.index(row["agent"]), names.index(row["opponent"]), row["points_per_hand"]
        points[y, x] = value
        text = f"{value:+.1f}\n\N{PLUS-MINUS SIGN}{(row['high'] - row['low']) / 2:.1f}"
        if has_figures:
            axes.text(x, y, text, ha="center", va="center", size=9)
    darkest = 1.8 * reach if has_figures else reach  # Figures need pale cells.
    cells = points.clip(-reach, reach)
    image = axes.imshow(cells, cmap="RdBu", vmin=-darkest, vmax=darkest, aspect="auto")
    if not has_figures:
        axes.figure.colorbar(image, ax=axes, extend="both", fraction=0.03, pad=0.01, aspect=50)
    axes.spines[:].set_visible(False)
