"""For search, imagined opponents get hands like those of real ones."""

import numpy as np

from rummy_env._engine.streams import below, fork
from rummy_env._engine.table import Table, Tables
from rummy_env._games.one_deck.arranging import FEWEST_CARDS, Board, arrange
from rummy_env._games.one_deck.cardsets import Cards, first, points
from rummy_env._games.one_deck.outs import partners
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, lowest

# With 3, imagined hands have about the points and the left-over cards of `expert`'s real ones.
OFFERS_FOR_A_TAKEN_CARD = 3


def improve_hands(worlds: Tables) -> None:
    """Those of all but the player to move. After a recycle, the hidden cards are left as they are."""
    for i in range(len(worlds)):
        world = worlds[i]
        for seat in range(world.players if world.recycles == 0 else 0):
            if seat != world.player:
                _improve_hand(world, seat, fork(world.key, seat))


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
