"""A pool of opponents that can change while episodes are under way."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.lineups import LEARNER, Pool
from rummy_env._players.actor import ActorPlayer
from rummy_env._players.kinds import Opponents, as_opponents, identity, with_weights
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
        self._places = np.arange(len(self.players), dtype=np.int32)  # Of each player, among the entries.

    def __setstate__(self, state: dict[str, Any]) -> None:
        places = np.arange(len(state["players"]), dtype=np.int32)
        vars(self).update({"_places": np.where(places < len(state["entries"]), places, GONE)} | state)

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
        places = list(range(len(entries)))
        place_of = {identity(given): place for place, (given, _) in enumerate(entries)}
        staying = {old: place_of.get(identity(given), GONE) for old, (given, _) in enumerate(self.entries)}
        for old in np.unique(occupants[occupants != LEARNER]).tolist():
            numbers[old] = place = staying.get(self._places[old], GONE)
            # An actor's copies finish their episodes, and the next ones get copies of it as it is now.
            if place == GONE or isinstance(self.players[old], ActorPlayer):
                numbers[old] = len(players)
                players.append(self.players[old])
                places.append(place)
        occupants[...] = numbers[occupants]
        self.entries, self.players, self._places = entries, players, np.array(places, np.int32)
        self.draw = draw._replace(bots=np.array([player.bot for player in players], np.int64))

    def seated(self, lineups: NDArray[np.void], rows: Numbers) -> NDArray[np.int32]:
        """For these tables, the place in the pool of each opponent, in turn order from the learner."""
        seats = self._others.take(lineups["learner"][rows], axis=0)
        return self._places.take(lineups["occupants"][rows[:, None], seats])
