"""Agents at a table, and what they think of their moves."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import resolve, rules_or_own, strongest
from rummy_env._support.checks import require
from rummy_env._support.seeds import derive_seed
from rummy_env.game import Game, episode_of
from rummy_env.games import encoding_of
from rummy_env.players import Player, Turns
from rummy_env.records import Opinion, require_length
from rummy_env.rules import BaseRules

_LIKELIEST = 5


def fill_seats(
    named: Sequence[Any], rules: BaseRules | None, people: int = 0
) -> tuple[list[AgentLike], BaseRules]:
    """An agent for each seat that no person has. The last one named, or the strongest, takes those left."""
    agents = list(named[0] if len(named) == 1 and isinstance(named[0], list | tuple) else named)
    seated = len(agents) + people
    rules = rules_or_own(rules, agents, **{"players": seated} if seated > 2 else {})
    require(seated <= rules.players, f"The rules are for {rules.players} players, but {seated} are seated")
    return agents + (agents[-1:] or [strongest(rules)]) * (rules.players - seated), rules


class AgentSeats:
    """The agents of one episode. A seat without one is a person's."""

    def __init__(
        self, agents: dict[int, AgentLike], rules: BaseRules, seed: int, sample: bool = False
    ) -> None:
        self.agents = {
            seat: resolve(agent, rules, derive_seed(seed, f"seat {seat}"), sample)
            for seat, agent in agents.items()
        }
        for seat, agent in agents.items():  # One object in two seats would see both hands.
            if agent in [other for earlier, other in agents.items() if earlier < seat]:
                self.agents[seat] = self.agents[seat].fresh_copy()
        self.names = [self.agents[seat].name if seat in agents else "You" for seat in range(rules.players)]
        self.value_notes = [value_note(self.agents.get(seat)) for seat in range(rules.players)]
        self.start_episode()

    def start_episode(self) -> None:
        self.opinions: dict[int, Opinion] = {}
        self._moved: set[int] = set()

    def move(self, game: Game) -> None:
        """Let the agent whose turn it is make one move, and note what it thought."""
        seat, number = game.player, episode_of(game).length
        require_length(number + 1)
        player = self.agents[seat].member_at(game)
        thought = None if player.is_within_step(game) else odds_and_value(player, game)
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


def odds_and_value(agent: Player, game: Game) -> tuple[dict[int, float], float | None] | None:
    """Each legal action's probability, likeliest first, and the value estimate, if the agent has them.

    An action is given as its first true move.
    """
    if (probabilities := agent.probabilities_at(Turns.of(game))) is None:
        return None
    values = agent.values_at(Turns.of(game))
    odds: Counter[int] = Counter()
    for action, (first, *_) in _steps_of(agent, game).items():
        odds[first] += probabilities[0, action]
    value = None if values is None else round(float(values[0]), 2)
    return {move: min(float(p), 1.0) for move, p in odds.most_common()}, value


def likeliest_step(agent: Player, game: Game) -> list[int]:
    """Of an agent with probabilities. Several of its steps may start with the same move."""
    steps, probabilities = _steps_of(agent, game), agent.probabilities_at(Turns.of(game))
    assert probabilities is not None
    return steps[max(steps, key=probabilities[0].__getitem__)]


def _steps_of(agent: Player, game: Game) -> dict[int, list[int]]:
    """The true moves of each action that is legal under the agent's encoding."""
    encoding = encoding_of(game.rules, agent.encoding)
    return {
        action: [action] if encoding.has_true_actions else episode_of(game).true_moves(action, encoding)
        for action in game.legal_actions(encoding.name)
    }
