"""Tables of text, for a terminal, for Markdown and for a notebook."""

import html
import re
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

from rummy_env._support.checks import printable

Rows = list[dict[str, Any]]  # Tidy rows, which `pandas.DataFrame` takes as they are.
TextTable = list[list[str]]  # The heading first.


def aligned(table: TextTable) -> str:
    """Figures line up on the right, and words on the left. No name can send a terminal a command."""
    columns = []
    for cells in zip(*table, strict=True):
        column, is_right = [*map(printable, cells)], has_figures(cells)
        width = max(map(cell_len, column))
        gaps = {cell: " " * (width - cell_len(cell)) for cell in column}
        columns.append([gaps[cell] + cell if is_right else cell + gaps[cell] for cell in column])
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


def has_figures(column: Sequence[str]) -> bool:
    return any(re.match(r"[-+]?\d", cell) for cell in column[1:])


def markdown(table: TextTable) -> str:
    heading, *rows = (f"| {' | '.join(map(escaped, row))} |" for row in table)
    return "\n".join([heading, "|" + "---|" * len(table[0]), *rows])


def html_table(table: TextTable, caption: str = "") -> str:
    def row(tag: str, cells: list[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(printable(cell))}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row("td", cells) for cells in table[1:])
    return (  # The classes keep MathJax from reading a name with dollar signs as a formula.
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{html.escape(printable(caption))}</caption>'
        f"<thead>{row('th', table[0])}</thead><tbody>{body}</tbody></table>"
    )


def escaped(text: str) -> str:
    """Text that stays text: no markup, link, tag or new cell."""
    return re.sub(r"[\\`*_\[\]<>|&~$#@!:]|(?<=www)\.", r"\\\g<0>", printable(" ".join(text.split())))
