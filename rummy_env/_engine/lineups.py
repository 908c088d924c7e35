"""Tables with players in their seats: house bots move here, and everyone else is waited for."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine import interface
from rummy_env._engine.flow import deal_if_due, house_move, move, start_episode
from rummy_env._engine.match import POINTS, POINTS_A_REWARD, reward_for
from rummy_env._engine.outputs import write_mask
from rummy_env._engine.streams import LINEUP_STREAM, below, fork
from rummy_env._engine.table import NO_MOVE, SEATS, Table, Tables, is_legal, stream
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import prefetch
from rummy_env._support.arrays import Flags, Floats, Numbers

LEARNER = -1  # In a seat: the one who is outside the environment.
ANY_SEAT = -1
NOT_A_BOT = -1
MAX_REDEALS = 100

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
    """What the learner gets from one step, with a row for each table."""

    observations: Floats
    masks: Flags
    rewards: Floats
    terminated: Flags
    blocked: Flags
    illegal: Flags
    episode_rewards: NDArray[np.float64]  # These last three are written only where an episode ended.
    episode_steps: Numbers
    final_observations: Floats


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
def play_on(table: Table, lineup: Lineup, bots: Numbers, action: int) -> bool:
    """Make the move, if any, and then the house bots' moves. Tells whether a hand was blocked."""
    blocked = False
    while not table.over:
        if action == NO_MOVE:
            occupant = lineup.occupants[table.player]
            if occupant == LEARNER or bots[occupant] == NOT_A_BOT:
                break
            action = house_move(table, bots[occupant])
        lineup.has_moved[table.player] = True
        move(table, action)
        blocked |= table.blocked
        deal_if_due(table)
        action = NO_MOVE
    return blocked


def play_fixed(tables: Tables, lineups: Tables, bots: Numbers, rows: Numbers, actions: Numbers) -> None:
    """Go on with one episode at each of these tables, whose players are seated already."""
    for i in range(len(rows)):
        play_on(tables[rows[i]], lineups[rows[i]], bots, actions[i])


def play_learner(
    tables: Tables,
    lineups: Tables,
    pool: Pool,
    rows: Numbers,
    actions: Numbers,
    reward: int,
    forfeit: float,
    restart_at_once: bool,
    report: Report,
) -> int:
    """Go on at these tables until the learner, or a player that is no house bot, is to move.

    A table that is over at the start is dealt again, and its action is ignored. Gives the number of
    tables that wait for another player, or -1 if the learner never gets a move.
    """
    waiting = 0
    for i in range(len(rows)):
        row, action = rows[i], actions[i]
        prefetch(tables, row + 2, tables.itemsize)
        table, lineup = tables[row], lineups[row]
        due = table.over
        if not due and table.player == lineup.learner:
            lineup.episode_steps += 1
            lineup.redeals = 0
            if not is_legal(table, action):
                report.illegal[row] = table.over = True
        while True:
            if due:
                start_episode(table, table.episode + 1)
                draw_lineup(table, lineup, pool)
                action = NO_MOVE
            blocked = play_on(table, lineup, pool.bots, action)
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
        if table.over or table.player == lineup.learner:
            interface.observe(table, lineup.learner, report.observations[row])
            write_mask(table, report.masks[row])
        else:
            waiting += 1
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
