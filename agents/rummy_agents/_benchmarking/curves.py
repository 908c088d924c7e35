"""`evaluations.csv`: the learning curve that every kind of run folder holds."""

import csv
import io
import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummy_agents._evaluation.duel import Evaluation, curve_figures
from rummy_agents._support.csv import csv_text
from rummy_agents._support.result_files import CURVE, EXPLOIT, RESULT, RUN
from rummy_env._support.checks import InputError, require
from rummy_env._support.files import read_text, write_atomically

MAX_BYTES = 2**24

_FIGURES = ("steps", "seconds", "points_per_hand", "low", "high")
_RESULTS = {
    RUN: None,
    RESULT: "evaluation",
    EXPLOIT: "result",
}  # The part of each that names the environment.


class CurveLog:
    def __init__(self, folder: Path) -> None:
        self._path = folder / CURVE
        self._rows: list[dict[str, Any]] = []

    def add(self, spent: dict[str, Any], result: Evaluation) -> None:
        self._rows.append(spent | {"opponent": result.opponent["name"]} | curve_figures(result))
        write_atomically(self._path, csv_text(list(self._rows[0]), self._rows))


def read_curve(folder: Path) -> list[dict[str, Any]]:
    """A last line that a running job has not finished writing is left out."""
    text = read_text(folder / CURVE, "curve", MAX_BYTES)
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


def environment_of(folder: Path) -> str | None:
    """The environment's version, unless the run has yet to write it down."""
    for name, part in _RESULTS.items():
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            document = json.loads(read_text(folder / name, "file", MAX_BYTES))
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
