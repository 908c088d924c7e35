"""What every kind of player is turned into, and how its failures are reported."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from rummy_env._engine.lineups import NOT_A_BOT
from rummy_env._engine.table import NO_MOVE
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import (
    FAILURES,
    IllegalMoveError,
    InputError,
    printable,
    require,
    short_repr,
    what_and_where,
)
from rummy_env._tables import OneTable, TableArray
from rummy_env.game import Game, action_number, episode_of
from rummy_env.games import encoding_of
from rummy_env.rules import BaseRules

_MOST_PLANS = 100_000
_MOVES_A_ROUND = 1000  # More than can pass between two moves of one seat.

# The later moves of a step, by the position before each.
Plan = dict[bytes, int]


class PlayerError(InputError):
    """A player raised, answered in the wrong form or broke the rules. `game` is where it was to move."""

    def __init__(self, message: str, game: Game | None = None) -> None:
        super().__init__(printable(message))
        self.game = game

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.game)


class _IllegalPlayerMove(PlayerError, IllegalMoveError):
    pass


class Turns(NamedTuple):
    """The tables at which one player is to move."""

    array: TableArray | OneTable
    rows: Numbers
    starts: Flags  # Whether this is the seat's first move of the episode.
    forfeits: bool = False  # Whether an illegal action gives a step of NO_MOVE, and no error.
    first_table: int = 0  # The number that a policy is told for row 0.
    seat_count: int = 1  # How many seats of one table the player may have.
    learners: Numbers | None = None  # By table, a seat that it never has. Its own are counted from there.

    @classmethod
    def of(cls, game: Game, starts: bool = False) -> Self:
        return cls(OneTable(game), np.zeros(1, np.int64), np.array([starts]))

    def against(self, learners: Numbers) -> Self:
        """For a player that may have every seat but the learner's."""
        return self._replace(seat_count=self.array.rules.players - 1, learners=learners)

    def only(self, part: Flags | slice) -> Self:
        return self._replace(rows=self.rows[part], starts=self.starts[part])

    @property
    def seats(self) -> Numbers:
        return self.array.tables["player"][self.rows].astype(np.int64)

    @property
    def own_seats(self) -> Numbers:
        """For each row, which of the player's seats is to move: a number below `seat_count`."""
        first = 0 if self.learners is None else self.learners[self.rows] + 1
        return (self.seats - first) % self.array.rules.players % self.seat_count

    def view(self, encoding: str) -> tuple[Floats, Flags]:
        """The movers' observations and masks."""
        return encoding_of(self.array.rules, encoding).view(self.array.tables, self.rows, self.seats)


class Player(ABC):
    """Any kind of player. A subclass chooses actions of its `encoding`, and this class checks them.

    A step is the game's own moves that one action stands for: one move, except under `ranked`.
    """

    name: str
    version: Any = None
    encoding = "plain"
    sample: bool | None = None  # Whether it draws its moves or takes the best. None: it has a way of its own.
    bot = NOT_A_BOT
    needs_history = False  # Whether its tables must log their moves.
    history_length = 0  # How many `last_moves` it is given.
    has_memory = False
    workspace: AbstractContextManager[Any] = nullcontext()  # Entered around the user's code.
    reload: Callable[[], "Player"] | None = None  # It pickles as this call, if it has one.
    remake: Callable[[], "Player"] | None = None  # Makes it anew, where a deep copy would not do.

    @property
    def is_house_bot(self) -> bool:
        return self.bot != NOT_A_BOT

    @abstractmethod
    def choose(self, turns: Turns) -> Numbers:
        """An action for each row, which may be illegal."""

    def actions(self, turns: Turns) -> Numbers:
        """A legal action for each row."""
        actions = self.choose(turns)
        self._checked_steps(turns, actions)
        return actions

    def steps(self, turns: Turns) -> Numbers:
        """For each row, the moves of one step, filled up with NO_MOVE."""
        return self._checked_steps(turns, self.choose(turns))

    def moves(self, turns: Turns) -> Numbers:
        """The next move for each row. A step of several moves comes over as many calls."""
        array, moves = turns.array, np.full(len(turns.rows), NO_MOVE)
        for place, row in enumerate(turns.rows.tolist()) if self._plans_by_row else ():
            if plan := self._plans_by_row.get(row):
                moves[place] = plan.get(_position(array.game(row)), NO_MOVE)
        if (undecided := moves == NO_MOVE).any():
            steps = self.steps(turns.only(undecided))
            moves[undecided] = steps[:, 0]
            if steps.shape[1] > 1:
                for row, step in zip(turns.rows[undecided].tolist(), steps.tolist(), strict=True):
                    self._plans_by_row[row] = {} if step[1] == NO_MOVE else _plan(array.game(row), step)
        return moves

    def move(self, game: Game, starts: bool, learner: int | None = None) -> int:
        """The same for a single game. With `learner`, the player may have every seat but that one."""
        if self.is_within_step(game):
            return self._plans.pop(_position(game))
        turns = Turns.of(game, starts)
        if learner is not None:
            turns = turns.against(np.array([learner]))
        first, *later = self.steps(turns)[0].tolist()
        if later and later[0] != NO_MOVE:
            if len(self._plans) > _MOST_PLANS:  # Of games that nobody went on with.
                self._plans.clear()
            self._plans.update(_plan(game.copy(), [first, *later]))
        return first

    def act(self, game: Game) -> int:
        """A legal move for the player to move, from what that player may know."""
        require_move(game)
        return self.move(game, is_first_move(game))

    def is_within_step(self, game: Game) -> bool:
        """Whether its next move here follows from an action that it has chosen already."""
        return bool(self._plans) and _position(game) in self._plans

    def probabilities_at(self, turns: Turns) -> Floats | None:
        """For each row, the probability of every action of its encoding. None if it does not give them.

        Unless it `sample`s, it may not play by them: `actions` are what it does.
        """
        return None

    def values_at(self, turns: Turns) -> Floats | None:
        """For each row, what it expects the mover to get. None if it does not say."""
        return None

    def member_at(self, game: Game | None) -> "Player":
        """The member of a mixture that has the mover's seat, or with no game, a newly drawn one."""
        return self

    def fresh_copy(self) -> "Player":
        """The same player with a memory of its own, if it has one."""
        if not self.has_memory:
            return self
        if self.remake:
            return self.remake()
        try:
            with self.workspace:
                shared = {id(self.workspace): self.workspace}
                return self.replaced(**copy.deepcopy(vars(self.replaced()), shared))
        except FAILURES as problem:
            raise self._copy_failure(problem) from problem

    def sampling(self, seed: int) -> Self:
        """For a player that takes its best moves, a twin that draws them."""
        return self

    def seek(self, place: int) -> None:  # noqa: B027 - most players have no random stream
        """Go to a numbered place in its own random stream."""

    def for_tables(self, rules: BaseRules) -> Self:
        """The same player for another set of tables."""
        return self.replaced()

    def replaced(self, **attributes: Any) -> Self:
        """A shallow copy with these attributes, and with nothing that it kept about its tables."""
        twin = object.__new__(type(self))
        kept = {name: value for name, value in vars(self).items() if name not in _ABOUT_TABLES}
        vars(twin).update(kept, **attributes)
        return twin

    def __reduce_ex__(self, protocol: Any) -> Any:
        return (self.reload, ()) if self.reload else super().__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return f"<player {self.name} {self.version}>" if self.version else f"<player {self.name}>"

    @cached_property
    def _plans(self) -> Plan:
        return {}

    @cached_property
    def _plans_by_row(self) -> dict[int, Plan]:
        return {}

    def _checked_steps(self, turns: Turns, actions: Numbers) -> Numbers:
        array, encoding = turns.array, encoding_of(turns.array.rules, self.encoding)
        steps, wrong = encoding.true_moves(array.tables, turns.rows, actions)
        if wrong < 0:
            return steps
        if turns.forfeits:
            masks, nearest = turns.view(self.encoding)[1], actions.clip(0, encoding.action_count - 1)
            legal = (actions == nearest) & masks[np.arange(len(masks)), nearest]
            steps = self._checked_steps(turns, np.where(legal, actions, masks.argmax(axis=1)))
            return np.where(legal[:, None], steps, NO_MOVE)
        game = array.game(turns.rows[wrong])
        try:
            action = action_number(actions[wrong], encoding.action_count)
            raise episode_of(game).refusal(action, encoding=encoding)
        except IllegalMoveError as refusal:
            raise self._failure(refusal, game) from None

    def _copy_failure(self, problem: BaseException) -> PlayerError:
        return PlayerError(
            f"The player {self.name} cannot be copied ({problem}), and each seat needs its own, or it "
            "would see two hands of a deal. If it remembers nothing, give it has_memory = False. "
            "Otherwise keep what cannot be copied, such as a client, in its class or its module"
        )

    def _failure(self, problem: BaseException, game: Game) -> PlayerError:
        if isinstance(problem, IllegalMoveError):
            return _IllegalPlayerMove(f"The player {self.name} gave no legal move. {problem}", game)
        return PlayerError(f"The player {self.name} raised {what_and_where(problem)}", game)


_ABOUT_TABLES = ("_plans", "_plans_by_row", "_copies")


def require_move(game: Game) -> None:
    require(isinstance(game, Game), f"act takes a Game, not {short_repr(game)}")
    require(not game.is_over, "The game is over, so there is no move to make")


def is_first_move(game: Game) -> bool:
    """Whether the player to move has not yet moved in this episode."""
    episode = episode_of(game)
    has_moved = (mover == game.player for _, mover, *_ in episode.entries(_MOVES_A_ROUND))
    return episode.length < _MOVES_A_ROUND and not any(has_moved)


def _position(game: Game) -> bytes:
    """What the mover sees, which is the same in a resampled copy."""
    return game.observe(game.player).tobytes()


def _plan(game: Game, step: list[int]) -> Plan:
    """Plays the step out on `game`."""
    plan = {}
    for made, following in pairwise(move for move in step if move != NO_MOVE):
        game.play(made)
        plan[_position(game)] = following
    return plan
