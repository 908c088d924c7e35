"""From a spec, such as a name or a path, to a player."""

import importlib
import os
import re
import sys
from pathlib import Path
from typing import Any

from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.stock_zip import read_stock_zip
from rummy_agents._networks.weights import Weights
from rummy_agents._search import Search
from rummy_env._checks import InputError, flag, require, shown, unknown, whole_number
from rummy_env._games import rules_or_default, spec_of
from rummy_env._players import HouseBot, Player, Turns, as_player, require_move
from rummy_env.engine.kernels import Numbers
from rummy_env.game import Game
from rummy_env.rules import BaseRules

BEST_WEIGHTS = "best.safetensors"

_SHIPPED = Path(__file__).parent / "shipped"


def load(
    spec: str | os.PathLike[str], rules: BaseRules | None = None, seed: int = 0, sample: bool = False
) -> Any:
    """A picklable player with `act(game)`.

    `spec` is a house bot, `search` (or `search:ROLLOUTS`), `champion`, a run folder, a weights file,
    a stock MaskablePPO `.zip`, or `module:attribute`. A name comes before a path: write `./expert`
    for a folder of that name. With `sample`, a learned player draws its moves instead of taking the best.
    """
    require(isinstance(spec, str | os.PathLike), f"An agent's spec is a name or a path, not {shown(spec)}")
    rules, seed, sample = rules_or_default(rules), whole_number("seed", seed, 0), flag("sample", sample)
    text, bots, shipped = os.fspath(spec), spec_of(rules).bot_names(), _shipped(rules)
    if isinstance(spec, str):
        if spec in bots:
            return HouseBot(spec, rules, seed)
        if spec in shipped:
            return _learned(shipped[spec], shipped[spec].stem, rules, seed, sample)
        if search := re.fullmatch(r"search(?:-v0)?(?::(\d{1,12}))?", spec):
            return Search(seed=seed) if search[1] is None else Search(int(search[1]), seed)
    if text and os.path.exists(path := Path(text).expanduser()):  # noqa: PTH110 - it takes any text
        return _learned(path, text, rules, seed, sample)
    if re.fullmatch(r"[\w.]+:[\w.]+", text) and not text.startswith((".", "search:")):
        return _imported(text, rules)
    require(not re.search(r"[/\\]|\.(zip|safetensors)$", text), f"There is no file or folder {text!r}")
    names = [name for name in (*bots, "search", *shipped) if "-v" not in name]
    raise unknown("agent", text, names, "; or a run folder, a weights file, a .zip or module:attribute")


def resolve(agent: Any, rules: BaseRules, seed: int = 0, sample: bool = False) -> Any:
    """A spec is loaded, and a live player is given `name` and `act` if it lacks them."""
    if isinstance(agent, str | os.PathLike):
        return load(agent, rules, seed, sample)
    if isinstance(agent, HouseBot | LearnedAgent | Search | Foreign):
        return agent
    return Foreign(agent, rules)


class Foreign(Player):
    """A player from outside this package. Its `act` never shows it a hidden card."""

    def __init__(self, source: Any, rules: BaseRules, name: str | None = None) -> None:
        self.player = as_player(source, rules)
        self.name = self.player.name = name or self.player.name
        self.version = getattr(source, "version", None)
        self.needs_history = self.player.needs_history

    def moves(self, turns: Turns) -> Numbers:
        return self.player.moves(turns)

    def move(self, game: Game, starts: bool) -> int:
        return self.player.move(game, starts)

    def act(self, game: Game) -> int:
        require_move(game)
        return self.move(game, starts=all(move.player != game.player for move in game.history(0)))

    def __getattr__(self, name: str) -> Any:
        """`probabilities` and `values`, if the player has them."""
        if name not in ("probabilities", "values"):
            raise AttributeError(name)
        return getattr(getattr(self.player, "policy", None), name)


def _shipped(rules: BaseRules) -> dict[str, Path]:
    """The weights that ship for this game, by versioned name, and the newest by its bare name."""
    files = sorted(
        (_SHIPPED / rules.game).glob("*-v*.safetensors"), key=lambda file: (len(file.stem), file.stem)
    )
    return {name: file for file in files for name in (file.stem.rpartition("-v")[0], file.stem)}


def _learned(path: Path, name: str, rules: BaseRules, seed: int, sample: bool) -> LearnedAgent:
    if path.is_dir():
        require(
            (path / BEST_WEIGHTS).exists(), f"The folder {path} has no {BEST_WEIGHTS}: is it a run folder?"
        )
        path = path / BEST_WEIGHTS
    try:
        weights = read_stock_zip(path, rules) if path.suffix.lower() == ".zip" else Weights.load(path)
        weights.require_fit(rules, name)
        return LearnedAgent(weights, rules, name, seed, sample)
    except InputError as error:
        raise InputError(f"Cannot use the weights {name}: {error}") from None


def import_attribute(spec: str) -> Any:
    """The object that `module:attribute` names. The current folder is searched too."""
    module, _, attribute = spec.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()
    try:
        found = importlib.import_module(module)
    except Exception as error:
        raise InputError(f"Cannot import {module}: {type(error).__name__}: {error}") from error
    for part in attribute.split("."):
        if not hasattr(found, part):
            raise unknown(
                f"attribute of {module}:", part, [name for name in dir(found) if name[0] != "_"][:30]
            )
        found = getattr(found, part)
    return found


def _imported(spec: str, rules: BaseRules) -> Any:
    found = import_attribute(spec)
    if isinstance(found, type):
        try:
            found = found()
        except Exception as error:
            raise InputError(f"Cannot make a {spec} without arguments: {error}") from error
    return found if isinstance(found, HouseBot | LearnedAgent | Search) else Foreign(found, rules, spec)
