"""What each move does, and how a hand is dealt."""

from rummy_env.actions import DRAW_DISCARD, DRAW_STOCK, KNOCK, PASS
from rummy_env.engine import handling, interface
from rummy_env.engine.cardsets import ACES, LANE, Cards
from rummy_env.engine.compiling import compiled
from rummy_env.engine.gin.deadwood import value
from rummy_env.engine.gin.scoring import block_hand, clear_sheet, result, score_hand
from rummy_env.engine.gin.state import (
    DISCARD,
    DRAW,
    DRAW_AFTER_PASSES,
    HAND_SIZE,
    KNOCK_DISCARD,
    LAST_STOCK,
    LAYOFF,
    MELD,
    OFFER,
    TABLE,
)
from rummy_env.engine.match import NOBODY
from rummy_env.engine.numbering import ACTION_CARDS, FIRST_DISCARD, FIRST_RUN_LAYOFF, FIRST_SET_LAYOFF
from rummy_env.engine.table import Table, upcard

SPADES = LANE << 48


@interface.implements(interface.start_hand, TABLE)
def start_hand(table: Table) -> None:
    if table.hands_played == 0:
        clear_sheet(table)
    elif not table.blocked:
        table.starter = 1 - result(table)[0]  # The winner deals.
    handling.deal(table, HAND_SIZE)
    open_hand(table, upcard(table))


@compiled
def open_hand(table: Table, first_upcard: Cards) -> None:
    table.phase, table.knocker = OFFER, NOBODY
    table.doubled = table.spades_double and first_upcard & SPADES != 0
    table.limit = table.knock_limit
    if table.oklahoma:
        table.limit = value(first_upcard & ~ACES)  # An ace means gin only.


@interface.implements(interface.play, TABLE)
def play(table: Table, action: int) -> None:
    if action == DRAW_STOCK:
        handling.draw_stock(table)
        table.phase = DISCARD
    elif action == DRAW_DISCARD:
        handling.draw_discard(table)
        table.phase = DISCARD
    elif action == KNOCK:
        table.phase, table.knocker = KNOCK_DISCARD, table.player
    elif action == PASS:
        _pass(table)
    elif action >= FIRST_DISCARD:
        handling.discard(table, ACTION_CARDS[action])
        _after_discard(table)
    elif action >= FIRST_SET_LAYOFF:
        handling.lay_off(table, ACTION_CARDS[action], action < FIRST_RUN_LAYOFF, False)
    else:
        handling.put_meld(table, ACTION_CARDS[action])


@interface.implements(interface.hidden_stock, TABLE)
def hidden_stock(table: Table) -> bool:
    return True


@compiled
def _after_discard(table: Table) -> None:
    if table.phase == KNOCK_DISCARD:
        table.phase = MELD
        return
    table.turn += 1
    if table.stock_size <= LAST_STOCK or table.turn >= table.max_turns:
        block_hand(table)
    else:
        table.phase, table.player = DRAW, 1 - table.player


@compiled
def _pass(table: Table) -> None:
    """Decline the first upcard, or stop putting cards down and show the rest."""
    player = table.player
    if table.phase == OFFER:
        table.passed[player] |= upcard(table)
        table.phase = OFFER if player == table.starter else DRAW_AFTER_PASSES
        table.player = 1 - player
        return
    table.shown[player] = table.hands[player]
    if table.phase == MELD:
        table.phase, table.player = LAYOFF, 1 - player
    else:
        score_hand(table)
