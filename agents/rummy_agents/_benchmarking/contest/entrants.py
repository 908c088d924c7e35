"""Who takes part, and what is kept of each in the leaderboard's folder."""

import glob
import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rummy_agents._jobs.record import OPENED, Use, changed, load_uses, save_uses, state_of
from rummy_agents._players.agent import AgentLike, spec_text
from rummy_agents._players.loading import file_of
from rummy_agents._players.source_files import split_source
from rummy_agents._support.result_files import RESULT
from rummy_env import __version__
from rummy_env._support.checks import printable, require, short_repr
from rummy_env._support.files import NewerVersionError, read_document, write_atomically
from rummy_env.rules import BaseRules

FORMAT = "rummy-env/entry"
VERSION = 2  # Version 1 had a shorter list of files, inside it.
MAX_AGENTS = 10_000

Row = dict[str, Any]


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: AgentLike
    sha256: str | None  # Of its source or its weights.

    @property
    def folder(self) -> Path:
        """Within the leaderboard's. The hash keeps apart names that a file system would not."""
        words = re.sub(r"[^A-Za-z0-9]+", "-", self.name)[-60:].strip("-") or "agent"
        return Path("agents", f"{words}-{hashlib.sha256(self.name.encode()).hexdigest()[:8]}")

    @property
    def _identity(self) -> Row:
        return {"spec": spec_text(self.agent), "sha256": self.sha256, "release": __version__}

    def save(self, board: Path, row: Row, uses: list[Use]) -> None:
        save_uses(board / self.folder, uses)
        document = {"format": FORMAT, "version": VERSION, **self._identity, "row": row}
        write_atomically(board / self.folder / RESULT, json.dumps(document, indent=2) + "\n")

    def saved_row(self, board: Path) -> Row | None:
        """Its result, if it has a whole one and is unchanged since. Of a live player, nobody can tell."""
        try:
            saved, uses = (
                read_document(board / self.folder / RESULT, FORMAT, VERSION),
                load_uses(board / self.folder),
            )
            is_same = saved["spec"] and saved.items() >= self._identity.items()
            return dict(saved["row"]) if is_same and uses is not None and not changed(uses) else None
        except NewerVersionError:
            raise
        except (ValueError, KeyError, TypeError):
            return None


def entrants_of(agents: Any, rules: BaseRules) -> list[Entrant]:
    """None of their code runs here."""
    named: dict[str, AgentLike] = {}
    for name, agent in agents.items() if isinstance(agents, Mapping) else _by_name(agents):
        name = printable(" ".join(str(name).splitlines()))
        while name in named and not (isinstance(agent, str) and named[name] == agent):
            name += "'"
        named[name] = agent
    require(1 <= len(named) <= MAX_AGENTS, f"A leaderboard takes from 1 to {MAX_AGENTS:,} agents")
    files = [file_of(one, rules) if isinstance(one, str | os.PathLike) else None for one in named.values()]
    return [
        Entrant(*pair, state_of(OPENED, str(file), Path(), ()) if file else None)
        for pair, file in zip(named.items(), files, strict=True)
    ]


def _by_name(agents: Any) -> Iterator[tuple[str, AgentLike]]:
    agents = [agents] if isinstance(agents, str | os.PathLike) else agents
    is_list = isinstance(agents, list | tuple | Iterator)
    require(
        is_list, f"Expected a list of agents, or a mapping from names to agents, not {short_repr(agents)}"
    )
    for agent in agents:
        if isinstance(agent, str):
            yield from ((spec, spec) for spec in _matching(agent))
        else:
            yield _name_of(agent), agent


def _name_of(agent: Any) -> str:
    if isinstance(agent, Mapping):
        return ", ".join(map(_name_of, agent))
    if isinstance(agent, str | os.PathLike):
        return os.fspath(agent)
    return str(getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__))


def _matching(spec: str) -> list[str]:
    """A shell cannot fill in `*/bot.py:policy`, since no file's name ends like that."""
    pattern = os.path.expanduser(file := (split_source(spec) or [spec])[0])  # noqa: PTH111
    if not re.search(r"[*?[]", pattern) or os.path.exists(pattern):  # noqa: PTH110
        return [spec]
    found = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 - the pattern may be absolute
    require(found, f"No file matches {file!r} in {Path.cwd()}")
    return [path + spec.removeprefix(file) for path in found]
