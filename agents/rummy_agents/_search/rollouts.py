"""Compiled rollouts for `search`."""

import numpy as np

from rummy_env.engine.arranging import FEWEST_CARDS, Board, arrange
from rummy_env.engine.cardsets import Cards, nth
from rummy_env.engine.compiling import compiled
from rummy_env.engine.flow import house_move, move
from rummy_env.engine.kernels import Numbers
from rummy_env.engine.machine import count, lowest
from rummy_env.engine.resampling import resample
from rummy_env.engine.streams import below, fork
from rummy_env.engine.table import Table, Tables

MAX_ROLLOUT_TURNS = 100  # A rollout that lasts longer counts as blocked.


def play_out(
    tables: Tables, scratch: Tables, actions: Numbers, bot: int, key: int, first_world: int, out: Numbers
) -> None:
    """The mover's net points for the hand after each action in each world, if `bot` then plays every seat."""
    player, world, table = tables[0].player, scratch[0], scratch[1]
    for index in range(out.shape[1]):
        scratch[0] = tables[0]
        resample(world, player, fork(key, first_world + index))
        if world.recycles == 0:
            for seat in range(world.players):
                if seat != player:
                    _improve_hand(world, seat, fork(world.key, seat))
        for choice in range(len(actions)):
            scratch[1] = world
            move(table, actions[choice])
            while not table.hand_over and table.turn < world.turn + MAX_ROLLOUT_TURNS:
                move(table, house_move(table, bot))
            out[choice, index] = table.hand_net[player]


@compiled
def _improve_hand(table: Table, seat: int, noise: int) -> None:
    """Make a uniformly dealt hand as good as one that has been played for as many turns.

    Real opponents keep what melds. So for each card that this one drew from the stock, it is offered
    a hidden card, which it swaps for a left-over hidden one if that melds more.
    """
    board = Board(table.runs, 0, False, True, FEWEST_CARDS)
    left = arrange(table.hands[seat], board).left
    for draw in range(count(table.passed[seat]) * 2 if table.stock_size else 0):
        place = below(fork(noise, 2 * draw), table.stock_size)
        offered: Cards = 1 << np.int64(table.stock_order[place])  # type: ignore[assignment]
        after = arrange(table.hands[seat] | offered, board).left
        spare = after & ~table.shown[seat]
        if count(after) <= count(left) and count(after) > 1 and spare:
            given = 1 << nth(spare, below(fork(noise, 2 * draw + 1), count(spare)))
            table.hands[seat] = (table.hands[seat] | offered) ^ given
            table.stock_order[place] = lowest(given)
            left = after ^ given
