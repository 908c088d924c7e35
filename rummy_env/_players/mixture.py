"""Several players as one: a member is drawn for each seat of each episode."""

import math
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.streams import LINEUP_STREAM, fork
from rummy_env._engine.table import SEATS, Tables, stream
from rummy_env._players.episodes import asking, steps_of_all
from rummy_env._players.player import Player, Turns, is_first_move, require_move
from rummy_env._support.arrays import Numbers
from rummy_env._support.checks import require, short_repr
from rummy_env._support.seeds import derive_seed
from rummy_env.game import Game
from rummy_env.games import spec_of
from rummy_env.rules import BaseRules


class Mixture(Player):
    """At a table it draws from the table's random stream, and in `act` from a stream of its own.

    Its `members` are never mixtures: those of an inner one share that one's weight.
    """

    def __init__(self, pairs: Iterable[tuple[Player, Any]], seed: int = 0) -> None:
        pairs = list(pairs)
        require(pairs, "The mixture is empty")
        thresholds([weight for _, weight in pairs])
        self.members, self.weights = map(list, zip(*_flattened(pairs), strict=True))
        self.thresholds = thresholds(self.weights)
        self.name = ", ".join(member.name for member in self.members)
        self.needs_history = any(member.needs_history for member in self.members)
        self.history_length = max(member.history_length for member in self.members)
        self.has_memory = any(member.has_memory for member in self.members)
        encoding, *others = {member.encoding for member in self.members}
        self.encoding = "plain" if others else encoding
        self._random = np.random.default_rng(derive_seed(seed, "mixture"))
        self._acting: dict[int, Player] = {}  # By seat.

    def choose(self, turns: Turns) -> Numbers:
        numbers, actions = self._drawn(turns), np.empty_like(turns.rows)
        for number in np.unique(numbers):
            member, own = self.members[number], numbers == number
            ask = member.actions if member.encoding == self.encoding else member.moves
            actions[own] = ask(turns.only(own))
        return actions

    def steps(self, turns: Turns) -> Numbers:
        return steps_of_all(asking(self.members), self._drawn(turns), turns)

    def move(self, game: Game, starts: bool, learner: int | None = None) -> int:
        return self.member_at(game).move(game, starts, learner)

    def is_within_step(self, game: Game) -> bool:
        return self.member_at(game).is_within_step(game)

    def act(self, game: Game) -> int:
        """`game` may be a resampled copy, whose stream is another at each move."""
        require_move(game)
        if game.player not in self._acting or is_first_move(game):
            self._acting[game.player] = self.member_at(None)
        return self._acting[game.player].act(game)

    def member_at(self, game: Game | None) -> Player:
        if game is None:
            return self.members[np.searchsorted(self.thresholds, self._random.random(), "right")]
        return self.members[self._drawn(Turns.of(game))[0]]

    def fresh_copy(self) -> Self:
        return self.replaced(members=[member.fresh_copy() for member in self.members], _acting={})

    def sampling(self, seed: int) -> Self:
        members = enumerate(self.members)
        return self.replaced(members=[one.sampling(derive_seed(seed, f"member {n}")) for n, one in members])

    def seek(self, place: int) -> None:
        for member in self.members:
            member.seek(place)

    def for_tables(self, rules: BaseRules) -> Self:
        return self.replaced(members=[member.for_tables(rules) for member in self.members])

    def _drawn(self, turns: Turns) -> Numbers:
        chances = np.empty(len(turns.rows))
        spec_of(turns.array.rules).kernel(_write_chances)(turns.array.tables, turns.rows, chances)
        return np.searchsorted(self.thresholds, chances, "right")


def thresholds(weights: list[Any]) -> NDArray[np.float64]:
    """Weights as probabilities, added up."""
    for weight in weights:
        number = weight.item() if isinstance(weight, np.generic) else weight  # A float32 cannot hold 1e100.
        usable = isinstance(number, Real) and not isinstance(number, bool) and 0 <= number < 1e100  # type: ignore[operator]
        require(usable, f"A player's weight must be a finite number of 0 or more, not {short_repr(weight)}")
    require(math.fsum(weights) > 0, "The players' weights are all 0")
    sums = np.cumsum(np.array(weights, np.float64))
    return sums / sums[-1]


def _flattened(pairs: list[tuple[Player, Any]]) -> Iterator[tuple[Player, Any]]:
    for player, weight in pairs:
        if isinstance(player, Mixture):
            shares = np.diff(player.thresholds, prepend=0) * float(weight)
            yield from zip(player.members, shares.tolist(), strict=True)
        else:
            yield player, weight if isinstance(weight, int) else float(weight)


def _write_chances(tables: Tables, rows: Numbers, chances: NDArray[np.float64]) -> None:
    """A number from 0 to 1 for each mover, which stays the same through the episode."""
    for i in range(len(rows)):
        table = tables[rows[i]]
        key = fork(stream(table, LINEUP_STREAM), SEATS + 1 + table.player)  # The lineup uses those before.
        chances[i] = (key & 0xFFFF_FFFF) / 2**32
