"""An object with `act(game)` as a player."""

import copy
import warnings

import numpy as np

from rummy_env._players.player import Player, Turns
from rummy_env._players.protocols import Actor
from rummy_env._support.arrays import Numbers
from rummy_env._support.checks import FAILURES, IllegalMoveError, InputError
from rummy_env._text.moves import read_move
from rummy_env.game import Game, action_number, episode_of, game_of


class ActorPlayer(Player):
    """An object with `act(game)`. It gets a resampled copy, so it cannot cheat.

    It may remember its game, so at several tables at once each table has a copy of it.
    """

    _copies: dict[int, Actor] | None = None  # By table. The first table has the object itself.

    def __init__(self, actor: Actor, name: str) -> None:
        self.actor, self.name = actor, name
        self.needs_history = getattr(actor, "needs_history", True)

    def moves(self, turns: Turns) -> Numbers:
        array = turns.array
        actors = self._one_for_each(1 if turns.alone else array.size)
        moves = [
            self._ask(actors.get(row, self.actor), game_of(array.episode(row))) for row in turns.rows.tolist()
        ]
        return np.array(moves, np.int64)

    def move(self, game: Game, starts: bool) -> int:
        return self._ask(self.actor, game)

    def _one_for_each(self, tables: int) -> dict[int, Actor]:
        if tables == 1 or not getattr(self.actor, "has_memory", True):
            return {}
        if self._copies is None or 0 < len(self._copies) < tables - 1:
            try:
                self._copies = {row: copy.deepcopy(self.actor) for row in range(1, tables)}
            except FAILURES as problem:
                self._copies = {}
                warnings.warn(
                    f"The player {self.name} cannot be copied ({problem}), so one object plays at all "
                    f"{tables} tables. If it remembers its game, use one table; if not, give it "
                    "has_memory = False.",
                    stacklevel=2,
                )
        return self._copies

    def _ask(self, actor: Actor, game: Game) -> int:
        key, episode, moves = (
            int(episode_of(game).table[name]) % 2**64 for name in ("key", "episode", "moves")
        )
        try:
            answer = actor.act(game.resample(game.player, seed=key << 128 | episode << 64 | moves))
        except FAILURES as problem:
            raise self._failure(problem, game.copy()) from problem
        try:
            action = read_move(episode_of(game), answer) if isinstance(answer, str) else answer
            action = action_number(action, len(game.actions))
            if not game.action_mask()[action]:
                raise episode_of(game).refusal(action)
        except InputError as problem:
            raise self._failure(IllegalMoveError(problem), game.copy()) from None
        return action
