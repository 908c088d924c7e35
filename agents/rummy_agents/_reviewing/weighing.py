"""What a move costs beside another, and which of a seat's moves deserve more rollouts."""

import heapq
import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import stdtrit

from rummy_agents._search import Rollouts
from rummy_env.game import Game

# A clear mistake costs this much, by so many standard errors, over so many worlds. A few worlds can miss
# the rare disaster that the played move guards against, and then their spread is too small as well.
LEAST_COST = 2.0
CONFIDENCE = 3.0
LEAST_WORLDS = 64

_FIRST_WORLDS = (2, 8)  # At least and at most, as the budget allows.
_MOVES_A_WORLD = 200  # A generous guess, for both rollouts.
_MOST_WORLDS = 4096
_WORK_AT_ONCE = 100_000


class Dispute:
    """A position where the reviewer would have played another move. Both are tried in the same worlds."""

    def __init__(self, game: Game, played: int, preferred: int, key: int) -> None:
        self._game, self._actions, self._key = game, (preferred, played), key
        self.worlds = self._work = self._total = self._squares = 0

    def try_more(self, rollouts: Rollouts, first_worlds: int) -> None:
        """After the first worlds, double them, or add as many as take a moment."""
        more = first_worlds
        if self.worlds:
            more = max(1, min(self.worlds, _WORK_AT_ONCE * self.worlds // self._work))
        before = rollouts.work
        gains = rollouts.gains(self._game, *self._actions, self._key, self.worlds, more)
        self.worlds += more
        self._work += rollouts.work - before
        self._total += int(gains.sum())
        self._squares += int((gains**2).sum())

    @property
    def cost(self) -> float:
        return self._total / self.worlds

    @property
    def noise(self) -> float:
        """How far the 95% interval of the cost reaches to each side."""
        return float(stdtrit(self.worlds - 1, 0.975)) * self._error

    @property
    def is_mistake(self) -> bool:
        return self.worlds >= LEAST_WORLDS and self.cost >= max(LEAST_COST, CONFIDENCE * self._error)

    @property
    def is_settled(self) -> bool:
        """Whether it is surely no mistake, or its cost is known to a tenth."""
        if self.worlds >= LEAST_WORLDS and self.cost + CONFIDENCE * self._error < LEAST_COST:
            return True
        return self.worlds >= _MOST_WORLDS or (
            self.worlds >= 4 * LEAST_WORLDS and self.noise < self.cost / 10
        )

    @property
    def urgency(self) -> float:
        """It grows with what the move may well cost, and falls with the worlds that it has had."""
        return max(self.cost + self._error, LEAST_COST) ** 2 / self.worlds

    @property
    def _error(self) -> float:
        return math.sqrt((self.worlds * self._squares - self._total**2) / (self.worlds - 1)) / self.worlds


def weigh(
    disputes: Sequence[Dispute], rollouts: Rollouts, budget: float, tell: Callable[[float], None]
) -> None:
    """Try each dispute in a few worlds, and spend the rest of the budget on the most urgent ones.

    `tell` is given the share of the budget that is spent.
    """
    start, queue = rollouts.work, [(-math.inf, place) for place in range(len(disputes))]
    first_worlds = int(
        np.clip(budget / (len(disputes) * _MOVES_A_WORLD * rollouts.move_work + 1), *_FIRST_WORLDS)
    )
    while queue:
        _, place = heapq.heappop(queue)
        dispute = disputes[place]
        if dispute.worlds and rollouts.work - start >= budget:
            return
        dispute.try_more(rollouts, first_worlds)
        if not dispute.is_settled:
            heapq.heappush(queue, (-dispute.urgency, place))
        tell(min(1.0, (rollouts.work - start) / budget))
