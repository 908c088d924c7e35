"""Dealing afresh what a player cannot know.

No card in a hand has ever been seen, so any unseen card may be anywhere. There is one exception: while the
table does not divide, everyone knows that the mover holds cards with which it will.
"""

from rummy_env._engine import interface
from rummy_env._engine.flow import refresh_moves
from rummy_env._engine.streams import RESAMPLE, fork, shuffle
from rummy_env._engine.table import Table, stream
from rummy_env._games.manipulation.play import take_from_stock
from rummy_env._games.manipulation.questions import IMPOSSIBLE, completion
from rummy_env._games.manipulation.solver import SEARCHES
from rummy_env._games.manipulation.state import FACES, MOST_CARDS, TABLE, change_hand
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import stack_array


@interface.implements(interface.resample, TABLE)
def resample(table: Table, player: int, key: int) -> None:
    """The result depends on `key` and on what `player` knows, and on nothing else."""
    table.key, table.episode, table.is_planned = key, 0, False
    for face in range(FACES):
        table.plan[face] = 0
    noise, sizes = stream(table, RESAMPLE), stack_array(table.hand_sizes, 8)
    for seat in range(table.players):
        is_hidden = seat != player and not table.hand_over  # At the end all hands are counted, face up.
        sizes[seat] = table.hand_sizes[seat] * is_hidden
        for face in range(FACES * is_hidden):
            change_hand(table, seat, face, -table.hands[seat, face])
    _shuffle_the_rest(table, fork(noise, 0))
    if 0 < sizes[table.player] < table.stock_size and not table.divides:
        _deal_a_completion(table, sizes[table.player])
        sizes[table.player] = 0
        _shuffle_the_rest(table, fork(noise, 1))
    for seat in range(table.players):
        for _ in range(sizes[seat]):
            take_from_stock(table, seat)
    refresh_moves(table)


@compiled
def _shuffle_the_rest(table: Table, key: int) -> None:
    """Make a stock of all cards that are in no hand and not on the table."""
    for place in range(MOST_CARDS):
        table.stock_order[place] = 0  # These still name the cards that were dealt and drawn.
    table.stock_size = 0
    for face in range(FACES):
        left = table.decks - table.on_table[face]
        for seat in range(table.players):
            left -= table.hands[seat, face]
        for _ in range(left):
            table.stock_order[table.stock_size] = face
            table.stock_size += 1
    shuffle(table.stock_order, table.stock_size, key)


@compiled
def _deal_a_completion(table: Table, size: int) -> None:
    """Give the mover the whole stock, and take back each card in turn that the table can do without.

    That seldom leaves too many. If it does, the second try also keeps to completions that fit the hand.
    """
    search, mover = stack_array(SEARCHES, 1)[0], table.player
    for attempt in range(2):
        for face in range(FACES):
            change_hand(table, mover, face, -table.hands[mover, face])
        for place in range(table.stock_size):
            change_hand(table, mover, table.stock_order[place], 1)
        needed = IMPOSSIBLE  # All bits are set, so the first card is looked into.
        for place in range(table.stock_size):
            face = table.stock_order[place]
            change_hand(table, mover, face, -1)
            if needed >> face & 1:
                other = completion(search, table, table.hands[mover], size, attempt > 0)
                if other == IMPOSSIBLE:
                    change_hand(table, mover, face, 1)
                else:
                    needed = other
            if table.hand_sizes[mover] == size:
                return
