"""The rules that an agent was made for."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.stock_zip import is_zip, spaces_in_zip
from rummy_agents._networks.weights import Weights
from rummy_env._support.checks import InputError
from rummy_env.games import GAMES, encoding_fitting, make_rules
from rummy_env.players import PolicyPlayer
from rummy_env.rules import BaseRules


def own_rules(agent: Any) -> BaseRules | None:
    """Of a live player or a file of weights. A file that cannot be read is left for `load` to report."""
    if isinstance(agent, LearnedAgent):
        return agent.rules
    if isinstance(agent, PolicyPlayer) and isinstance(own := getattr(agent.policy, "rules", None), BaseRules):
        return own  # As from `solve`.
    if hasattr(agent, "predict") and hasattr(agent, "observation_space"):
        return next(_fitting(agent.observation_space.shape, getattr(agent.action_space, "n", None)), None)
    if isinstance(agent, Path):
        with suppress(InputError, OSError):
            if is_zip(agent):
                return next(_fitting(*spaces_in_zip(agent)), None)
            return make_rules(**Weights.load(agent).header.rules[0])
    return None


def _fitting(shape: Any, actions: Any) -> Iterator[BaseRules]:
    """A Stable-Baselines3 model names no rules, but its spaces tell the game and the table size."""
    for game in GAMES:
        for players in range(2, 7):
            with suppress(InputError):
                rules = make_rules(game, players=players)
                encoding_fitting(rules, shape, actions)
                yield rules
