"""Tables with players in their seats: house bots move here, and everyone else is waited for."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine import interface
from rummy_env._engine.flow import deal_if_due, has_move_at, house_move, move
from rummy_env._engine.log import Log, is_full, logged_move, next_episode
from rummy_env._engine.match import POINTS, POINTS_A_REWARD, reward_for
from rummy_env._engine.outputs import write_mask
from rummy_env._engine.streams import LINEUP_STREAM, below, fork
from rummy_env._engine.table import NO_MOVE, SEATS, Table, Tables, is_legal, stream
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import copy_record, prefetch
from rummy_env._support.arrays import Flags, Floats, Numbers

LEARNER = -1  # In a seat: the one who is outside the environment.
ANY_SEAT = -1
NOT_A_BOT = -1
MAX_REDEALS = 100
NO_LIMIT = 2**62

Lineup = Any
LINEUP = np.dtype(
    [
        ("occupants", "i4", SEATS),  # An index into the pool of players, or LEARNER.
        ("learner", "i4"),
        ("has_moved", "u1", SEATS),
        ("paid", "i4"),  # The learner's net points that rewards have covered.
        ("redeals", "i4"),  # Episodes in a row that ended before the learner's first move.
        ("episode_reward", "f8"),
        ("episode_steps", "i8"),
    ],
    align=True,
)


class Pool(NamedTuple):
    """The players to draw from."""

    bots: Numbers  # Each one's number as a house bot, or NOT_A_BOT.
    thresholds: NDArray[np.float64]  # The chances of being drawn, added up; the last is 1.
    seat: int  # The learner's, or ANY_SEAT.


class Report(NamedTuple):
    """What the learner gets from one step, with a row for each table. An array with no rows is skipped."""

    observations: Floats
    masks: Flags
    rewards: Floats
    terminated: Flags
    blocked: Flags
    illegal: Flags
    episode_rewards: NDArray[np.float64]  # These last four are written only where an episode ended.
    episode_steps: Numbers
    final_observations: Floats
    finished: Any = None  # Tables. Released pickles hold a report without it.


@compiled
def draw_lineup(table: Table, lineup: Lineup, pool: Pool) -> None:
    key = stream(table, LINEUP_STREAM)
    lineup.learner = below(fork(key, SEATS), table.players) if pool.seat == ANY_SEAT else pool.seat
    for seat in range(table.players):
        chance = (fork(key, seat) & 0xFFFF_FFFF) / 2**32
        drawn = 0
        while chance >= pool.thresholds[drawn]:
            drawn += 1
        lineup.occupants[seat] = LEARNER if seat == lineup.learner else drawn
        lineup.has_moved[seat] = False
    lineup.paid = lineup.episode_steps = lineup.episode_reward = 0


def draw_lineups(tables: Tables, lineups: Tables, pool: Pool) -> None:
    for i in range(len(tables)):
        draw_lineup(tables[i], lineups[i], pool)


@compiled
def play_on(
    table: Table, lineup: Lineup, bots: Numbers, moves: Numbers, log: Log, row: int, last_move: int
) -> bool:
    """Make these moves, up to any NO_MOVE, and then the house bots' moves. Tells whether a hand was blocked.

    Bots stop once the episode has had `last_move` moves, or if the log is full. The table then waits as it
    does for a Python player.
    """
    blocked, made = False, 0
    while not table.over:
        if has_move_at(moves, made):
            action = moves[made]
            made += 1
        else:
            occupant = lineup.occupants[table.player]
            if occupant == LEARNER or bots[occupant] == NOT_A_BOT:
                break
            if table.moves >= last_move or is_full(log, row):
                break
            action = house_move(table, bots[occupant])
        lineup.has_moved[table.player] = True
        logged_move(table, action, log, row, has_move_at(moves, made))
        blocked |= table.blocked
        deal_if_due(table)
    return blocked


def play_fixed(
    tables: Tables, log: Log, lineups: Tables, bots: Numbers, rows: Numbers, moves: Numbers, budget: int
) -> int:
    """Go on with one episode at each of these tables, whose players are seated already.

    It returns early after about `budget` moves, or at a full log. Gives how many rows it got through.
    The row after those has had its `moves`, and may have more to come from its bots.
    """
    for i in range(len(rows)):
        table = tables[rows[i]]
        last_move = table.moves + budget
        play_on(table, lineups[rows[i]], bots, moves[i], log, rows[i], last_move)
        budget = last_move - table.moves
        if budget <= 0 or is_full(log, rows[i]):
            return i
    return len(rows)


def play_learner(
    tables: Tables,
    log: Log,
    lineups: Tables,
    pool: Pool,
    rows: Numbers,
    moves: Numbers,
    reward: int,
    forfeit: float,
    restart_at_once: bool,
    report: Report,
) -> int:
    """Go on at these tables until the learner, or a player that is no house bot, is to move.

    A table that is over at the start is dealt again, and its moves are ignored. Gives the number of
    tables that wait for another player, or -1 if the learner never gets a move.
    """
    waiting = 0
    for i in range(len(rows)):
        row, to_make = rows[i], moves.shape[1]
        prefetch(tables, row + 2, tables.itemsize)
        table, lineup = tables[row], lineups[row]
        due = table.over
        if not due and table.player == lineup.learner and moves[i, 0] != NO_MOVE:
            lineup.episode_steps += 1
            lineup.redeals = 0
            if not is_legal(table, moves[i, 0]):
                report.illegal[row] = table.over = True
        while True:
            if due:
                next_episode(table, log, row, lineup.episode_steps > 0)
                draw_lineup(table, lineup, pool)
                to_make = 0
            blocked = play_on(table, lineup, pool.bots, moves[i, :to_make], log, row, NO_LIMIT)
            if lineup.episode_steps:
                report.blocked[row] |= blocked
                _settle(table, lineup, reward, forfeit, report, row)
            elif table.over:
                lineup.redeals += 1
                if lineup.redeals > MAX_REDEALS:
                    return -1
            due = table.over and (restart_at_once or lineup.episode_steps == 0)
            if not due:
                break
        if not table.over and table.player != lineup.learner:
            waiting += 1
        elif len(report.observations):
            interface.observe(table, lineup.learner, report.observations[row])
            write_mask(table, report.masks[row])
    return waiting


@compiled
def _settle(table: Table, lineup: Lineup, reward: int, forfeit: float, report: Report, row: int) -> None:
    """Pay the learner what it has earned since it was last paid, and report an episode's end."""
    net = table.net[lineup.learner]
    if report.illegal[row]:
        amount = (net - lineup.paid) / POINTS_A_REWARD - forfeit if reward == POINTS else -forfeit
    else:
        amount = reward_for(table, lineup.learner, reward, net - lineup.paid)
    lineup.paid = net
    lineup.episode_reward += amount
    report.rewards[row] += amount
    if table.over:
        report.terminated[row] = True
        report.episode_rewards[row] = lineup.episode_reward
        report.episode_steps[row] = lineup.episode_steps
        if len(report.final_observations):
            interface.observe(table, lineup.learner, report.final_observations[row])
        if len(report.finished):
            copy_record(report.finished[row], table)


def roll_out(tables: Tables, rows: Numbers, moves: Numbers, bots: Numbers, last_turn: int) -> int:
    """At each table, make its row of moves and then those of the seats' house bots. Gives how many in all."""
    total = 0
    for i in range(len(rows)):
        table, made = tables[rows[i]], 0
        while not table.hand_over and table.turn < last_turn:
            if has_move_at(moves[i], made):
                action = moves[i, made]
                made += 1
            elif bots[table.player] != NOT_A_BOT:
                action = house_move(table, bots[table.player])
            else:
                break
            move(table, action)
            total += 1
    return total
