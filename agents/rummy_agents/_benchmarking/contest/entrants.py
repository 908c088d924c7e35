"""Who takes part, and what is kept of each in the leaderboard's folder."""

import glob
import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import file_of
from rummy_agents._players.source_files import split_source
from rummy_agents._support.result_files import RESULT
from rummy_env import __version__
from rummy_env._support.checks import InputError, require, shown
from rummy_env._support.files import NewerVersionError, parse_document, read_text, readable, write_atomically
from rummy_env.rules import BaseRules

FORMAT = "rummy-env/entry"
VERSION = 1
MAX_AGENTS = 10_000

_MAX_BYTES = 2**24

Row = dict[str, Any]


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: AgentLike
    file: Path | None  # Its source or its weights.
    sha256: str | None  # Of that file.

    @property
    def folder(self) -> Path:
        """Within the leaderboard's. The hash keeps apart names that a file system would not."""
        words = re.sub(r"[^A-Za-z0-9]+", "-", self.name)[-60:].strip("-") or "agent"
        return Path("agents", f"{words}-{hashlib.sha256(self.name.encode()).hexdigest()[:8]}")

    @property
    def _identity(self) -> Row:
        spec = readable(os.fspath(self.agent)) if isinstance(self.agent, str | os.PathLike) else None
        return {"spec": spec, "sha256": self.sha256, "release": __version__}

    def save(self, board: Path, row: Row, files: dict[str, str | None]) -> None:
        """`files` are the hashes of all that it read of the user's."""
        document = {"format": FORMAT, "version": VERSION, **self._identity, "files": files, "row": row}
        write_atomically(board / self.folder / RESULT, json.dumps(document, indent=2) + "\n")

    def saved_row(self, board: Path) -> Row | None:
        """Its result, if it has a whole one and is unchanged since. Of a live player, nobody can tell."""
        path = board / self.folder / RESULT
        try:
            saved = parse_document(read_text(path, "result", _MAX_BYTES), FORMAT, VERSION, _MAX_BYTES)
            is_same = saved["spec"] and saved.items() >= self._identity.items()
            is_same = is_same and all(hash_of(file) == sha256 for file, sha256 in saved["files"].items())
            return dict(saved["row"]) if is_same else None
        except NewerVersionError as error:
            raise InputError(f"Cannot read {path}: {error}") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            return None


def entrants_of(agents: Any, rules: BaseRules) -> list[Entrant]:
    """None of their code runs here."""
    named: dict[str, AgentLike] = {}
    for name, agent in agents.items() if isinstance(agents, Mapping) else _by_name(agents):
        name = " ".join(readable(str(name)).splitlines())
        name = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)
        while name in named and not (isinstance(agent, str) and named[name] == agent):
            name += "'"
        named[name] = agent
    require(1 <= len(named) <= MAX_AGENTS, f"A leaderboard takes from 1 to {MAX_AGENTS:,} agents")
    files = [file_of(one, rules) if isinstance(one, str | os.PathLike) else None for one in named.values()]
    return [
        Entrant(*pair, file, hash_of(file) if file else None)
        for pair, file in zip(named.items(), files, strict=True)
    ]


def hash_of(file: str | Path) -> str | None:
    with suppress(OSError), Path(file).open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
    return None


def _by_name(agents: Any) -> Iterator[tuple[str, AgentLike]]:
    agents = [agents] if isinstance(agents, str | os.PathLike) else agents
    is_list = isinstance(agents, list | tuple | Iterator)
    require(is_list, f"Expected a list of agents, or a mapping from names to agents, not {shown(agents)}")
    for agent in agents:
        if isinstance(agent, str):
            yield from ((spec, spec) for spec in _matching(agent))
        elif isinstance(agent, os.PathLike):
            yield os.fspath(agent), agent
        else:
            yield getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__), agent


def _matching(spec: str) -> list[str]:
    """A shell cannot fill in `*/bot.py:policy`, since no file's name ends like that."""
    pattern = os.path.expanduser(file := (split_source(spec) or [spec])[0])  # noqa: PTH111
    if not re.search(r"[*?[]", pattern) or os.path.exists(pattern):  # noqa: PTH110
        return [spec]
    found = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 - the pattern may be absolute
    require(found, f"No file matches {file!r} in {Path.cwd()}")
    return [path + spec.removeprefix(file) for path in found]
