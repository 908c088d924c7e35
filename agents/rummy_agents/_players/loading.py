"""From a spec, such as a name or a path, to a player."""

import os
import re
from pathlib import Path
from typing import Any

from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.stock_zip import is_zip, read_stock_zip
from rummy_agents._networks.weights import Weights
from rummy_agents._players.agent import Agent, AgentLike, AgentPool
from rummy_agents._players.external import ExternalAgent
from rummy_agents._players.source_files import import_source, split_source
from rummy_agents._search import Search, require_searchable
from rummy_agents._support.importing import import_attribute
from rummy_agents._support.neighbours import folder_of, put_in_force
from rummy_agents._support.result_files import BEST_WEIGHTS, LAST_WEIGHTS
from rummy_env._games import rules_or_default, spec_of
from rummy_env._players import HouseBot, Player, PlayerLike, declared_encoding, with_weights
from rummy_env._support.checks import (
    FAILURES,
    InputError,
    flag,
    require,
    shown,
    spelled,
    unknown,
    what_and_where,
    whole_number,
)
from rummy_env._support.files import readable
from rummy_env.rules import BaseRules

_SHIPPED = Path(__file__).parents[1] / "shipped"


def load(
    spec: str | os.PathLike[str], rules: BaseRules | None = None, seed: int = 0, sample: bool = False
) -> Any:
    """A picklable player with `act(game)`.

    `spec` is a house bot, `search` (or `search:ROLLOUTS`), `champion`, a run folder, a weights file,
    a stock MaskablePPO `.zip`, `module:attribute` or `file.py:attribute`. A name comes before a path: write
    `./expert` for a folder of that name. With `sample`, a learned player draws its moves, not the best.
    """
    require(isinstance(spec, str | os.PathLike), f"An agent's spec is a name or a path, not {shown(spec)}")
    rules, seed, sample = rules_or_default(rules), whole_number("seed", seed, 0), flag("sample", sample)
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
        return resolve(_FileAgent(*source, rules, text, seed, sample), rules, seed, sample)
    if exists:
        return _learned(Path(path), readable(text), rules, seed, sample)
    if re.search(r":[^\W\d][\w.]*$", text) and not text.startswith("search:"):
        return resolve(_imported(text, rules), rules, seed, sample)
    if re.search(r"[/\\]|\.(zip|safetensors)$", text):
        where = "" if Path(path).is_absolute() else f" in {Path.cwd()}"
        raise InputError(f"There is no file or folder {text!r}{where}")
    if text.lower().startswith("champion") and not shipped:
        raise InputError(f"No champion ships for {rules.game}: its strongest agent is {strongest(rules)}")
    names = [name for name in (*bots, "search", *shipped) if "-v" not in name]
    raise unknown("agent", text, names, "; or a run folder, a weights file, a .zip or file.py:attribute")


def resolve(agent: AgentLike, rules: BaseRules, seed: int = 0, sample: bool = False) -> Agent:
    """A spec is loaded, and a live player is given `name` and `act` if it lacks them.

    With `sample`, a live learned player is left as it is, and a twin that draws its moves is returned.
    """
    if isinstance(agent, str | os.PathLike):
        return load(agent, rules, seed, sample)
    if isinstance(agent, LearnedAgent) and sample and not agent.sample:
        return LearnedAgent(agent.weights, agent.rules, agent.name, seed, sample)
    if isinstance(agent, HouseBot | LearnedAgent | Search):
        return agent
    external = agent if isinstance(agent, ExternalAgent) else ExternalAgent(agent, rules)
    return external.drawing(rules, seed) if sample else external


def resolve_opponents(
    source: AgentPool, rules: BaseRules, seed: int, sample: bool = False
) -> list[tuple[Agent, Any]]:
    """Specs or live players, alone, in a list or with weights, as `(agent, weight)`."""
    pairs = enumerate(with_weights(source))
    return [(resolve(player, rules, seed + n, sample), weight) for n, (player, weight) in pairs]


def file_of(spec: str | os.PathLike[str], rules: BaseRules) -> Path | None:
    """The file of weights or of source that `load` would read, found without running any of it."""
    text, shipped = os.fspath(spec), _shipped(rules)
    if spec in shipped or spec in spec_of(rules).bot_names():
        return shipped.get(text)
    path = _weights_in(Path(os.path.expanduser((split_source(text) or [text])[0])))  # noqa: PTH111
    return path if os.path.isfile(path) else None  # noqa: PTH113


def is_ours(player: Agent) -> bool:
    """Our own players remember nothing and use no global generator. A subclass may do either."""
    return type(player) in (HouseBot, LearnedAgent, Search)


def encoding_name(player: Agent) -> str:
    return declared_encoding(player)


def describe(player: Agent) -> dict[str, Any]:
    """Shipped players carry their version in their name."""
    version = getattr(player, "version", player.name)
    moves = {True: "sampled", False: "best", None: "its own"}[getattr(player, "sample", None)]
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
    try:
        weights = read_stock_zip(path, rules) if is_zip(path) else Weights.load(path)
        weights.require_fit(rules, name)
        return LearnedAgent(weights, rules, name, seed, sample)
    except InputError as error:
        raise InputError(f"Cannot use the weights {name}: {error}") from None


def _imported(spec: str, rules: BaseRules) -> Agent:
    found = _instance(import_attribute(spec), spec)
    if isinstance(found, HouseBot | LearnedAgent | Search):
        return found
    return _ImportedAgent(found, rules, spec, folder_of(spec.partition(":")[0]))


def _instance(found: Any, spec: str) -> Any:
    try:
        return found() if isinstance(found, type) else found
    except FAILURES as error:
        raise InputError(f"Cannot make a {spec} without arguments: {what_and_where(error)}") from error


class _ImportedAgent(ExternalAgent):
    """What it imports as it plays comes from its own folder."""

    def __init__(self, source: PlayerLike, rules: BaseRules, spec: str, folder: Path | None) -> None:
        self._folder = folder
        super().__init__(source, rules, readable(spec))

    @property
    def player(self) -> Player:
        put_in_force(self._folder)
        return self._player

    @player.setter
    def player(self, player: Player) -> None:
        self._player = player


def strongest(rules: BaseRules) -> str:
    """The name of the game's strongest agent."""
    return "champion" if "champion" in _shipped(rules) else "expert"


class _FileAgent(_ImportedAgent):
    """Its version is its file's hash. No other process could import it by name, so it pickles as its path."""

    def __init__(
        self, file: str, attribute: str, rules: BaseRules, spec: str, seed: int, sample: bool
    ) -> None:
        found, folder, sha256 = import_source(file, attribute)
        player = _instance(found, spec)
        learned = resolve(player, rules, seed, sample) if isinstance(player, LearnedAgent) else None
        super().__init__(learned or player, rules, spec, folder)
        if isinstance(learned, LearnedAgent):
            self.sample = learned.sample
        self.version = f"sha256:{sha256}"
        self._arguments = str(Path(file).expanduser().absolute()), attribute, rules, spec, seed, sample

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments
