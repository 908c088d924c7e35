"""What a player would do at many positions at once, with the probability of each step."""

from typing import Any, cast

import numpy as np

from rummy_env._public_tree.asking import Answer, Positions
from rummy_env._support.arrays import Flags, Numbers
from rummy_env._support.checks import require
from rummy_env.games import encoding_of
from rummy_env.players import ActorPlayer, Player, PlayerError, Turns

_TOLERANCE = 1e-3  # Of a sum of probabilities.


class Questioner:
    def __init__(self, player: Player, best_moves: bool) -> None:
        require(
            not isinstance(player, ActorPlayer) and not player.has_memory,
            f"The player {player.name} cannot be asked in batches, so it cannot be judged exactly. Give a "
            "policy (observations, masks) -> actions, which may take last_moves but keeps no memory",
        )
        if best_moves and player.sample:
            player = player.replaced(sample=False)
        self._player, self.remembers_draws = player, player.history_length > 0
        self._is_uniform = player.is_house_bot and player.name == "random-v0"
        self._has_probabilities = not best_moves and hasattr(player, "probabilities")
        self.judged = "probabilities" if self._is_uniform or self._has_probabilities else "best moves"

    def ask(self, positions: Positions) -> Answer:
        rows = np.arange(positions.size)
        turns = Turns(cast(Any, positions), rows, np.zeros(len(rows), np.bool_))
        if self.judged == "best moves":
            return rows, self._player.steps(turns), np.ones(len(rows))
        encoding = encoding_of(positions.rules, self._player.encoding)
        rows, actions = (
            positions.legal_moves() if encoding.has_true_actions else turns.view(encoding.name)[1].nonzero()
        )
        weights = np.ones(len(rows)) if self._is_uniform else self._legal_probabilities(turns, rows, actions)
        probabilities, taken = weights / np.bincount(rows, weights)[rows], weights > 0
        steps = encoding.true_moves(positions.tables, rows[taken], actions[taken])[0]
        return rows[taken], steps, probabilities[taken]

    def _legal_probabilities(self, turns: Turns, rows: Numbers, actions: Numbers) -> Any:
        def refuse(wrong: Flags, problem: str) -> None:
            if wrong.any():
                game = turns.array.game(int(wrong.argmax()))
                raise PlayerError(f"The probabilities of {self._player.name} {problem}", game)

        given: Any = self._player.probabilities_at(turns)
        legal = given[rows, actions].astype(np.float64)
        sums = np.bincount(rows, legal)
        refuse(given @ np.ones(given.shape[1], np.float32) - sums > _TOLERANCE / 100, "fall on illegal moves")
        refuse(np.abs(sums - 1) > _TOLERANCE, f"add up to {sums[np.abs(sums - 1).argmax()]:.4g}, not 1")
        return legal
