"""`greedy`: plays all that it can at once, and discards its highest card."""

from rummy_env._engine.streams import below
from rummy_env._engine.table import NO_MOVE, Table
from rummy_env._games.basic.bots.plans import cards_to_play, next_play
from rummy_env._games.basic.state import DRAW
from rummy_env._games.one_deck.actions import DRAW_DISCARD, DRAW_STOCK, discard_action
from rummy_env._games.one_deck.cardsets import ACES, Cards, first
from rummy_env._games.one_deck.state import upcard
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, nth

# Always discarding the highest card hoards dead low ones, which would block many hands.
RANDOM_FROM_TURN = 40


@compiled
def greedy_move(table: Table, noise: int) -> int:
    hand = table.hands[table.player]
    if table.phase == DRAW:
        card = upcard(table)
        return DRAW_DISCARD if cards_to_play(table, hand | card, card) & card else DRAW_STOCK
    to_play = cards_to_play(table, hand, table.locked)
    action = next_play(table, to_play) if to_play else NO_MOVE
    if action != NO_MOVE:
        return action
    free = hand & ~table.locked
    if table.turn >= RANDOM_FROM_TURN:
        return discard_action(1 << nth(free, below(noise, count(free))))
    return discard_action(_highest(free, table.ace_high))


@compiled
def _highest(cards: Cards, ace_high: bool) -> Cards:
    if ace_high and cards & ACES:
        return first(cards & ACES)
    rank = ACES << 12
    while rank > ACES and cards & rank == 0:
        rank >>= 1
    return first(cards & rank)
