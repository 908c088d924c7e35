"""Tables of text, for a terminal and for Markdown."""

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


def escaped(text: str) -> str:
    """Text that stays text: no markup, link, tag or new cell."""
    return re.sub(r"[\\`*_\[\]<>|&~$#@!:]|(?<=www)\.", r"\\\g<0>", " ".join(text.split()))
