"""The games that the package plays, and how to find one by its name or its rules."""

from dataclasses import fields
from typing import Any

from rummy_env._engine.match import POINTS_A_REWARD, REWARDS
from rummy_env._games.basic.spec import BasicRummy
from rummy_env._games.encoding import ENCODINGS, Encoding, encoding_fitting, encoding_of
from rummy_env._games.gin.spec import GinRummy
from rummy_env._games.manipulation.spec import Manipulation
from rummy_env._games.rules import BaseRules, spelled_options, unknown_option
from rummy_env._games.spec import GAMES, GameSpec
from rummy_env._support.checks import InputError, one_of, short_repr

__all__ = [
    "ENCODINGS",
    "GAMES",
    "POINTS_A_REWARD",
    "REWARDS",
    "Encoding",
    "GameSpec",
    "action_slices",
    "changed_options",
    "encoding_fitting",
    "encoding_of",
    "make_rules",
    "observation_slices",
    "rules_or_default",
    "spec_of",
    "spelled_options",
    "state_slices",
    "unknown_option",
]

GAMES.update((spec.rules_type.game, spec) for spec in (BasicRummy(), GinRummy(), Manipulation()))


def spec_of(rules: BaseRules) -> GameSpec:
    if not isinstance(rules, BaseRules):
        raise InputError(f"Expected rules, such as Rules(players=3), not {short_repr(rules)}")
    return GAMES[rules.game]


def rules_or_default(rules: BaseRules | None) -> BaseRules:
    if rules is None:
        return make_rules()
    spec_of(rules)
    return rules


def make_rules(game: str = "rummy", **options: Any) -> BaseRules:
    """The rules of the named game with these options: the inverse of `rules.to_dict()`."""
    options = spelled_options(options)
    return GAMES[one_of("game", options.pop("game", game), GAMES)].rules_type(**options)


def changed_options(rules: BaseRules) -> dict[str, Any]:
    """Those that differ from the game's defaults."""
    return {f.name: getattr(rules, f.name) for f in fields(rules) if getattr(rules, f.name) != f.default}


def observation_slices(rules: BaseRules | None = None, encoding: str = "plain") -> dict[str, slice]:
    """Where each named part lies in an observation. Of the options, only the table size matters."""
    return dict(encoding_of(rules_or_default(rules), encoding).observation_slices)


def action_slices(rules: BaseRules | None = None, encoding: str = "plain") -> dict[str, slice]:
    """Where each kind of move lies among the actions, and so in a mask."""
    return dict(encoding_of(rules_or_default(rules), encoding).action_slices)


def state_slices(rules: BaseRules | None = None) -> dict[str, slice]:
    """Where each named part lies in `Game.state()`."""
    rules = rules_or_default(rules)
    return spec_of(rules).state_slices(rules.players)
