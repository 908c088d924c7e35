"""What each move does, and how a hand is dealt."""

from rummy_env._engine import interface
from rummy_env._engine.match import NOBODY
from rummy_env._engine.table import Table
from rummy_env._games.gin.deadwood import value
from rummy_env._games.gin.scoring import block_hand, clear_sheet, result, score_hand
from rummy_env._games.gin.state import (
    DISCARD,
    DRAW,
    DRAW_AFTER_PASSES,
    KNOCK,
    KNOCK_DISCARD,
    LAST_STOCK,
    LAYOFF,
    MELD,
    OFFER,
    PASS,
    TABLE,
)
from rummy_env._games.one_deck import card_moves
from rummy_env._games.one_deck.actions import (
    ACTION_CARDS,
    DRAW_DISCARD,
    DRAW_STOCK,
    FIRST_DISCARD,
    FIRST_RUN_LAYOFF,
    FIRST_SET_LAYOFF,
)
from rummy_env._games.one_deck.cardsets import ACES, LANE, Cards
from rummy_env._games.one_deck.state import upcard
from rummy_env._jit.compiling import compiled

SPADES = LANE << 48


@interface.implements(interface.start_hand, TABLE)
def start_hand(table: Table) -> None:
    if table.hands_played == 0:
        clear_sheet(table)
    elif not table.blocked:
        table.starter = 1 - result(table)[0]  # The winner deals.
    card_moves.deal(table)
    open_hand(table, upcard(table))


@compiled
def open_hand(table: Table, first_upcard: Cards) -> None:
    table.phase, table.knocker = OFFER, NOBODY
    table.doubled = table.spades_double and first_upcard & SPADES != 0
    table.limit = table.knock_limit
    if table.oklahoma:
        table.limit = value(first_upcard & ~ACES)  # An ace means gin only.


@interface.implements(interface.play, TABLE)
def play(table: Table, action: int) -> tuple[int, bool]:
    if action <= DRAW_DISCARD:
        table.phase = DISCARD
        card = card_moves.draw_stock(table) if action == DRAW_STOCK else card_moves.draw_discard(table)
        return card_moves.as_drawn(table, card)

    if action == KNOCK:
        table.phase, table.knocker = KNOCK_DISCARD, table.player
    elif action == PASS:
        _pass(table)
    elif action >= FIRST_DISCARD:
        card_moves.discard(table, ACTION_CARDS[action])
        _after_discard(table)
    elif action >= FIRST_SET_LAYOFF:
        card_moves.lay_off(table, ACTION_CARDS[action], action < FIRST_RUN_LAYOFF, False)
    else:
        card_moves.put_meld(table, ACTION_CARDS[action])
    return interface.NOTHING_DRAWN, False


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
