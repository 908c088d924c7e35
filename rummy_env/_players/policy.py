"""A function from observations to actions, under any encoding, as a player."""

from collections.abc import Collection
from functools import cached_property
from types import FunctionType
from typing import Any, Self

import numpy as np

from rummy_env._engine.log import MAX_LAST_MOVES
from rummy_env._players.player import Player, PlayerError, Turns
from rummy_env._players.protocols import Policy, declared_encoding, parameters_of
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import FAILURES, require, whole_number
from rummy_env._support.sampling import draw_actions
from rummy_env._support.seeds import derive_seed
from rummy_env._tables import whole_numbers
from rummy_env.games import encoding_of

_FOR_A_MEMORY = frozenset({"tables", "seats", "starts"})
_ESTIMATES = ("probabilities", "values")
_TOLERANCE = 1e-3  # Of a sum of probabilities.
_HISTORY_LENGTH = 32  # By default.


class PolicyPlayer(Player):
    """A callable over batches. It also gets `last_moves`, `tables`, `seats` and `starts` if it names them.

    A subclass may be callable itself, in place of a `policy`.
    """

    policy: Any = None
    extras: frozenset[str] = frozenset()
    _random: np.random.Generator | None = None  # While it `sample`s.
    _seed = 0
    _is_drawn_for = False  # Whether this class draws its moves, since the policy itself cannot be told to.

    def __init__(self, policy: Policy, name: str) -> None:
        self.policy, self.name, self.version = policy, name, getattr(policy, "version", None)
        self.encoding, named = declared_encoding(policy), parameters_of(getattr(policy, "forward", policy))
        estimates = filter(callable, (getattr(policy, name, None) for name in _ESTIMATES))
        if "last_moves" in named.union(*map(parameters_of, estimates)):
            length = getattr(getattr(policy, "__self__", None), "history_length", _HISTORY_LENGTH)
            length = getattr(policy, "history_length", length)
            self.history_length = whole_number(f"The history_length of {name}", length, 0, MAX_LAST_MOVES)
        self.needs_history = self.history_length > 0
        self.extras = (_FOR_A_MEMORY | self._history_extra) & named

    @cached_property
    def has_memory(self) -> bool:  # type: ignore[override]
        return bool(getattr(self.policy, "has_memory", self.extras & _FOR_A_MEMORY))

    @property
    def _history_extra(self) -> set[str]:
        return {"last_moves"} if self.needs_history else set()

    def choose(self, turns: Turns) -> Numbers:
        if self.sample and self._is_drawn_for:
            return self._drawn(turns)
        try:
            return self._answer(turns)
        except FAILURES as problem:
            raise self._failure(problem, turns.array.game(self._failing_row(turns))) from problem

    def probabilities_at(self, turns: Turns) -> Floats | None:
        actions = encoding_of(turns.array.rules, self.encoding).action_count
        return self._estimates("probabilities", turns, (len(turns.rows), actions))

    def legal_probabilities(self, turns: Turns, rows: Numbers, actions: Numbers) -> Any:
        """Those of all the legal moves, which are given as pairs. They must add up to 1 in each row."""

        def refuse(wrong: Flags, problem: str) -> None:
            if wrong.any():
                game = turns.array.game(turns.rows[wrong.argmax()])
                raise PlayerError(f"The probabilities of {self.name} {problem}", game)

        given: Any = self.probabilities_at(turns)
        legal = given[rows, actions].astype(np.float64)
        sums = np.bincount(rows, legal)
        refuse(given @ np.ones(given.shape[1], np.float32) - sums > _TOLERANCE / 100, "fall on illegal moves")
        refuse(np.abs(sums - 1) > _TOLERANCE, f"add up to {sums[np.abs(sums - 1).argmax()]:.4g}, not 1")
        return legal

    def values_at(self, turns: Turns) -> Floats | None:
        return self._estimates("values", turns, (len(turns.rows),))

    def fresh_copy(self) -> Player:
        """A function that only names `starts` or the like is told when to forget, so all seats share it."""
        if isinstance(self.policy, FunctionType) and vars(self.policy).get("has_memory") and not self.remake:
            raise self._copy_failure(TypeError("it is a function"))
        return super().fresh_copy()

    def sampling(self, seed: int) -> Self:
        """A policy with memory makes its own moves, since that is how its memory is kept up."""
        can_draw = self.sample is None and hasattr(self, "probabilities") and not self.has_memory
        if self.sample is not False and not can_draw:
            return self
        random = np.random.default_rng(derive_seed(seed, "agent"))
        return self.replaced(sample=True, reload=None, _random=random, _seed=seed, _is_drawn_for=can_draw)

    def seek(self, place: int) -> None:
        if self.sample and self._random:  # Its twins at other tables share the generator.
            stream = np.random.PCG64([derive_seed(self._seed, "agent"), place])
            self._random.bit_generator.state = stream.state

    def __getattr__(self, name: str) -> Any:
        """`probabilities` and `values`, if the policy has them."""
        if name not in _ESTIMATES:
            raise AttributeError(name)
        return getattr(self.policy, name)

    def _drawn(self, turns: Turns) -> Numbers:
        assert self._random
        masks = turns.view(self.encoding)[1]
        probabilities = np.zeros(masks.shape)
        probabilities[masks] = self.legal_probabilities(turns, *masks.nonzero())
        return draw_actions(probabilities, self._random)

    def _answer(self, turns: Turns) -> Numbers:
        answer = self._call(self if self.policy is None else self.policy, self.extras, turns)
        return whole_numbers(answer, len(turns.rows))

    def _estimates(self, name: str, turns: Turns, shape: tuple[int, ...]) -> Floats | None:
        if (function := getattr(self, name, None)) is None:
            return None
        try:
            extras = (self.extras | self._history_extra) & parameters_of(function)
            answer = self._call(function, extras, turns)
            numbers: Any = np.asarray(answer).reshape(shape)
            low, high = (-1e100, 1e100) if name == "values" else (0, 1.001)
            require(low <= float(numbers.min()) and float(numbers.max()) < high, "a number is out of range")
        except FAILURES as error:
            problem = " ".join(f"{type(error).__name__}: {error}".split())
            message = f"The player {self.name} gave no usable {name}. {problem}"
            raise PlayerError(message, turns.array.game(turns.rows[0])) from error
        return numbers

    def _call(self, function: Any, extras: Collection[str], turns: Turns) -> Any:
        given = {name: self._extra(name, turns) for name in extras}
        with self.workspace:
            return function(*turns.view(self.encoding), **given)

    def _extra(self, name: str, turns: Turns) -> Any:
        if name == "last_moves":
            return turns.array.last_moves(self.history_length, turns.seats, turns.rows)
        if name == "tables":
            return turns.rows + turns.first_table
        return turns.seats if name == "seats" else turns.starts.copy()

    def _failing_row(self, turns: Turns) -> int:
        """A row on which it also fails by itself, found by halving. One with memory is not asked again."""
        while (half := len(turns.rows) // 2) and not self.has_memory:
            try:
                self._answer(turns.only(slice(half)))
            except FAILURES:
                turns = turns.only(slice(half))
            else:
                turns = turns.only(slice(half, None))
        return int(turns.rows[0])
