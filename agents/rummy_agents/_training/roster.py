"""What the names in a config stand for: the same players, whenever and wherever its run is resumed."""

import os
import re
import sys
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import announce_code, describe, is_ours, load, resolve
from rummy_agents._players.source_files import split_source
from rummy_agents._training.config import NETWORKS, SELF, Config
from rummy_env._support.checks import InputError, require, short_repr
from rummy_env.players import Player
from rummy_env.rules import BaseRules

LIVE = "live"  # In `versions`: the caller passes this player.

_SHIPPED = r"[a-z]+-v\d+(:\d+)?"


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
                f"The player {name!r} of this run is a Python object, which the run folder cannot store. "
                f"Train or resume it from Python, with players={{{name!r}: ...}}",
            )
        for name in self._live:
            require(
                name in expected, f"players has {short_repr(name)}, but this run uses no player of that name"
            )
        self.live_versions = {
            name: describe(resolve(player, config.main_rules)) | {"name": name}
            for name, player in self._live.items()
        }
        specs = {*config.specs, config.network.kind} - {*config.versions, SELF, *NETWORKS}
        self.names_files = any(not re.fullmatch(_SHIPPED, spec) or Path(spec).exists() for spec in specs)
        self.names_files |= not all(is_ours(resolve(one, config.main_rules)) for one in self._live.values())
        if origin and str(origin) not in sys.path and any(":" in spec for spec in specs):
            sys.path.append(str(origin))

    def player(self, name: str, rules: BaseRules, seed: int = 0) -> Player:
        if name in self._versions:
            announce_code(player := resolve(self._live.get(name, self._versions[name]), rules, seed))
            return player
        path = os.path.join(self._origin, name) if self._origin else ""  # noqa: PTH118 - it takes any text
        return load(path if os.path.exists((split_source(path) or [path])[0]) else name, rules, seed)  # noqa: PTH110


def with_versions(config: Config, live: Mapping[str, Any] | None = None) -> Config:
    """Note which version each bare name means, if the config does not say: the newest."""
    require(
        live is None or isinstance(live, Mapping),
        f"players must be a mapping from names to players, not {short_repr(live)}",
    )
    require(
        SELF not in (live or {}), f"{SELF!r} means the learner's past versions: give your player another name"
    )
    versions = {}
    for name in config.specs:
        if name in (live or {}):
            versions[name] = LIVE
        elif name in config.versions:
            versions[name] = config.versions[name]
        elif newest := _versioned(name, config.main_rules):
            versions[name] = newest
    return config.model_copy(update={"versions": versions})


def _versioned(name: str, rules: BaseRules) -> str | None:
    """The full name of a shipped player, if `name` is its bare one."""
    if re.fullmatch(r"[A-Za-z]+(:\d+)?", name) and name != SELF:
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            if re.fullmatch(_SHIPPED, full := load(name, rules).name):
                return full
    return None
