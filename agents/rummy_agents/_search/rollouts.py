"""Compiled rollouts for `search`."""

import numpy as np

from rummy_env._engine import interface
from rummy_env._engine.flow import house_move, move
from rummy_env._engine.streams import below, fork
from rummy_env._engine.table import Table, Tables
from rummy_env._games.one_deck.arranging import FEWEST_CARDS, Board, arrange
from rummy_env._games.one_deck.cardsets import Cards, first, points
from rummy_env._games.one_deck.outs import partners
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, lowest
from rummy_env._support.arrays import Numbers

MAX_ROLLOUT_TURNS = 100  # A rollout that lasts longer counts as blocked.
# With 3, imagined hands have about the points and the left-over cards of `expert`'s real ones.
OFFERS_FOR_A_TAKEN_CARD = 3


def play_out(
    tables: Tables, scratch: Tables, actions: Numbers, bot: int, key: int, first_world: int, out: Numbers
) -> None:
    """The mover's net points for the hand after each action in each world, if `bot` then plays every seat."""
    player, world, table = tables[0].player, scratch[0], scratch[1]
    for index in range(out.shape[1]):
        scratch[0] = tables[0]
        interface.resample(world, player, fork(key, first_world + index))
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

    Real opponents keep what melds. So this one is offered a hidden card for each that it drew from the
    stock, and partners for those that it was seen to take. Each time, it gives back its least useful
    hidden card.
    """
    board, shown = Board(table.runs, 0, False, True, FEWEST_CARDS), table.shown[seat]
    left = arrange(table.hands[seat], board).left
    offers = count(table.passed[seat]) + OFFERS_FOR_A_TAKEN_CARD * count(shown)
    for offer in range(offers if table.stock_size else 0):
        place = _place_of(table, partners(left & shown, False), fork(noise, offer))
        hand = table.hands[seat] | _stock_card(table, place)
        after = arrange(hand, board).left
        if count(after) > 1 and after & ~shown:
            given = _least_useful(after, shown)
            table.hands[seat], left = hand ^ given, after ^ given
            table.stock_order[place] = lowest(given)


@compiled
def _stock_card(table: Table, place: int) -> Cards:
    return 1 << np.int64(table.stock_order[place])  # type: ignore[return-value]


@compiled
def _place_of(table: Table, wanted: Cards, noise: int) -> int:
    """A random place in the stock: of a wanted card, if it has one."""
    start = below(noise, table.stock_size)
    for step in range(table.stock_size if wanted else 0):
        place = (start + step) % table.stock_size
        if _stock_card(table, place) & wanted:
            return place
    return start


@compiled
def _least_useful(left: Cards, shown: Cards) -> Cards:
    """The hidden left-over card with the fewest partners, and then the most points."""
    given, least, spare = 0, 1000, left & ~shown
    while spare:
        card = first(spare)
        spare ^= card
        near = partners(card, False) & left
        worth = 12 * count(near) + 20 * count(near & shown) - points(card, False)
        if worth < least:
            given, least = card, worth
    return given
