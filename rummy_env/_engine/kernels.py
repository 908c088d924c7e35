"""The loops over tables that `Game` and `Batch` call. They serve every game.

Those that take a `Progress` can run on several threads at once, and tell whether all rows are done.
"""

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine import interface
from rummy_env._engine.flow import deal_if_due, has_move_at, house_move, move, refresh_moves, start_episode
from rummy_env._engine.log import Log, logged_move, next_episode
from rummy_env._engine.match import reward_for
from rummy_env._engine.outputs import write_mask
from rummy_env._engine.streams import SAMPLE, below, fork
from rummy_env._engine.table import Row, Tables, is_legal, random_move
from rummy_env._jit.compiling import holds_the_gil
from rummy_env._jit.intrinsics import CACHE_LINE, copy_record, count, nth, prefetch
from rummy_env._jit.row_claims import Progress, all_done, take_rows
from rummy_env._support.arrays import Flags, Floats, Numbers

REFUSED, PLAYED, HAND_ENDED = range(3)


def start(tables: Tables, key: int, numbers: Numbers, episode: int) -> None:
    """Give each table the streams of its number, and deal."""
    for i in range(len(tables)):
        tables[i].key = fork(key, numbers[i])
        start_episode(tables[i], episode)


def restart(tables: Tables, log: Log) -> None:
    for i in range(len(tables)):
        next_episode(tables[i], log, i, True)


@holds_the_gil
def resume(tables: Tables) -> None:
    """Make tables ready for a move, after a hand has ended or Python has written them."""
    for i in range(len(tables)):
        refresh_moves(tables[i])
        deal_if_due(tables[i])


@holds_the_gil
def play_one(tables: Tables, action: int) -> tuple[int, int, int, bool]:
    """Move at a single table. Gives the outcome, who is to move, what was drawn, and if all saw it."""
    table = tables[0]
    if not is_legal(table, action):
        return REFUSED, table.player, interface.NOTHING_DRAWN, False
    drawn, public = move(table, action)
    return HAND_ENDED if table.hand_over else PLAYED, table.player, drawn, public


@holds_the_gil
def view_one(tables: Tables, player: int, observation: Row, mask: NDArray[np.int8]) -> None:
    """`player`'s observation of a single table, and their legal moves: none while they wait."""
    interface.observe(tables[0], player, observation)
    if player == tables[0].player:
        write_mask(tables[0], mask)
    else:
        for action in range(len(mask)):
            mask[action] = 0


def view(tables: Tables, rows: Numbers, players: Numbers, observations: Floats, masks: Flags) -> None:
    """What the given players see at the given tables. The masks are those of the players to move."""
    for i in range(len(rows)):
        prefetch(tables, rows[min(i + 2, len(rows) - 1)], tables.itemsize)
        interface.observe(tables[rows[i]], players[i], observations[i])
        write_mask(tables[rows[i]], masks[i])


def states(tables: Tables, out: Floats) -> None:
    for i in range(len(tables)):
        interface.write_state(tables[i], out[i])


def hand_rewards(tables: Tables, reward: int, out: NDArray[np.float64]) -> None:
    """Each seat's reward for the hand that has just ended."""
    for i in range(len(tables)):
        for seat in range(tables[i].players):
            out[i, seat] = reward_for(tables[i], seat, reward, tables[i].hand_net[seat])


def resample_one(tables: Tables, player: int, key: int) -> None:
    interface.resample(tables[0], player, key)


def resample_each(tables: Tables, players: Numbers, key: int, first_world: int) -> None:
    for i in range(len(tables)):
        interface.resample(tables[i], players[i], fork(key, first_world + i))


def first_illegal(tables: Tables, rows: Numbers, actions: Numbers, excused: int) -> int:
    """The first action that is illegal at its table in play, or -1. Those from 0 to `excused` - 1 pass."""
    for i in range(len(rows)):
        table = tables[rows[i]]
        if not (0 <= actions[i] < excused or is_legal(table, actions[i]) or table.over):
            return i
    return -1


def sample(progress: Progress, tables: Tables, key: int, calls: int, actions: Numbers) -> bool:
    rows = take_rows(progress, len(tables), 0)
    while len(rows):
        # The noise comes first, in a loop that vector instructions can do. Episodes count up from 0,
        # so the negative numbers are free for streams that outlive them.
        for i in rows:
            actions[np.uint64(i)] = fork(fork(fork(key, i), -SAMPLE), calls)
        for i in rows:
            prefetch(tables, i + 16, 3 * CACHE_LINE)  # The legal moves are near the start of a table.
            actions[i] = random_move(tables[i], actions[i])
        rows = take_rows(progress, len(tables), len(rows))
    return all_done(progress, len(tables))


def sample_bits(choices: Numbers, key: int, calls: int) -> None:
    """As `sample`, in place: each entry comes with a bit for each legal action, and becomes one of them."""
    for i, legal in enumerate(choices):
        choices[i] = nth(legal, below(fork(fork(fork(key, i), -SAMPLE), calls), count(legal)))


def house_moves(tables: Tables, rows: Numbers, bot: int, actions: Numbers) -> None:
    for i in range(len(rows)):
        actions[i] = house_move(tables[rows[i]], bot)


@holds_the_gil
def house_move_one(tables: Tables, bot: int) -> int:
    return house_move(tables[0], bot)


def bot_move_with(tables: Tables, bot: int, key: int, calls: int) -> int:
    """A house bot's move at a single table, with chance from the caller's own stream."""
    return interface.bot_move(tables[0], bot, fork(key, calls))


def step(
    progress: Progress,
    reward: int,
    tables: Tables,
    log: Log,
    moves: Numbers,
    finished: Tables,
    observations: Floats,
    masks: Flags,
    players: Numbers,
    rewards: Floats,
    terminated: Flags,
    blocked: Flags,
    scores: Numbers,
) -> bool:
    """A row of legal moves at every table, which may end in NO_MOVE. Only the last move can end a hand.

    A finished table is copied to `finished`. That is skipped if it has no rows, as are the observations.
    """
    rows = take_rows(progress, len(tables), 0)
    while len(rows):
        for i in rows:
            prefetch(tables, i + 2, tables.itemsize)
            table = tables[i]
            row, made = moves[np.uint64(i)], 0
            while has_move_at(row, made):
                made += 1
                logged_move(table, row[np.uint64(made - 1)], log, i, has_move_at(row, made))
            for seat in range(table.players):
                rewards[i, seat] = reward_for(table, seat, reward, table.hand_net[seat])
                scores[i, seat] = table.scores[seat]
            terminated[i] = table.over
            blocked[i] = table.blocked
            if table.over:
                if len(finished):
                    copy_record(finished[i], table)
                next_episode(table, log, i, True)
            deal_if_due(table)
            players[i] = table.player
            if len(observations):
                interface.observe(table, table.player, observations[i])
                write_mask(table, masks[i])
        rows = take_rows(progress, len(tables), len(rows))
    return all_done(progress, len(tables))


def play_each(tables: Tables, actions: Numbers) -> None:
    """A legal move at each table. Nothing is dealt after a hand that ends."""
    for i in range(len(tables)):
        move(tables[i], actions[i])
