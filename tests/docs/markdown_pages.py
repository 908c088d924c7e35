"""The README and the docs, as code blocks, commands and links."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
SHELLS = ("sh", "bash", "shell", "console")


@dataclass(frozen=True)
class Block:
    line: int  # Of its first line of code, from 1.
    code: str
    runs: bool  # False after `<!-- not run: reason -->`.


class Page:
    def __init__(self, path):
        self.path = path
        self._tokens = MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))

    @property
    def name(self):
        return self.path.relative_to(ROOT).as_posix()

    def blocks(self, *languages):
        found = []
        for before, token in zip([None, *self._tokens], self._tokens, strict=False):
            if token.type == "fence" and token.info.strip() in languages:
                excused = before and re.search(r"<!-- not run: \S.*-->\s*$", before.content)
                found.append(Block(token.map[0] + 2, token.content, not excused))
        return found

    def script(self):
        """The Python blocks that run, each at its own line numbers, so that a traceback fits the page."""
        text = ""
        for block in self.blocks("python", "py"):
            if block.runs:
                text += "\n" * (block.line - 1 - text.count("\n")) + block.code
        return text

    def commands(self):
        """`(words, runs)` for each command of the shell blocks. A program is named without its folder."""
        found = []
        for block in self.blocks(*SHELLS):
            lines = block.code.replace("\\\n", " ").splitlines()
            prompted = [line[2:] for line in lines if line.startswith("$ ")]
            found += [(words, block.runs) for line in prompted or lines for words in _commands_in(line)]
        return found

    def links(self):
        children = [child for token in self._tokens for child in token.children or ()]
        found = [child.attrs[key] for child in children for key in ("href", "src") if key in child.attrs]
        html = "".join(token.content for token in (*self._tokens, *children) if token.type.startswith("html"))
        return found + re.findall(r'(?:href|src)="([^"]*)"', html)

    def anchors(self):
        """The headings as GitHub names them."""
        pairs = zip(self._tokens, self._tokens[1:], strict=False)
        titles = [title.content for token, title in pairs if token.type == "heading_open"]
        return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def _commands_in(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:  # A quotation that goes on over several lines.
        return []
    commands = [[]]
    for word in words:
        if word in ("&&", "||", "|", ";", "&", ">", ">>"):
            commands.append([])
        elif commands[-1]:
            commands[-1].append(word)
        elif not re.match(r"\w+=", word):
            commands[-1].append(word.rpartition("/")[2])
    return [command for command in commands if command]


_DOCS = sorted(path for path in ROOT.glob("docs/**/*.md") if "_build" not in path.parts)
PAGES = [Page(path) for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *_DOCS)]
