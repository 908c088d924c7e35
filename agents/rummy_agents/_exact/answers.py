"""What a player would do at many positions at once, with the probability of each step."""

from typing import Any, cast

import numpy as np

from rummy_env._public_tree.asking import Answer, Positions
from rummy_env._support.checks import require
from rummy_env.games import encoding_of
from rummy_env.players import ActorPlayer, Player, PolicyPlayer, Turns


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
        if self._is_uniform:
            weights = np.ones(len(rows))
        else:
            weights = cast(PolicyPlayer, self._player).legal_probabilities(turns, rows, actions)
        probabilities, taken = weights / np.bincount(rows, weights)[rows], weights > 0
        steps = encoding.true_moves(positions.tables, rows[taken], actions[taken])[0]
        return rows[taken], steps, probabilities[taken]
