"""An object with `act(game)` as a player."""

import copy
import warnings
from functools import cached_property
from typing import Any

import numpy as np

from rummy_env._engine.table import NO_MOVE
from rummy_env._games.episode import Episode
from rummy_env._players.player import Player, Turns
from rummy_env._players.protocols import Actor
from rummy_env._support.arrays import Numbers
from rummy_env._support.checks import FAILURES, IllegalMoveError, InputError
from rummy_env._text.moves import read_move
from rummy_env.game import action_number, game_of


class ActorPlayer(Player):
    """An object with `act(game)`. It gets a resampled copy, so it cannot cheat.

    It may remember its game, so each of its seats at each table has a copy of it. One with no
    memory is not asked when only one move is legal.
    A subclass may have an `act` of its own, in place of an `actor`.
    """

    actor: Any = None
    _copies: dict[int, Actor] | None = None  # By seat, then table. The first has the object itself.

    def __init__(self, actor: Actor, name: str) -> None:
        self.actor, self.name, self.version = actor, name, getattr(actor, "version", None)
        self.needs_history = getattr(actor, "needs_history", True)

    @cached_property
    def has_memory(self) -> bool:  # type: ignore[override]
        return bool(getattr(self.actor, "has_memory", True))

    def choose(self, turns: Turns) -> Numbers:
        array, first = turns.array, self if self.actor is None else self.actor
        copies = self._one_for_each(first, array.size, turns.seat_count)
        numbers = (turns.own_seats * array.size + turns.rows).tolist()
        actions = np.full(len(turns.rows), NO_MOVE)
        for place, row in enumerate(turns.rows.tolist()):
            try:
                actions[place] = self._ask(copies.get(numbers[place], first), array.episode(row))
            except FAILURES as problem:
                if not (turns.forfeits and isinstance(problem, IllegalMoveError)):
                    raise self._failure(problem, array.game(row)) from problem
        return actions

    def _one_for_each(self, actor: Actor, tables: int, seats: int) -> dict[int, Actor]:
        if tables * seats == 1 or not self.has_memory:
            return {}
        if self._copies is None or 0 < len(self._copies) < tables * seats - 1:
            try:
                self._copies = {number: copy.deepcopy(actor) for number in range(1, tables * seats)}
            except FAILURES as problem:
                if seats > 1:
                    raise self._copy_failure(problem) from problem
                self._copies = {}
                warnings.warn(
                    f"The player {self.name} cannot be copied ({problem}), so one object plays at all "
                    f"{tables} tables. If it remembers its game, use one table; if not, give it "
                    "has_memory = False.",
                    stacklevel=2,
                )
        return self._copies

    def _ask(self, actor: Actor, episode: Episode) -> int:
        is_spared = not (self.has_memory or getattr(actor, "answers_forced_moves", False))
        if is_spared and len(legal := game_of(episode).legal_actions()) == 1:
            return legal[0]
        key, number, moves = (int(episode.table[name]) % 2**64 for name in ("key", "episode", "moves"))
        known = game_of(episode).resample(episode.player, seed=key << 128 | number << 64 | moves)
        with self.workspace:
            answer = actor.act(known)
        try:
            action = read_move(episode, answer) if isinstance(answer, str) else answer
        except InputError as problem:
            raise IllegalMoveError(problem) from None
        return action_number(action, episode.action_count)
