"""Players at an evaluation's tables that are held to a time limit, or that forfeit by an illegal move."""

import copy
from typing import Any

import numpy as np

from rummy_agents._support.clock import Clock, OvertimeError
from rummy_env._players import Player, PlayerError, PolicyPlayer, Turns
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import IllegalMoveError
from rummy_env.game import Game


class Wrapper(Player):
    """It stands in for a player. Tables ask only for `steps`, so that is what a subclass changes."""

    def __init__(self, player: Player) -> None:
        self.player, self.name = player, player.name
        self.bot, self.needs_history = player.bot, player.needs_history

    def move(self, game: Game, starts: bool) -> int:
        return self.player.move(game, starts)

    def moves(self, turns: Turns) -> Numbers:
        return self.player.moves(turns)


def innermost(player: Player) -> Player:
    return innermost(player.player) if hasattr(player, "player") else player


class Timed(Wrapper):
    def __init__(self, player: Player, clock: Clock) -> None:
        super().__init__(player)
        self._clock = clock

    def steps(self, turns: Turns) -> Numbers:
        try:
            return self._clock.call(self.player.steps, turns)
        except OvertimeError as overtime:
            game = turns.array.game(turns.rows[0]) if len(turns.rows) == 1 else None
            error = PlayerError(f"The player {self.name} {overtime}", game)
            error._player = innermost(self.player)
            raise error from overtime


class Forfeiting(Wrapper):
    """An illegal move leaves its table over in the middle of a hand, as it does in the environments."""

    def steps(self, turns: Turns) -> Numbers:
        player, illegal = innermost(self.player), np.zeros(len(turns.rows), np.bool_)
        if isinstance(player, PolicyPlayer):
            moves = _excusing(player, illegal).steps(turns)
        else:
            try:
                moves = self.player.steps(turns)
            except IllegalMoveError:
                if len(turns.rows) > 1:  # An object with `act` plays one game at a time.
                    raise
                moves, illegal[0] = np.zeros((1, 1), np.int64), True
        turns.array.tables["over"][turns.rows[illegal]] = True  # So their moves are not made.
        return moves


def _excusing(player: PolicyPlayer, illegal: Flags) -> PolicyPlayer:
    """A twin that takes a legal action in place of each illegal one, and marks those in `illegal`."""

    def policy(observations: Floats, masks: Flags, **extras: Any) -> Any:
        actions = np.asarray(answer := player.policy(observations, masks.copy(), **extras))
        if actions.shape != (len(masks),) or actions.dtype.kind not in "iu":
            return answer  # That is no move at any one table, and stays an error.
        actions = actions.astype(np.int64)
        nearest = actions.clip(0, masks.shape[1] - 1)
        wrong = illegal[: len(masks)] = (actions != nearest) | ~masks[np.arange(len(masks)), nearest]
        return np.where(wrong, masks.argmax(axis=1), actions)

    twin = copy.copy(player)
    twin.policy = policy
    return twin
