"""Moves played out to the end of the hand, each in the same imagined worlds."""

import numpy as np

from rummy_agents._search.likely_hands import improve_hands
from rummy_env._engine import interface
from rummy_env._engine.flow import house_move, move
from rummy_env._engine.lineups import NOT_A_BOT
from rummy_env._engine.streams import fork
from rummy_env._engine.table import NO_MOVE, Tables
from rummy_env._games.one_deck.spec import OneDeckSpec
from rummy_env._players import Player, PolicyPlayer, Turns, as_player
from rummy_env._support.arrays import Numbers
from rummy_env._tables import TableArray
from rummy_env.game import Game, episode_of
from rummy_env.rules import BaseRules, ManipulationRules

BOT = "expert-v0"
MAX_ROLLOUT_TURNS = 100  # A rollout that lasts longer counts as blocked.

_TABLES_AT_ONCE = 2048

# Work is counted and not timed, so that it is the same on every machine. A unit is about a microsecond.
_MOVE_WORK = 2
_SOLVED_MOVE_WORK = (80, 500)  # Manipulation solves each position: at two players, and with two decks.
_POLICY_MOVE_WORK = 25
_POLICY_CALL_WORK = 250


class Rollouts:
    """`BOT` plays the other seats, and `own` the mover's if it is a house bot or a policy with no memory.

    Any other would be too slow, or would take what it imagined for what it saw, so `BOT` stands in for it.
    """

    def __init__(self, rules: BaseRules, own: Player | None = None) -> None:
        self._others = as_player(BOT, rules)
        self.own = own if own is not None and _can_roll_out(own) else self._others
        self.work = 0  # Of all rollouts so far.
        is_solved = isinstance(rules, ManipulationRules)
        self.move_work = _SOLVED_MOVE_WORK[rules.players > 2] if is_solved else _MOVE_WORK

    def points(self, game: Game, actions: Numbers, key: int, first_world: int, worlds: int) -> Numbers:
        """The mover's net points for the hand, with a row for each action and a column for each world.

        A world depends on the key, its number and what the mover knows, and on nothing else.
        """
        end, stride, parts = first_world + worlds, max(1, _TABLES_AT_ONCE // len(actions)), []
        for first in range(first_world, end, stride):
            array, moves = self._set_out(game, actions, key, first, min(stride, end - first))
            self._play(array, array.rows, moves, game.player, game.turn + MAX_ROLLOUT_TURNS)
            parts.append(_points(array, game.player, len(actions)))
        return np.hstack(parts)

    def gains(self, game: Game, action: int, other: int, key: int, first_world: int, worlds: int) -> Numbers:
        """The points of one action less those of another, in each world.

        Where both lead to the same table once the turn is over, as two orders of play do, it stops there.
        """
        array, moves = self._set_out(game, np.array([action, other], np.int64), key, first_world, worlds)
        self._play(array, array.rows, moves, game.player, game.turn + 1)
        differs = np.not_equal(*np.split(array.states(), 2)).any(axis=1)
        rows = array.rows[np.tile(differs, 2)]
        self._play(array, rows, np.full((len(rows), 1), NO_MOVE), game.player, game.turn + MAX_ROLLOUT_TURNS)
        return np.subtract(*_points(array, game.player, 2))

    def _set_out(
        self, game: Game, actions: Numbers, key: int, first_world: int, worlds: int
    ) -> tuple[TableArray, Numbers]:
        """A table for each action in each world, and its row of moves."""
        array, imagined = (
            TableArray(game.rules, len(actions) * worlds),
            _imagined(game, key, first_world, worlds),
        )
        array.tables.view(np.uint8).reshape(len(actions), -1)[:] = imagined.view(np.uint8)
        self.work += self.move_work * worlds
        return array, actions.repeat(worlds)[:, None]

    def _play(self, array: TableArray, rows: Numbers, moves: Numbers, seat: int, last_turn: int) -> None:
        tables, bots = array.tables, np.full(array.rules.players, self._others.bot)
        bots[seat] = self.own.bot
        while True:
            self.work += self.move_work * array.spec.kernel(_play_on)(tables, rows, moves, bots, last_turn)
            rows = rows[~tables["hand_over"][rows] & (tables["turn"][rows] < last_turn)]
            if len(rows) == 0:
                return
            moves = np.ascontiguousarray(self.own.steps(Turns(array, rows, np.zeros(len(rows), np.bool_))))
            self.work += _POLICY_CALL_WORK + _POLICY_MOVE_WORK * len(rows)


def _points(array: TableArray, seat: int, actions: int) -> Numbers:
    return array.tables["hand_net"][:, seat].astype(np.int64).reshape(actions, -1)


def _can_roll_out(player: Player) -> bool:
    inner = getattr(player, "player", player)  # A user's player comes wrapped.
    return player.bot != NOT_A_BOT or (isinstance(inner, PolicyPlayer) and not inner.extras)


def _imagined(game: Game, key: int, first_world: int, count: int) -> Tables:
    episode = episode_of(game)
    worlds = np.empty(count, episode.spec.table_type)
    episode.spec.kernel(_resample)(episode.tables, worlds, key, first_world)
    if isinstance(episode.spec, OneDeckSpec):
        episode.spec.kernel(improve_hands)(worlds)
    return worlds


def _resample(position: Tables, worlds: Tables, key: int, first_world: int) -> None:
    for i in range(len(worlds)):
        worlds[i] = position[0]
        interface.resample(worlds[i], position[0].player, fork(key, first_world + i))


def _play_on(tables: Tables, rows: Numbers, moves: Numbers, bots: Numbers, last_turn: int) -> int:
    """At each table, make its row of moves and then those of the seats' house bots. Gives how many in all."""
    total = 0
    for i in range(len(rows)):
        table, made = tables[rows[i]], 0
        while not table.hand_over and table.turn < last_turn:
            if made < moves.shape[1] and moves[i, made] != NO_MOVE:
                action = moves[i, made]
                made += 1
            elif bots[table.player] != NOT_A_BOT:
                action = house_move(table, bots[table.player])
            else:
                break
            move(table, action)
            total += 1
    return total
