"""What the names in a config stand for: the same players, whenever and wherever its run is resumed."""

import os
import re
import sys
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummy_agents._players.agent import Agent, AgentLike
from rummy_agents._players.loading import load, resolve
from rummy_agents._players.source_files import split_source
from rummy_agents._training.config import SELF, Config
from rummy_env._support.checks import InputError, require, shown
from rummy_env.rules import BaseRules

LIVE = "live"  # In `versions`: the caller passes this player.

_VERSION = re.compile(r"-v\d+(?=$|:)")


class Roster:
    """`live` holds the caller's own players by name. Paths and modules are sought in `origin` first."""

    def __init__(
        self, config: Config, live: Mapping[str, AgentLike] | None = None, origin: Path | None = None
    ) -> None:
        self._versions, self._live, self._origin = config.versions, live or {}, origin
        expected = [name for name in config.specs if config.versions.get(name) == LIVE]
        for name in expected:
            require(
                name in self._live,
                f"The player {name!r} of this run is a live object, which no file keeps. "
                f"Train or resume it from Python, with players={{{name!r}: ...}}",
            )
        for name in self._live:
            require(name in expected, f"players has {shown(name)}, but this run has no live player so named")
        if (
            origin
            and str(origin) not in sys.path
            and any(":" in spec for spec in (*config.specs, config.network.kind))
        ):
            sys.path.append(str(origin))

    def source(self, name: str) -> AgentLike:
        """The spec or the live player."""
        if name in self._live or name in self._versions:
            return self._live.get(name, self._versions.get(name, name))
        path = os.path.join(self._origin, name) if self._origin else ""  # noqa: PTH118 - it takes any text
        return path if os.path.exists((split_source(path) or [path])[0]) else name  # noqa: PTH110

    def player(self, name: str, rules: BaseRules, seed: int = 0) -> Agent:
        return resolve(self.source(name), rules, seed)


def with_versions(config: Config, live: Mapping[str, Any] | None = None, oldest: bool = False) -> Config:
    """Note which version each bare name means: the newest, or the only one that the first release had."""
    require(live is None or isinstance(live, Mapping), f"players maps names to players, not {shown(live)}")
    require(SELF not in (live or {}), f"{SELF!r} names the learner's past: give your player another name")
    versions = {}
    for name in config.specs:
        if name in (live or {}):
            versions[name] = LIVE
        elif name in config.versions:
            versions[name] = config.versions[name]
        elif newest := _versioned(name, config.main_rules):
            versions[name] = _VERSION.sub("-v0", newest) if oldest else newest
    return config.model_copy(update={"versions": versions})


def _versioned(name: str, rules: BaseRules) -> str | None:
    """The full name of a shipped player, if `name` is its bare one."""
    if re.fullmatch(r"[A-Za-z]+(:\d+)?", name) and name != SELF:
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            if _VERSION.search(full := load(name, rules).name):
                return full
    return None
