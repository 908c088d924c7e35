"""Tables of text, for a terminal, for Markdown, for LaTeX and for a notebook."""

import html
import re
from collections.abc import Sequence

TextTable = list[list[str]]  # The heading first.

_LATEX = (
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*`'"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)


def aligned(table: TextTable) -> str:
    """Figures line up on the right, and words on the left. No name can send a terminal a command."""
    columns = []
    for cells in zip(*table, strict=True):
        column = ["".join(letter if letter.isprintable() else "?" for letter in cell) for cell in cells]
        pad = str.rjust if _has_figures(column) else str.ljust
        columns.append([pad(cell, max(map(len, column))) for cell in column])
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


def _has_figures(column: Sequence[str]) -> bool:
    return any(re.match(r"[-+]?\d", cell) for cell in column[1:])


def latex(table: TextTable) -> str:
    """A `tabular` to `\\input`, which needs no package. Text stays text."""
    heading, *rows = (" & ".join(map(_latex_cell, row)) + r" \\" for row in table)
    columns = "".join("r" if _has_figures(column) else "l" for column in zip(*table, strict=True))
    lines = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        heading,
        r"\hline",
        *rows,
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _latex_cell(text: str) -> str:
    """A figure gets a true minus sign, and two hyphens do not become a dash."""
    text = " ".join(text.split()).translate(str.maketrans(_LATEX))
    return re.sub(r"(?<![^ ])-(?=\d)", "$-$", re.sub("-(?=-)", "-{}", text))


def markdown(table: TextTable) -> str:
    heading, *rows = (f"| {' | '.join(map(escaped, row))} |" for row in table)
    return "\n".join([heading, "|" + "---|" * len(table[0]), *rows])


def html_table(table: TextTable, caption: str = "") -> str:
    def row(tag: str, cells: list[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row("td", cells) for cells in table[1:])
    return (  # The classes keep MathJax from reading a name with dollar signs as a formula.
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{html.escape(caption)}</caption>'
        f"<thead>{row('th', table[0])}</thead><tbody>{body}</tbody></table>"
    )


def escaped(text: str) -> str:
    """Text that stays text: no markup, link, tag or new cell."""
    return re.sub(r"[\\`*_\[\]<>|&~$#@!:]|(?<=www)\.", r"\\\g<0>", " ".join(text.split()))
