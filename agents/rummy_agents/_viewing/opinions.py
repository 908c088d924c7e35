"""Agents at a table, and what they think of their moves."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from rummy_agents._players.agent import Agent, AgentLike
from rummy_agents._players.external import ExternalAgent
from rummy_agents._players.loading import encoding_name, resolve
from rummy_agents._support.generators import seeded_generators
from rummy_env._games import encoding_of, make_rules, spec_of
from rummy_env._players import PlayerError, as_player
from rummy_env._support.checks import FAILURES, require
from rummy_env._support.seeds import derive_seed
from rummy_env.game import Game, episode_of
from rummy_env.records import Opinion, require_length
from rummy_env.rules import BaseRules

_LIKELIEST = 5


def agent_list(agents: Sequence[Any]) -> list[AgentLike]:
    """Agents given one by one, or as one list."""
    return list(agents[0] if len(agents) == 1 and isinstance(agents[0], list | tuple) else agents)


def rules_for(rules: BaseRules | None, players: int) -> BaseRules:
    require(2 <= players <= 6, f"A table seats 2 to 6 players, not {players}: name one agent for each seat")
    if rules is None:
        return make_rules(players=players)
    spec_of(rules)
    require(rules.players == players, f"The rules are for {rules.players} players, but {players} are seated")
    return rules


def seeded_for(agents: Iterable[Agent], seed: int) -> AbstractContextManager[None]:
    """The user's code may draw from the global generators. Their seed gives away nothing of the deals."""
    is_users = any(isinstance(agent, ExternalAgent) for agent in agents)
    return seeded_generators(derive_seed(seed, "generators")) if is_users else nullcontext()


class AgentSeats:
    """The agents of one episode. A seat without one is a person's."""

    def __init__(
        self, agents: dict[int, AgentLike], rules: BaseRules, seed: int, sample: bool = False
    ) -> None:
        self.agents = {
            seat: resolve(agent, rules, derive_seed(seed, f"seat {seat}"), sample)
            for seat, agent in agents.items()
        }
        self._players = {seat: as_player(agent, rules) for seat, agent in self.agents.items()}
        self.names = [self._players[seat].name if seat in agents else "You" for seat in range(rules.players)]
        self.value_notes = [value_note(self.agents.get(seat)) for seat in range(rules.players)]
        self.start_episode()

    def start_episode(self) -> None:
        self.opinions: dict[int, Opinion] = {}
        self._moved: set[int] = set()

    def move(self, game: Game) -> None:
        """Let the agent whose turn it is make one move, and note what it thought."""
        seat, number = game.player, episode_of(game).length
        require_length(number + 1)
        player = self._players[seat]
        thought = None if player.is_within_step(game) else odds_and_value(self.agents[seat], game)
        action = player.move(game, seat not in self._moved)
        self._moved.add(seat)
        if thought:
            self.opinions[number] = opinion_of(thought, game, action)
        game.play(action)


def opinion_of(thought: tuple[dict[int, float], float | None], game: Game, action: int) -> Opinion:
    """What a record keeps of `odds_and_value`, for the move `action` that is about to be made."""
    odds, value = thought
    kept = dict.fromkeys([*list(odds)[:_LIKELIEST], action])
    return Opinion({game.describe(move): round(odds[move], 4) for move in kept}, value)


def value_note(agent: object) -> str:
    """How an agent's values differ from card points, as the end of a sentence. Empty if they do not."""
    return str(getattr(agent, "_value_note", ""))


def odds_and_value(agent: Agent, game: Game) -> tuple[dict[int, float], float | None] | None:
    """Each legal action's probability, likeliest first, and the value estimate, if the agent has them.

    An action is given as its first true move.
    """
    if not hasattr(agent, "probabilities"):
        return None
    encoding = encoding_name(agent)
    view = game.observe(game.player, encoding)[None], game.action_mask(encoding)[None]
    try:
        row = np.asarray(agent.probabilities(*view), np.float64).reshape(view[1].size)
        value = float(np.asarray(agent.values(*view)).item()) if hasattr(agent, "values") else None
        require(((row >= 0) & (row < 1.001)).all() and np.isfinite(value or 0), "a number is out of range")
    except FAILURES as error:
        problem = " ".join(f"{type(error).__name__}: {error}".split())
        message = f"The player {agent.name} gave no usable probabilities and value. {problem}"
        raise PlayerError(message, game.copy()) from error
    odds: Counter[int] = Counter()
    for action, (first, *_) in steps_of(agent, game).items():
        odds[first] += row[action]
    return {move: min(float(p), 1.0) for move, p in odds.most_common()}, value and round(value, 2)


def steps_of(agent: Agent, game: Game) -> dict[int, list[int]]:
    """The true moves of each action that is legal under the agent's encoding."""
    encoding = encoding_of(game.rules, encoding_name(agent))
    return {
        action: [action] if encoding.has_true_actions else episode_of(game).true_moves(action, encoding)
        for action in game.legal_actions(encoding.name)
    }
