"""A pool of opponents that can change while episodes are under way."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.lineups import LEARNER, Pool
from rummy_env._players.kinds import Opponents, PlayerLike, as_opponents, with_weights
from rummy_env._players.player import Player
from rummy_env._support.arrays import Numbers
from rummy_env.rules import BaseRules

GONE = -1  # In an info: an opponent that has left the pool since it was seated.


class OpponentPool:
    """`players` are the pool's own, and after them those that are only finishing an episode."""

    def __init__(self, source: Opponents, rules: BaseRules, seat: int | None) -> None:
        self._rules, self._seat = rules, seat
        seats = np.arange(rules.players)
        self._others = (seats[:, None] + seats[1:]) % rules.players  # By seat, the seats after it.
        self.entries = with_weights(source)
        self.players, self.draw = as_opponents(self.entries, rules, seat)

    @classmethod
    def restored(cls, players: list[Player], draw: Pool, rules: BaseRules) -> "OpponentPool":
        """From what a pickle of release 0.1.0 holds."""
        weights = np.diff(draw.thresholds, prepend=0).tolist()
        pool = cls(list(zip(players, weights, strict=True)), rules, None if draw.seat < 0 else draw.seat)
        pool.draw = pool.draw._replace(thresholds=draw.thresholds)
        return pool

    @property
    def needs_history(self) -> bool:
        return any(player.needs_history for player in self.players)

    def replace(self, source: Opponents, occupants: NDArray[Any]) -> None:
        """Draw from `source` from now on. `occupants` are renumbered, so that every seat keeps its player."""
        entries = with_weights(source)
        players, draw = as_opponents(entries, self._rules, self._seat)
        numbers = np.full(len(self.players) + 1, LEARNER)  # The last entry is for LEARNER, which is -1.
        staying = {_identity(given): number for number, (given, _) in enumerate(entries)}
        for old in np.unique(occupants[occupants != LEARNER]).tolist():
            new = staying.pop(_identity(self.entries[old][0]), None) if old < len(self.entries) else None
            if new is None:
                new = len(players)
                players.append(self.players[old])
            players[new], numbers[old] = self.players[old], new
        occupants[...] = numbers[occupants]
        self.entries, self.players = entries, players
        self.draw = draw._replace(bots=np.array([player.bot for player in players], np.int64))

    def seated(self, lineups: NDArray[np.void], rows: Numbers) -> NDArray[np.int32]:
        """For these tables, the place in the pool of each opponent, in turn order from the learner."""
        places = lineups["occupants"][rows[:, None], self._others.take(lineups["learner"][rows], axis=0)]
        if len(self.players) > len(self.entries):
            places[places >= len(self.entries)] = GONE
        return places


def _identity(player: PlayerLike) -> str | int:
    return player if isinstance(player, str) else id(player)
