"""The worst plays so far, kept as little more than their moves.

A deal follows from its number, and a house bot's moves from the position. All other moves are noted as they
are made, since a player that samples or remembers would not make them again. Noting changes no play.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rummy_env._games.episode import Episode
from rummy_env._support.arrays import Flags, Numbers
from rummy_env.game import Game, game_of
from rummy_env.players import Player, play_episodes
from rummy_env.rules import BaseRules

# The steps of the players that are no house bots: each time some rows, and a step at each.
Steps = list[tuple[Numbers, Numbers]]


class Play(NamedTuple):
    """One deal, or match, with the agent in one seat. The worse comes first, and then the earlier."""

    points: int
    deal: int
    seat: int
    occupants: list[int]  # By seat, a place among the players.
    length: int  # In moves. After a forfeit, the game is not over by then.
    noted: list[tuple[int, bool]]  # Each move of those that are no house bots, and whether it began a step.


class WorstPlays:
    """Let it `consider` each batch of tables."""

    def __init__(self, count: int, rules: BaseRules, key: int, players: Sequence[Player]) -> None:
        self._count, self._rules, self._key = count, rules, key
        self.players = players
        self.plays: list[Play] = []

    def consider(
        self,
        points: Numbers,
        deals: Numbers,
        seats: Numbers,
        occupants: Numbers,
        lengths: Numbers,
        steps: Steps,
    ) -> None:
        rows = np.argsort(points, kind="stable")[: self._count]
        if len(self.plays) == self._count:
            rows = rows[points[rows] <= self.plays[-1].points]
        noted = _noted(steps, np.isin(np.arange(len(points)), rows)) if len(rows) else {}
        for row in rows.tolist():
            about = int(points[row]), int(deals[row]), int(seats[row]), occupants[row].tolist()
            self.plays.append(Play(*about, int(lengths[row]), noted.get(row, [])))
        self.plays = sorted(self.plays)[: self._count]

    def start(self, play: Play) -> Game:
        """As it was dealt."""
        table = np.array([play.occupants]), self._key, np.array([play.deal])
        return game_of(
            Episode(self._rules, play_episodes(self._rules, self.players, *table, waves=[]).tables)
        )

    def moves(self, play: Play, game: Game) -> Iterator[tuple[int, bool]]:
        """Each move in turn, which the caller is to make in `game`, and whether it began a step."""
        noted = iter(play.noted)
        for _ in range(play.length):
            player = self.players[play.occupants[game.player]]
            yield (player.move(game, False), True) if player.is_house_bot else next(noted)


def _noted(all_steps: Steps, wanted: Flags) -> dict[int, list[tuple[int, bool]]]:
    noted: dict[int, list[tuple[int, bool]]] = {}
    for rows, steps in all_steps:
        if (chosen := wanted[rows]).any():
            for row, step in zip(rows[chosen].tolist(), steps[chosen].tolist(), strict=True):
                moves = ((move, place == 0) for place, move in enumerate(step) if move >= 0)
                noted.setdefault(row, []).extend(moves)
    return noted
