"""A function from observations to actions, under any encoding, as a player."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rummy_env._engine.table import NO_MOVE, Tables
from rummy_env._games import Encoding, encoding_of
from rummy_env._players.player import Player, Turns
from rummy_env._players.protocols import Policy, declared_encoding, parameters_of
from rummy_env._support.arrays import Flags, Numbers
from rummy_env._support.checks import FAILURES, IllegalMoveError
from rummy_env._tables import TableArray, whole_numbers
from rummy_env.game import Game, action_number, episode_of
from rummy_env.rules import BaseRules

_MOST_PROMISES = 100_000


class PolicyPlayer(Player):
    """A callable over batches. If it names `tables`, `seats` or `starts`, it is given those too."""

    def __init__(self, policy: Policy, name: str) -> None:
        self.policy, self.name = policy, name
        self.extras = parameters_of(getattr(policy, "forward", policy)) & {"tables", "seats", "starts"}
        self.encoding = declared_encoding(policy)
        self._promised: dict[bytes, int] = {}  # The later moves of its steps, by the position before each.
        self._promised_at: dict[int, dict[bytes, int]] = {}  # The same for each table of a batch.

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_promised": {}, "_promised_at": {}} | state)

    def move(self, game: Game, starts: bool) -> int:
        if self.is_within_step(game):
            return self._promised.pop(_position(game))
        only = _OneTable(game.rules, episode_of(game).tables, lambda row: game.copy())
        first, *later = self._decide(only, np.zeros(1, np.int64), np.array([starts]))[1][0].tolist()
        if later and later[0] != NO_MOVE:
            if len(self._promised) > _MOST_PROMISES:  # Of games that nobody went on with.
                self._promised.clear()
            self._promised |= _promises(game.copy(), [first, *later])
        return first

    def moves(self, turns: Turns) -> Numbers:
        array, rows, starts = turns[:3]
        if encoding_of(array.rules, self.encoding).has_true_actions:
            return self.steps(turns)[:, 0]
        moves = np.array([self._promised_move(array, row) for row in rows.tolist()], np.int64)
        if (undecided := moves == NO_MOVE).any():
            steps = self._decide(array, rows[undecided], starts[undecided])[1]
            moves[undecided] = steps[:, 0]
            for row, step in zip(rows[undecided].tolist(), steps.tolist(), strict=True):
                self._promised_at[row] = {} if step[1] == NO_MOVE else _promises(array.game(row), step)
        return moves

    def steps(self, turns: Turns) -> Numbers:
        return self._decide(*turns[:3])[1]

    def actions(self, turns: Turns) -> Numbers:
        return self._decide(*turns[:3])[0]

    def is_within_step(self, game: Game) -> bool:
        return bool(self._promised) and _position(game) in self._promised

    def _promised_move(self, array: TableArray, row: int) -> int:
        promises = self._promised_at.get(row)
        return promises.get(_position(array.game(row)), NO_MOVE) if promises else NO_MOVE

    def _decide(
        self, array: "TableArray | _OneTable", rows: Numbers, starts: Flags
    ) -> tuple[Numbers, Numbers]:
        encoding, seats = (
            encoding_of(array.rules, self.encoding),
            array.tables["player"][rows].astype(np.int64),
        )
        extras = {"tables": rows, "seats": seats, "starts": starts}

        def ask(part: slice) -> Numbers:
            view = encoding.view(array.tables, rows[part], seats[part])
            answer = self.policy(*view, **{name: extras[name].copy() for name in self.extras})
            return whole_numbers(answer, len(view[0]))

        try:
            actions = ask(slice(None))
        except FAILURES as problem:
            culprit = 0 if self.extras else _first_failing(ask, len(rows))
            raise self._failure(problem, array.game(rows[culprit])) from problem
        moves, wrong = encoding.true_moves(array.tables, rows, actions)
        if wrong >= 0:
            game = array.game(rows[wrong])
            raise self._failure(_refusal(game, actions[wrong], encoding), game)
        return actions, moves


class _OneTable(NamedTuple):
    """As much of a `TableArray` as a policy needs, around a single game."""

    rules: BaseRules
    tables: Tables
    game: Callable[[int], Game]


def _position(game: Game) -> bytes:
    """What the mover sees, which is the same in a resampled copy."""
    return game.observe(game.player).tobytes()


def _promises(game: Game, moves: list[int]) -> dict[bytes, int]:
    """Plays a step out, and gives each move but the first by the position before it."""
    promises = {}
    for made, following in pairwise(move for move in moves if move != NO_MOVE):
        game.play(made)
        promises[_position(game)] = following
    return promises


def _first_failing(ask: Callable[[slice], Any], size: int) -> int:
    """A row on which `ask` also fails by itself, found by halving; or else the last."""
    low, high = 0, size
    while high - low > 1:
        middle = (low + high) // 2
        try:
            ask(slice(low, middle))
        except FAILURES:
            high = middle
        else:
            low = middle
    return low


def _refusal(game: Game, action: Any, encoding: Encoding) -> IllegalMoveError:
    try:
        return episode_of(game).refusal(action_number(action, encoding.action_count), encoding=encoding)
    except IllegalMoveError as error:
        return error
