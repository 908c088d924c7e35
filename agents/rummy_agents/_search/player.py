"""`search`: plays each move out in many worlds that agree with all that its player has seen."""

from typing import Self

import numpy as np

from rummy_agents._search.rollouts import BOT, Rollouts
from rummy_env._engine import kernels
from rummy_env._support.checks import require, whole_number
from rummy_env._support.seeds import key_of
from rummy_env.game import Game, episode_of
from rummy_env.games import spec_of
from rummy_env.players import ActorPlayer, require_move
from rummy_env.rules import BaseRules

DEFAULT_ROLLOUTS = 1500
MAX_ROLLOUTS = 10_000_000

_ROUNDS = 3
_MOST_MOVE_WORK = 10  # In microseconds, for one move of a rollout.
_CONFIDENCE = 1.5  # In standard errors of the paired gain over the rollout bot's move.


def require_searchable(rules: BaseRules) -> None:
    require(
        spec_of(rules).move_work(rules) <= _MOST_MOVE_WORK,
        f"search does not play {rules.game}: its rollouts would take seconds for each move. Try expert",
    )


class Search(ActorPlayer):
    """A player that tries each move in many possible deals of the hidden cards.

    It starts from `expert`'s move, and leaves it only for one that does clearly better in the same deals.
    The budget is in rollouts, and all sums are whole numbers, so a seed repeats its moves on any machine.
    """

    needs_history = has_memory = False
    answers_forced_moves = True  # Each call moves its random stream on.

    def __init__(self, rollouts: int = DEFAULT_ROLLOUTS, seed: int = 0) -> None:
        self.rollouts = whole_number("rollouts", rollouts, 1, MAX_ROLLOUTS)
        self.name = "search-v0" if rollouts == DEFAULT_ROLLOUTS else f"search-v0:{rollouts}"
        self._seed, self._calls = whole_number("seed", seed, 0), 0

    def act(self, game: Game) -> int:
        """The action of the player to move. Each round of rollouts drops the worse moves."""
        key, episode = self._next_key(game), episode_of(game)
        usual = episode.spec.kernel(kernels.bot_move_with)(
            episode.tables, episode.spec.bot_number(BOT), key, 0
        )
        others = np.array([action for action in game.legal_actions() if action != usual], np.int64)
        gains = np.empty((len(others), 0), np.int64)
        for rounds_left in range(_ROUNDS, 0, -1):
            worlds = self.rollouts // _ROUNDS // (len(others) + 1)
            if len(others) == 0 or worlds == 0:
                return usual
            points = Rollouts(game.rules).points(game, np.r_[usual, others], key, gains.shape[1], worlds)
            gains = np.hstack([gains, points[1:] - points[0]])
            keep = np.argsort(-gains.sum(axis=1), kind="stable")[
                : max(1, len(others) * (rounds_left - 1) // 6)
            ]
            others, gains = others[keep], gains[keep]
        total, squares = int(gains[0].sum()), int((gains[0] ** 2).sum())
        return int(others[0]) if total > 0 and total**2 > _CONFIDENCE**2 * squares else usual

    def scores(self, game: Game) -> dict[int, float]:
        """Each legal move's mean net points for the hand, with the budget spread evenly."""
        key, actions = self._next_key(game), game.legal_actions()
        points = Rollouts(game.rules).points(
            game, np.array(actions, np.int64), key, 0, max(1, self.rollouts // len(actions))
        )
        return dict(zip(actions, points.mean(axis=1).tolist(), strict=True))

    def seek(self, place: int) -> None:
        self._calls = place

    def for_tables(self, rules: BaseRules) -> Self:
        return self  # All tables share its one random stream.

    def _next_key(self, game: Game) -> int:
        require_move(game)
        require_searchable(game.rules)
        self._calls += 1
        return key_of(self._seed << 64 | self._calls, "search")
