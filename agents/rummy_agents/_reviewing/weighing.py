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


class Disagreement:
    """A position from which the reviewer would have played the turn otherwise. Both get the same worlds."""

    def __init__(self, game: Game, played: list[int], preferred: list[int], key: int) -> None:
        self.game, self.played, self.preferred, self._key = game, played, preferred, key
        self.worlds = self._work = self._total = self._squares = 0

    def try_more(self, rollouts: Rollouts, first_worlds: int) -> None:
        """After the first worlds, double them. No call adds more than take a moment, for Ctrl-C's sake."""
        if self.worlds:
            self._try(rollouts, max(1, min(self.worlds, _WORK_AT_ONCE * self.worlds // self._work)))
        at_once = max(1, _WORK_AT_ONCE // (_MOVES_A_WORLD * rollouts.move_work))
        while self.worlds < first_worlds:
            self._try(rollouts, min(at_once, first_worlds - self.worlds))

    def _try(self, rollouts: Rollouts, worlds: int) -> None:
        before = rollouts.work
        gains = rollouts.gains(self.game, self.preferred, self.played, self._key, self.worlds, worlds)
        self.worlds += worlds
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
    disagreements: Sequence[Disagreement], rollouts: Rollouts, budget: float, advance: Callable[[float], None]
) -> None:
    """Try each disagreement in a few worlds, and spend the rest of the budget on the most urgent ones.

    `advance` is given the share of the budget that is spent.
    """
    start, queue = rollouts.work, [(-math.inf, place) for place in range(len(disagreements))]
    first_worlds = int(
        np.clip(budget / (len(disagreements) * _MOVES_A_WORLD * rollouts.move_work + 1), *_FIRST_WORLDS)
    )
    while queue:
        _, place = heapq.heappop(queue)
        disagreement = disagreements[place]
        if disagreement.worlds and rollouts.work - start >= budget:
            return
        disagreement.try_more(rollouts, first_worlds)
        if not disagreement.is_settled:
            heapq.heappush(queue, (-disagreement.urgency, place))
        advance(min(1.0, (rollouts.work - start) / budget))
