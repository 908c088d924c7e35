"""CSV in which names stay text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rummy_env._support.checks import printable


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], header: bool = True) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    if header:
        writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return out.getvalue()


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe in front."""
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, str):
        value = printable(" ".join(value.splitlines()).expandtabs(1))
        return f"'{value}" if value.lstrip()[:1] in ("=", "+", "-", "@") else value
    return value
