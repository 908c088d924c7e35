"""Moves played out to the end of the hand, each in the same imagined worlds."""

from itertools import zip_longest

import numpy as np

from rummy_env._engine import kernels
from rummy_env._engine.lineups import roll_out
from rummy_env._engine.table import NO_MOVE, Tables
from rummy_env._support.arrays import Numbers
from rummy_env._tables import TableArray
from rummy_env.game import Game, episode_of
from rummy_env.games import spec_of
from rummy_env.players import Player, PolicyPlayer, Turns, as_player
from rummy_env.records import single_hand
from rummy_env.rules import BaseRules

BOT = "expert-v0"
MAX_ROLLOUT_TURNS = 100  # A rollout that lasts longer counts as blocked.

_TABLES_AT_ONCE = 2048
_POINTS_IN_REACH = 300  # Of a match's target. From further away, its end would add only noise and work.

# Work is counted and not timed, so that it is the same on every machine. A unit is about a microsecond.
_POLICY_MOVE_WORK = 25
_POLICY_CALL_WORK = 250


class Rollouts:
    """`bot` plays the other seats, and `own` the mover's if it is a house bot or a policy with no memory.

    Any other would be too slow, or would take what it imagined for what it saw, so `bot` stands in for it.
    """

    def __init__(self, rules: BaseRules, own: Player | None = None, bot: str = BOT) -> None:
        self._others = as_player(bot, rules)
        self.own = own if own is not None and _can_roll_out(own) else self._others
        self.work = 0  # Of all rollouts so far.
        self.move_work = spec_of(rules).move_work(rules)

    def points(self, game: Game, actions: Numbers, key: int, first_world: int, worlds: int) -> Numbers:
        """The mover's net points for the hand, with a row for each action and a column for each world.

        A world depends on the key, its number and what the mover knows, and on nothing else.
        """
        end, stride, parts = first_world + worlds, max(1, _TABLES_AT_ONCE // len(actions)), []
        for first in range(first_world, end, stride):
            array, moves = self._set_out(game, actions[:, None], key, first, min(stride, end - first))
            self._play(array, array.rows, moves, game.player, game.turn + MAX_ROLLOUT_TURNS)
            parts.append(_points(array, game.player, len(actions)))
        return np.hstack(parts)

    def gains(
        self, game: Game, moves: list[int], others: list[int], key: int, first_world: int, worlds: int
    ) -> Numbers:
        """The points after some moves of the mover's less those after others, in each world.

        Where both lead to the same table once the turn is over, as two orders of play do, it stops there.
        The bonuses for winning a game may only be put off. So if they are within reach, the points are those
        of the rest of the match. Otherwise they are those of the hand, with no such bonus.
        """
        is_whole_match = _bonuses_are_in_reach(game)
        game = game if is_whole_match else single_hand(game)
        both = np.array(list(zip_longest(moves, others, fillvalue=NO_MOVE)), np.int64).T
        array, first_moves = self._set_out(game, both, key, first_world, worlds)
        self._play(array, array.rows, first_moves, game.player, game.turn + 1)
        differs = np.not_equal(*np.split(array.states(), 2)).any(axis=1)
        rows = array.rows[np.tile(differs, 2)]
        self._play(array, rows, np.full((len(rows), 1), NO_MOVE), game.player, game.turn + MAX_ROLLOUT_TURNS)
        if is_whole_match:
            self._finish_matches(array, rows)
        return np.subtract(*array.tables["net"][:, game.player].astype(np.int64).reshape(2, -1))

    def _finish_matches(self, array: TableArray, rows: Numbers) -> None:
        """The bot plays every seat of the later hands, so that more of them favour nobody."""
        tables, bots = array.tables, np.full(array.rules.players, self._others.bot)
        while len(rows := rows[~tables["over"][rows]]):
            for row in rows.tolist():
                array.spec.kernel(kernels.resume)(tables[row : row + 1])
            moves = np.full((len(rows), 1), NO_MOVE)
            made = array.spec.kernel(roll_out)(tables, rows, moves, bots, array.rules.max_turns + 1)
            self.work += self.move_work * made

    def _set_out(
        self, game: Game, actions: Numbers, key: int, first_world: int, worlds: int
    ) -> tuple[TableArray, Numbers]:
        """A table for each row of `actions` in each world, and its row of moves."""
        array, imagined = (
            TableArray(game.rules, len(actions) * worlds),
            _imagined(game, key, first_world, worlds),
        )
        array.tables.view(np.uint8).reshape(len(actions), -1)[:] = imagined.view(np.uint8)
        self.work += self.move_work * worlds
        return array, np.ascontiguousarray(actions.repeat(worlds, axis=0))

    def _play(self, array: TableArray, rows: Numbers, moves: Numbers, seat: int, last_turn: int) -> None:
        tables, bots = array.tables, np.full(array.rules.players, self._others.bot)
        bots[seat] = self.own.bot
        while True:
            self.work += self.move_work * array.spec.kernel(roll_out)(tables, rows, moves, bots, last_turn)
            rows = rows[~tables["hand_over"][rows] & (tables["turn"][rows] < last_turn)]
            if len(rows) == 0:
                return
            moves = np.ascontiguousarray(self.own.steps(Turns(array, rows, np.zeros(len(rows), np.bool_))))
            self.work += _POLICY_CALL_WORK + _POLICY_MOVE_WORK * len(rows)


def _bonuses_are_in_reach(game: Game) -> bool:
    rules = game.rules
    has_bonuses = any(getattr(rules, bonus, 0) for bonus in ("game_bonus", "box_bonus"))
    return has_bonuses and 0 < (rules.target_score or 0) <= max(game.scores) + _POINTS_IN_REACH


def _points(array: TableArray, seat: int, actions: int) -> Numbers:
    return array.tables["hand_net"][:, seat].astype(np.int64).reshape(actions, -1)


def _can_roll_out(player: Player) -> bool:
    return player.is_house_bot or (isinstance(player, PolicyPlayer) and not player.extras)


def _imagined(game: Game, key: int, first_world: int, count: int) -> Tables:
    episode = episode_of(game)
    worlds = np.tile(episode.tables.view(np.uint8), count).view(episode.tables.dtype)
    episode.spec.kernel(kernels.resample_each)(worlds, np.full(count, game.player), key, first_world)
    episode.spec.improve_hands(worlds)
    return worlds
