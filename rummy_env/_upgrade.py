"""What data from earlier releases needs in order to open.

A pickle stores each class as a module and a name. `MOVED` says where each such name is now.
"""

import sys
from abc import ABC, abstractmethod
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name as _find
from types import ModuleType
from typing import Any

import numpy as np

# The old module must be gone, be one that `import rummy_env` imports, or call `add_old_names`.
MOVED = {
    "rummy_env._checks:InputError": "rummy_env:InputError",
    "rummy_env._checks:IllegalMoveError": "rummy_env:IllegalMoveError",
    "rummy_env._checks:MissingExtraError": "rummy_env._support.checks:MissingExtraError",
    "rummy_env._deadwood:deadwood": "rummy_env:deadwood",
    "rummy_env._games.layout:Meld": "rummy_env:Meld",
    "rummy_env._recycling:Recycler": "rummy_env._tables.buffers:BufferPool",
    "rummy_env._seated:LearnerTables": "rummy_env.players:LearnerTables",
    "rummy_env.engine.seating:Pool": "rummy_env._engine.lineups:Pool",
    "rummy_env.engine.seating:Report": "rummy_env._engine.lineups:Report",
    "rummy_env._players:_Actor": "rummy_env.players:ActorPlayer",
    "rummy_env._players:_Bot": "rummy_env.players:HouseBot",
    "rummy_env._players:ModelPolicy": "rummy_env.players:ModelPlayer",
    "rummy_env._players.kinds:_Bot": "rummy_env.players:HouseBot",
    "rummy_env._players.sb3_model:ModelPolicy": "rummy_env.players:ModelPlayer",
    "rummy_env._players:_IllegalPlayerMove": "rummy_env._players.player:_IllegalPlayerMove",
    "rummy_env._players:_Policy": "rummy_env.players:PolicyPlayer",
    "rummy_env._players:HouseBot": "rummy_env.players:HouseBot",
    "rummy_env._players:PlayerError": "rummy_env:PlayerError",
    "rummy_env.openspiel._players:_Asking": "types:SimpleNamespace",
    "rummy_env.openspiel._players:_Player": "rummy_env._upgrade:_SpielWrapper",
    "rummy_env._games:action_slices": "rummy_env:action_slices",
    "rummy_env._games:make_rules": "rummy_env:make_rules",
    "rummy_env._games:observation_slices": "rummy_env:observation_slices",
    "rummy_env._games:state_slices": "rummy_env:state_slices",
    "rummy_agents._foreign:Foreign": "rummy_env._upgrade:_Wrapper",
    "rummy_agents._foreign:_DrawnMoves": "rummy_env._upgrade:_DrawnMoves",
    "rummy_agents._players.external:ExternalAgent": "rummy_env._upgrade:_Wrapper",
    "rummy_agents._players.external:_DrawnMoves": "rummy_env._upgrade:_DrawnMoves",
    "rummy_agents._players.loading:_ImportedAgent": "rummy_env._upgrade:_Wrapper",
    "rummy_agents._players.loading:_FileAgent": "rummy_agents._players.loading:_from_file",
    "rummy_agents._loading:load": "rummy_agents:load",
    # An agent makes its encoder anew, so these two need only hold their attributes.
    "rummy_agents._networks.encoding:CardEncoder": "types:SimpleNamespace",
    "rummy_agents._networks.encoding:PlainEncoder": "types:SimpleNamespace",
    "rummy_agents._networks.features:Offsets": "rummy_env._games.one_deck.features:Offsets",
    "rummy_agents._training.report:Run": "rummy_agents:Run",
    "rummy_agents._training.starting:resume": "rummy_agents:resume",
    "rummy_agents._training.starting:train": "rummy_agents:train",
}

_OLD_MODULES = {old.partition(":")[0] for old in MOVED}
_OLD_PACKAGES = {module.rpartition(".")[0] for module in _OLD_MODULES}


# Each of these is the `__setstate__` of a class whose attributes were others in an earlier release.


def settings_state(settings: Any, state: dict[str, Any]) -> None:
    vars(settings).update({"encoding": _find("rummy_env.games:encoding_of")(state["rules"])} | state)


def learner_tables_state(tables: Any, state: dict[str, Any]) -> None:
    if "pool" in state:
        state["opponents"] = _pool(state.pop("players"), state.pop("pool"), state["array"].rules)
    vars(tables).update(state)


def one_seat_state(env: Any, state: dict[str, Any]) -> None:
    if "_pool" in state:
        pool = _pool(state.pop("_players"), state.pop("_pool"), state["rules"])
        lineup = np.zeros(1, _find("rummy_env._engine.lineups:LINEUP"))
        lineup["learner"], lineup["occupants"] = state["seat"], state.pop("_occupants", 0)
        seated = pool.seated(lineup, np.zeros(1, np.int64))[0]
        state |= {"_opponents": pool, "_lineup": lineup, "_seated": seated, "_earned": 0.0}
    vars(env).update(state)


def held_tables_state(holder: Any, state: dict[str, Any]) -> None:
    array = state["_array"]
    held = array.spec.unpickled(array.rules, state["_held"].view(array.pickled_type))
    as_bytes = np.dtype(f"V{held.itemsize}")
    vars(holder).update(state, _as_bytes=as_bytes, _held=held.view(as_bytes))


def learned_agent_state(agent: Any, state: dict[str, Any]) -> None:
    if old := state.pop("_weights", None):
        module = _find("rummy_agents._networks.weights")
        weights = module.Weights(module.Header.checked(vars(old.header)), old.tensors)
        state |= {"weights": weights, "encoding": weights.encoding}
        del state["_encode"]
    if in_games := state.pop("_in_games", None):
        state["_plans"] = in_games._promised
    vars(agent).update(state)


def _pool(players: list[Any], draw: Any, rules: Any) -> Any:
    pairs = list(zip(players, np.diff(draw.thresholds, prepend=0).tolist(), strict=True))
    pool = _find("rummy_env._players.opponents:OpponentPool")(
        pairs, rules, None if draw.seat < 0 else draw.seat
    )
    pool.draw = pool.draw._replace(thresholds=draw.thresholds)
    return pool


class _OldPlayer(ABC):
    """An object that stood for a player, and becomes that player as it is unpickled."""

    @abstractmethod
    def __setstate__(self, state: dict[str, Any]) -> None: ...

    def _become(self, player: Any, **attributes: Any) -> None:
        self.__class__ = type(player)
        vars(self).update(vars(player), **attributes)


class _Wrapper(_OldPlayer):
    def __setstate__(self, state: dict[str, Any]) -> None:
        player = state.get("player") or state["_player"]
        self._become(player, version=state["version"], sample=state["sample"])
        if state.get("_folder"):
            self.workspace = _find("rummy_agents._players.loading:Workspace")(state["_folder"])


class _DrawnMoves(_OldPlayer):
    def __setstate__(self, state: dict[str, Any]) -> None:
        self._become(state["probabilities"].__self__, sample=True, _random=state["_random"])


class _SpielWrapper(_OldPlayer):
    def __setstate__(self, state: dict[str, Any]) -> None:
        asking = state["_asking"]
        self._become(_find("rummy_env.openspiel._players:_SpielPlayer")(asking._sources, asking.spiel_game))


class _MovedModules(MetaPathFinder, Loader):
    """Stands in for the modules that are gone. It is asked last, so it hides no module that exists."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _OLD_MODULES | _OLD_PACKAGES else None

    def exec_module(self, module: ModuleType) -> None:
        add_old_names(module.__name__)


def add_old_names(module: str) -> None:
    for old, new in MOVED.items():
        home, _, name = old.partition(":")
        if home == module:
            setattr(sys.modules[module], name, _find(new))


def serve_moved_names() -> None:
    sys.meta_path.append(_MovedModules())
    for name in _OLD_MODULES & sys.modules.keys():
        add_old_names(name)
