"""Dealing afresh what a player cannot know.

Everyone sees which cards a recycle holds, and who draws from it. So each hidden card belongs to a
known group (its last recycle, or the deal), and each hand holds a known number of each group.
Shuffling within the groups gives exactly the worlds that agree with all that the player saw.
"""

from rummy_env._engine.flow import refresh_moves
from rummy_env._engine.streams import RESAMPLE, below, fork
from rummy_env._engine.table import Table, stream
from rummy_env._games.one_deck.cardsets import Cards, first, id_of
from rummy_env._games.one_deck.state import unseen
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, nth


@compiled
def group_of(table: Table, card: Cards, among: Cards) -> Cards:
    """The cards of `among` that were last recycled together with `card`."""
    if table.recycles == 0:
        return among
    group = 0
    while among:
        other = first(among)
        among ^= other
        if table.last_recycle[id_of(other)] == table.last_recycle[id_of(card)]:
            group |= other
    return group


@compiled
def redeal_hidden(table: Table, player: int, key: int, stock_is_hidden: bool) -> None:
    """The result depends on `key` and on what `player` knows, and on nothing else."""
    table.key, table.episode = key, 0
    noise = stream(table, RESAMPLE)
    for place in range(table.stock_size, 52):
        table.stock_order[place] = 0  # These still name the cards that were dealt and drawn.
    hidden = unseen(table, player)
    while hidden:
        group = group_of(table, first(hidden), hidden)
        hidden ^= group
        pool = group
        for seat in range(table.players):
            held = count(table.hands[seat] & group)
            table.hands[seat] &= ~group
            for _ in range(held):
                noise = fork(noise, 0)
                card = 1 << nth(pool, below(noise, count(pool)))
                table.hands[seat] |= card
                pool ^= card
        # The whole stock is of one group, so at most one group has cards left over.
        if stock_is_hidden:
            for place in range(count(pool)):
                noise = fork(noise, 0)
                bit = nth(pool, below(noise, count(pool)))
                table.stock_order[place] = bit
                pool ^= 1 << bit
    refresh_moves(table)
