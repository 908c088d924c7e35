"""`plot`: the curves of any run folders, together."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rummy_agents._benchmarking.curves import environment_of, read_curve
from rummy_agents._support.result_files import CURVE
from rummy_env._support.checks import one_of, require, require_extra
from rummy_env._support.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PANELS = 24

_SUFFIXES = (".png", ".svg", ".pdf")


def plot(runs: PathLike | Sequence[PathLike], out: PathLike | None = None, by: str = "steps") -> "Figure":
    """Draw net points a hand by `steps` or `seconds`, with a panel for each opponent, and save it to `out`.

    A run is a folder of `train` or `exploit`, or any folder of such folders, as a comparison is. Runs
    whose names differ only in a final `-seed-N` share a colour.
    """
    by = one_of("axis", by, ("steps", "seconds"))
    if out is not None:
        one_of("picture format", Path(out).suffix.lower(), _SUFFIXES)
    panels = _panels([runs] if isinstance(runs, str | os.PathLike) else runs)
    require_extra("train", "Plotting", "matplotlib")
    from rummy_agents._support import figures

    figure, all_axes = figures.new_figure(len(panels), width=7 if len(panels) == 1 else 5)
    names = list(dict.fromkeys(name for curves in panels.values() for name, _ in curves))
    lines = {}
    for axes, (opponent, curves) in zip(all_axes, panels.items(), strict=True):
        for name, rows in curves:
            x, y, low, high = ([row[key] for row in rows] for key in (by, "points_per_hand", "low", "high"))
            shade = figures.colour(names.index(name))
            (lines[name],) = axes.plot(x, y, marker="o", markersize=3, color=shade)
            axes.fill_between(x, low, high, color=shade, alpha=0.12, linewidth=0)
        figures.steps_axis(axes)
        title = f"against {figures.label(opponent)}"
        axes.set(title=title, xlabel=by, ylabel="net points a hand, with 95% intervals")
    figures.legend(figure, [lines[name] for name in names], names)
    figures.keep_names_as_text(figure)
    if out is not None:
        figures.save_figure(figure, Path(out))
    return figure


def _panels(runs: Sequence[PathLike]) -> dict[str, list[tuple[str, list[dict[str, Any]]]]]:
    """For each opponent and game, each run's name and its rows. `greedy` and `greedy-v0` share a panel."""
    folders = list(dict.fromkeys(folder for run in runs for folder in _run_folders(Path(run))))
    require(folders, "Name at least one run folder")
    short = len({folder.name for folder in folders} - {""}) == len(folders)
    games = {folder: environment_of(folder) for folder in folders}
    is_mixed = len(set(games.values()) - {None}) > 1
    panels: dict[str, list[tuple[str, list[dict[str, Any]]]]] = {}
    for folder in folders:
        name, rows = re.sub(r"-seed-\d+$", "", folder.name if short else str(folder)), read_curve(folder)
        for opponent in dict.fromkeys(row["opponent"] for row in rows):
            game = f" in {games[folder]}" if is_mixed and games[folder] else ""
            curves = panels.setdefault(re.sub(r"-v\d+$", "", opponent) + game, [])
            require(
                len(panels) <= MAX_PANELS, f"These runs have more than the limit of {MAX_PANELS} opponents"
            )
            curves.append((name, [row for row in rows if row["opponent"] == opponent]))
    require(panels, "None of these runs has been evaluated yet")
    return panels


def _run_folders(folder: Path) -> list[Path]:
    require(folder.is_dir(), f"There is no folder {folder}")
    found = (
        [folder] if (folder / CURVE).exists() else sorted(path.parent for path in folder.glob(f"*/{CURVE}"))
    )
    require(found, f"{folder} is no run folder: it has no {CURVE}")
    return found
