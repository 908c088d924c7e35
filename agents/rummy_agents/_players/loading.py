"""From a spec, such as a name or a path, to a player."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.stock_zip import is_zip, read_stock_zip
from rummy_agents._networks.weights import Weights
from rummy_agents._players.agent import AgentLike, AgentPool
from rummy_agents._players.own_rules import own_rules
from rummy_agents._players.source_files import import_source, split_source
from rummy_agents._search import Search, require_searchable
from rummy_agents._support.importing import import_attribute
from rummy_agents._support.neighbours import Workspace, folder_of
from rummy_agents._support.result_files import BEST_WEIGHTS, LAST_WEIGHTS
from rummy_agents._support.yaml import parse_setting
from rummy_env._support.checks import (
    FAILURES,
    InputError,
    flag,
    prefixed,
    require,
    short_repr,
    spelled,
    unknown,
    what_and_where,
    whole_number,
)
from rummy_env._support.seeds import derive_seed
from rummy_env._upgrade import add_old_names
from rummy_env.games import GAMES, make_rules, rules_or_default, spec_of
from rummy_env.players import ActorPlayer, HouseBot, Mixture, Player, as_player, with_weights
from rummy_env.rules import BaseRules

_SHIPPED = Path(__file__).parents[1] / "shipped"


def load(
    spec: str | os.PathLike[str] | Mapping[Any, float],
    rules: BaseRules | None = None,
    seed: int = 0,
    sample: bool = False,
) -> Any:
    """The player that `spec` names. It has `act(game)`, and can be pickled.

    `spec` is a house bot, `search` (or `search:ROLLOUTS`), `champion`, a run folder, a weights file,
    a stock MaskablePPO `.zip`, `module:attribute` or `file.py:attribute`. A name comes before a path: write
    `./expert` for a folder of that name. With `sample`, a learned player samples its moves.
    A mapping from specs to weights, or its text such as `{expert: 3, greedy: 1}`, is a mixture.
    With no `rules`, a weights file plays under the rules that it was trained with.
    """
    is_spec = isinstance(spec, str | os.PathLike | Mapping)
    require(is_spec, f"An agent's spec is a name, a path or a mapping, not {short_repr(spec)}")
    rules, seed, sample = rules_or_own(rules, [spec]), whole_number("seed", seed, 0), flag("sample", sample)
    if isinstance(spec := _read_if_mixture(spec), Mapping):
        require(spec, "The mixture is empty")
        return Mixture(resolve_opponents(spec, rules, derive_seed(seed, "members"), sample), seed)
    text, bots, shipped = os.fspath(spec), spec_of(rules).bot_names(), _shipped(rules)
    path = os.path.expanduser(text)  # noqa: PTH111 - unlike Path's methods, these take any text
    exists = os.path.exists(path)  # noqa: PTH110
    if isinstance(spec, str):
        spec = spec if exists else spelled(spec, (*bots, *shipped, "search", "search-v0"))
        if spec in bots:
            return HouseBot(spec, rules, seed)
        if spec in shipped:
            return _learned(shipped[spec], shipped[spec].stem, rules, seed, sample)
        if search := re.fullmatch(r"search(?:-v0)?(?::(\d{1,12}))?", spec):
            require_searchable(rules)
            return Search(seed=seed) if search[1] is None else Search(int(search[1]), seed)
    if source := split_source(text):
        return _from_file(*source, rules, text, seed, sample)
    if exists:
        return _learned(Path(path), text, rules, seed, sample)
    if re.search(r":[^\W\d][\w.]*$", text) and not text.startswith("search:"):
        return resolve(_from_module(text, rules), rules, seed, sample)
    if re.search(r"[/\\]|\.(zip|safetensors)$", text):
        where = "" if Path(path).is_absolute() else f" in {Path.cwd()}"
        raise InputError(f"There is no file or folder {text!r}{where}")
    names = [name for name in (*bots, "search", *shipped) if "-v" not in name]
    raise unknown("agent", text, names, "; or a run folder, a weights file, a .zip or file.py:attribute")


def resolve(agent: AgentLike, rules: BaseRules, seed: int = 0, sample: bool = False) -> Player:
    """A spec is loaded, and a live player is made a `Player`.

    With `sample`, a live learned player is left as it is, and a twin that draws its moves is returned.
    """
    if isinstance(agent, str | os.PathLike | Mapping):
        return load(agent, rules, seed, sample)
    player = as_player(agent, rules)
    return player.sampling(seed) if sample else player


def resolve_opponents(
    source: AgentPool, rules: BaseRules, seed: int, sample: bool = False
) -> list[tuple[Player, Any]]:
    """Specs or live players, alone, in a list or with weights, as `(agent, weight)`."""
    pairs = enumerate(with_weights(source))
    return [(resolve(player, rules, seed + n, sample), weight) for n, (player, weight) in pairs]


def file_of(spec: str | os.PathLike[str], rules: BaseRules) -> Path | None:
    """The file of weights or of source that `load` would read, found without running any of it."""
    text, shipped = os.fspath(spec), _shipped(rules)
    if isinstance(spec, str) and (spec in shipped or spec in spec_of(rules).bot_names()):
        return shipped.get(text)
    path = _weights_in(Path(os.path.expanduser((split_source(text) or [text])[0])))  # noqa: PTH111
    return path if os.path.isfile(path) else None  # noqa: PTH113


def rules_or_own(rules: BaseRules | None, agents: Iterable[Any], **options: Any) -> BaseRules:
    """`rules`, if given. Or else the rules of the first agent that has its own, with `options` on top.

    `agents` are specs, live players or pools of them. An option `game` leaves their own rules out.
    """
    if rules is not None:
        return rules_or_default(rules)
    own = None if "game" in options else _first_own_rules(list(agents))
    return make_rules(**(own.to_dict() if own else {}) | options)


def _read_if_mixture(spec: Any) -> Any:
    is_mixture = isinstance(spec, str) and spec.startswith("{") and spec.endswith("}")
    return parse_setting(f"mixture={spec}")[1] if is_mixture else spec


def _first_own_rules(agent: Any) -> BaseRules | None:
    if isinstance(agent := _read_if_mixture(agent), list | tuple | Mapping):
        return next(filter(None, map(_first_own_rules, agent)), None)
    if isinstance(agent, str | os.PathLike):
        # A name, such as `champion`, stands for another file in each game.
        file, *others = {file_of(agent, make_rules(game)) for game in GAMES}
        agent = None if others else file
    return own_rules(agent)


def is_ours(player: Player) -> bool:
    """Our own players remember nothing and use no global generator. A subclass may do either."""
    if isinstance(player, Mixture):
        return all(map(is_ours, player.members))
    return type(player) in (HouseBot, LearnedAgent, Search)


def is_known_again(player: Player) -> bool:
    """Whether its name and version may stand for it later. A live network may have been trained on since."""
    is_imported = isinstance(player.workspace, Workspace)
    return is_imported or isinstance(player, ActorPlayer) or describe(player)["version"] is not None


def announce_code(player: Player) -> None:
    """For the record of files: the module of a player that was made earlier, unless that is the script."""
    for member in player.members if isinstance(player, Mixture) else ():
        announce_code(member)
    code = getattr(player, "actor" if isinstance(player, ActorPlayer) else "policy", None)
    if (module := getattr(getattr(code, "ask", code), "__module__", None)) not in (None, "__main__"):
        with player.workspace:
            sys.audit("rummy.loaded_module", module)


def describe(player: Player) -> dict[str, Any]:
    """Shipped players carry their version in their name."""
    if isinstance(player, Mixture):
        pool = [describe(one) | {"weight": w} for one, w in zip(player.members, player.weights, strict=True)]
        digest = f"sha256:{hashlib.sha256(json.dumps(pool).encode()).hexdigest()[:16]}"
        moves, *others = {entry["moves"] for entry in pool}
        version = digest if all(entry["version"] for entry in pool) else None
        return {
            "name": player.name,
            "version": version,
            "moves": "its own" if others else moves,
            "pool": pool,
        }
    version = player.version or (player.name if isinstance(player, HouseBot | Search) else player.version)
    moves = {True: "sampled", False: "best", None: "its own"}[player.sample]
    return {"name": player.name, "version": None if version is None else str(version), "moves": moves}


def _shipped(rules: BaseRules) -> dict[str, Path]:
    """The weights that ship for this game, by versioned name, and the newest by its bare name."""
    files = sorted(
        (_SHIPPED / rules.game).glob("*-v*.safetensors"), key=lambda file: (len(file.stem), file.stem)
    )
    return {name: file for file in files for name in (file.stem.rpartition("-v")[0], file.stem)}


def _weights_in(path: Path) -> Path:
    """The file that a run folder stands for. Any other path stands for itself."""
    files = (path / file for file in (BEST_WEIGHTS, LAST_WEIGHTS))
    return next(filter(os.path.exists, files), path)


def _learned(path: Path, name: str, rules: BaseRules, seed: int, sample: bool) -> LearnedAgent:
    path = _weights_in(path)
    require(
        not path.is_dir(), f"The folder {path} has no {BEST_WEIGHTS} or {LAST_WEIGHTS}: is it a run folder?"
    )
    with prefixed(f"Cannot use the weights {name}"):
        weights = read_stock_zip(path, rules) if is_zip(path) else Weights.load(path)
        weights.require_fit(rules, name)
        return LearnedAgent(weights, rules, name, seed, sample)


def _from_module(spec: str, rules: BaseRules) -> Player:
    with (workspace := Workspace(folder_of(spec.partition(":")[0]))):
        found = import_attribute(spec)
    return found if isinstance(found, Player) and is_ours(found) else _adopted(found, spec, rules, workspace)


def _from_file(file: str, attribute: str, rules: BaseRules, spec: str, seed: int, sample: bool) -> Player:
    """Its version is its file's hash. No other process could import it by name, so it pickles as its path."""
    path = str(Path(file).expanduser().absolute())
    reload = partial(_from_file, path, attribute, rules, spec, seed, sample)
    with (workspace := Workspace()):
        found, workspace.folder, sha256 = import_source(file, attribute)
    player = resolve(_adopted(found, spec, rules, workspace), rules, seed, sample)
    remake = reload if isinstance(found, FunctionType) else player.remake  # Its memory is its module's.
    return player.replaced(version=f"sha256:{sha256}", reload=reload, remake=remake)


def _adopted(found: Any, spec: str, rules: BaseRules, workspace: Workspace) -> Player:
    """What the user's module holds, as a player whose code runs in its own workspace."""
    try:
        with workspace:
            made = found() if isinstance(found, type) else found
    except FAILURES as error:
        raise InputError(f"Cannot create {spec} without arguments: {what_and_where(error)}") from error
    player = as_player(made, rules)
    if isinstance(player, HouseBot):
        return player
    remake = partial(_adopted, found, spec, rules, workspace) if isinstance(found, type) else None
    return player.replaced(name=spec, workspace=workspace, remake=remake)


def shipped_names(rules: BaseRules) -> list[str]:
    """Every version of the game's house bots and champions."""
    return [name for name in (*spec_of(rules).bot_names(), *_shipped(rules)) if "-v" in name]


def strongest(rules: BaseRules) -> str:
    """The name of the game's strongest agent."""
    return "champion" if "champion" in _shipped(rules) else "expert"


add_old_names(__name__)
