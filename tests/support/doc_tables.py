"""Tables in the docs, for tests that hold them against the code."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def table(heading, page="environments.md"):
    """The first table under a heading, as rows of cells without its own heading and without backticks."""
    text = (DOCS / page).read_text(encoding="utf-8").split(f"# {heading}\n")[1]
    lines = re.search(r"(^\|.*\n)+", text, re.MULTILINE)[0].replace("`", "").splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]


def names(rows):
    return [name for row in rows for name in re.sub(r"\(.*?\)", "", row[0]).split(", ")]
