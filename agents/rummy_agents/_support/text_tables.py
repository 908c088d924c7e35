"""Tables of text, for a terminal, for Markdown and for a notebook."""

import html
import re

TextTable = list[list[str]]  # The heading first.


def aligned(table: TextTable) -> str:
    """Figures line up on the right, and words on the left."""
    columns = []
    for column in zip(*table, strict=True):
        pad = str.rjust if any(re.match(r"[-+]?\d", cell) for cell in column[1:]) else str.ljust
        columns.append([pad(cell, max(map(len, column))) for cell in column])
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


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
