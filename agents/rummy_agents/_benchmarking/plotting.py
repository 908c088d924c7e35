"""`plot`: the curves of any run folders, together."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rummy_agents._support.result_files import CURVE, EXPLOIT, RESULT, RUN
from rummy_env._support.checks import InputError, one_of, require, require_extra
from rummy_env._support.files import PathLike, read_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PANELS = 24

_SUFFIXES = (".png", ".svg", ".pdf")
_MAX_BYTES = 2**24
_FIGURES = ("steps", "seconds", "points_per_hand", "low", "high")
_RESULTS = {RUN: None, RESULT: "evaluation", EXPLOIT: "result"}  # Where each names the environment.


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
            shade = figures.colour(names.index(name))
            lines[name] = figures.draw_band(axes, rows, by, "points_per_hand", color=shade, marker=".")
        figures.steps_axis(axes)
        title = f"against {figures.label(opponent)}"
        axes.set(title=title, xlabel=by, ylabel="net points a hand, with 95% intervals")
    figures.legend(figure, [lines[name] for name in names], names)
    figures.keep_names_as_text(figure)
    if out is not None:
        figures.save_figure(figure, Path(out), follow_links=True)
    return figure


def _panels(runs: Sequence[PathLike]) -> dict[str, list[tuple[str, list[dict[str, Any]]]]]:
    """For each opponent and game, each run's name and its rows. `greedy` and `greedy-v0` share a panel."""
    folders = list(dict.fromkeys(folder for run in runs for folder in _run_folders(Path(run))))
    require(folders, "Name at least one run folder")
    short = len({folder.name for folder in folders} - {""}) == len(folders)
    games = {folder: _environment_of(folder) for folder in folders}
    is_mixed = len(set(games.values()) - {None}) > 1
    panels: dict[str, list[tuple[str, list[dict[str, Any]]]]] = {}
    for folder in folders:
        name, rows = re.sub(r"-seed-\d+$", "", folder.name if short else str(folder)), _read_curve(folder)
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
    require(found, f"{folder} is not a run folder: it has no {CURVE}")
    return found


def _read_curve(folder: Path) -> list[dict[str, Any]]:
    """A last line that a running job has not finished writing is left out."""
    text = read_text(folder / CURVE, "curve", _MAX_BYTES)
    reader = csv.DictReader(io.StringIO(text, newline=None), skipinitialspace=True)
    try:
        rows, columns = list(reader), reader.fieldnames or ()
        for column in ("opponent", *_FIGURES):
            require(column in columns, f"it has no column {column!r}")
        if rows and None in rows[-1].values() and not text.endswith("\n"):
            rows.pop()
        return [_figures(row, number) for number, row in enumerate(rows, 1) if any(row.values())]
    except (InputError, csv.Error) as error:
        raise InputError(f"Cannot read {folder / CURVE}: {error}") from None


def _environment_of(folder: Path) -> str | None:
    """The environment's version, unless the run has yet to write it down."""
    for name, part in _RESULTS.items():
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            document = json.loads(read_text(folder / name, "file", _MAX_BYTES))
            return str((document[part] if part else document)["environment"])
    return None


def _figures(row: dict[str, Any], number: int) -> dict[str, Any]:
    require(None not in row, f"row {number} has more cells than the heading")
    try:
        figures = {name: float(row[name]) for name in _FIGURES}
    except (TypeError, ValueError):
        raise InputError(f"row {number} lacks a number") from None
    require(all(map(math.isfinite, figures.values())), f"row {number} holds NaN or infinity")
    return figures | {"opponent": row["opponent"] or ""}
