"""A pool of opponents that can change while episodes are under way."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.lineups import ANY_SEAT, LEARNER, Pool
from rummy_env._players.kinds import Opponents, as_player, identity, with_weights
from rummy_env._players.mixture import thresholds
from rummy_env._players.player import Player
from rummy_env._support.arrays import Numbers
from rummy_env.rules import BaseRules

GONE = -1  # In an info: an opponent that has left the pool since it was seated.


class OpponentPool:
    """`players` are the pool's own, and after them those that are only finishing an episode."""

    entries: list[tuple[Any, Any]]  # The players as they were given, with their weights.
    players: list[Player]
    draw: Pool
    _places: NDArray[np.int32]  # Of each player, among the entries.

    def __init__(self, source: Opponents, rules: BaseRules, seat: int | None) -> None:
        self._rules, self._seat = rules, seat
        seats = np.arange(rules.players)
        self._others = (seats[:, None] + seats[1:]) % rules.players  # By seat, the seats after it.
        self._draw_from(with_weights(source))

    @property
    def needs_history(self) -> bool:
        return any(player.needs_history for player in self.players)

    def replace(self, source: Opponents, occupants: NDArray[Any]) -> None:
        """Draw from `source` from now on. `occupants` are renumbered, so that every seat keeps its player."""
        entries, players, places = self.entries, self.players, self._places
        self._draw_from(with_weights(source))
        place_of = {identity(given): place for place, (given, _) in enumerate(self.entries)}
        numbers = np.full(len(players) + 1, LEARNER)  # The last entry is for LEARNER, which is -1.
        for old in np.unique(occupants[occupants != LEARNER]).tolist():
            place = GONE if places[old] == GONE else place_of.get(identity(entries[places[old]][0]), GONE)
            # Copies with memory finish their episodes. The next ones get copies of the player as it is now.
            is_finishing = place == GONE or players[old].has_memory
            numbers[old] = len(self.players) if is_finishing else place
            if is_finishing:
                self.players.append(players[old])
                self._places = np.append(self._places, np.int32(place))
        occupants[...] = numbers[occupants]
        self.draw = self.draw._replace(bots=np.array([player.bot for player in self.players], np.int64))

    def seated(self, lineups: NDArray[np.void], rows: Numbers) -> NDArray[np.int32]:
        """For these tables, the place in the pool of each opponent, in turn order from the learner."""
        seats = self._others.take(lineups["learner"][rows], axis=0)
        return self._places.take(lineups["occupants"][rows[:, None], seats])

    def _draw_from(self, entries: list[tuple[Any, Any]]) -> None:
        players = [as_player(player, self._rules) for player, _ in entries]
        bots, seat = np.array([player.bot for player in players], np.int64), self._seat
        self.draw = Pool(
            bots, thresholds([weight for _, weight in entries]), ANY_SEAT if seat is None else seat
        )
        self.entries, self.players = entries, players
        self._places = np.arange(len(players), dtype=np.int32)
