"""The worst plays so far, kept as little more than their moves.

A deal follows from its number, and a house bot's moves from the position. All other moves are noted as they
are made, since a player that samples or remembers would not make them again. Noting changes no play.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rummy_agents._evaluation.guards import Wrapper
from rummy_env._games.episode import Episode
from rummy_env._players import Player, Turns, play_episodes
from rummy_env._support.arrays import Flags, Numbers
from rummy_env.game import Game, game_of
from rummy_env.rules import BaseRules


class Play(NamedTuple):
    """One deal, or match, with the agent in one seat. The worse comes first, and then the earlier."""

    points: int
    deal: int
    seat: int
    occupants: list[int]  # By seat, a place among the players.
    length: int  # In moves. After a forfeit, the game is not over by then.
    noted: list[tuple[int, bool]]  # Each move of those that are no house bots, and whether it began a step.


class WorstPlays:
    """Seat its `players` in place of the given ones, and let it `consider` each batch of tables."""

    def __init__(self, count: int, rules: BaseRules, key: int, players: Sequence[Player]) -> None:
        self._count, self._rules, self._key = count, rules, key
        self._steps: list[tuple[Numbers, Numbers]] = []  # In this batch: some rows, and a step at each.
        self.players = [one if _is_bot(one) else _Noting(one, self._steps) for one in players]
        self.plays: list[Play] = []

    def consider(
        self, points: Numbers, deals: Numbers, seats: Numbers, occupants: Numbers, lengths: Numbers
    ) -> None:
        rows = np.argsort(points, kind="stable")[: self._count]
        if len(self.plays) == self._count:
            rows = rows[points[rows] < self.plays[-1].points]
        noted = self._noted(np.isin(np.arange(len(points)), rows)) if len(rows) else {}
        for row in rows.tolist():
            about = int(points[row]), int(deals[row]), int(seats[row]), occupants[row].tolist()
            self.plays.append(Play(*about, int(lengths[row]), noted.get(row, [])))
        self.plays = sorted(self.plays)[: self._count]
        self._steps.clear()

    def start(self, play: Play) -> Game:
        """As it was dealt."""
        table = np.array([play.occupants]), self._key, np.array([play.deal])
        return game_of(Episode(self._rules, play_episodes(self._rules, self.players, *table, waves=[])))

    def moves(self, play: Play, game: Game) -> Iterator[tuple[int, bool]]:
        """Each move in turn, which the caller is to make in `game`, and whether it began a step."""
        noted = iter(play.noted)
        for _ in range(play.length):
            player = self.players[play.occupants[game.player]]
            yield (player.move(game, False), True) if _is_bot(player) else next(noted)

    def _noted(self, wanted: Flags) -> dict[int, list[tuple[int, bool]]]:
        noted: dict[int, list[tuple[int, bool]]] = {}
        for rows, steps in self._steps:
            if (chosen := wanted[rows]).any():
                for row, step in zip(rows[chosen].tolist(), steps[chosen].tolist(), strict=True):
                    moves = ((move, place == 0) for place, move in enumerate(step) if move >= 0)
                    noted.setdefault(row, []).extend(moves)
        return noted


class _Noting(Wrapper):
    def __init__(self, player: Player, steps: list[tuple[Numbers, Numbers]]) -> None:
        super().__init__(player)
        self._steps = steps

    def steps(self, turns: Turns) -> Numbers:
        steps = self.player.steps(turns)
        self._steps.append((turns.rows.astype(np.int32), steps.astype(np.int16)))
        return steps


def _is_bot(player: Player) -> bool:
    return player.bot != Player.bot
