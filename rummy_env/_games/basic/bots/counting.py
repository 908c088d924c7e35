"""The bots that count outs. A `Style` says what each weighs, and when it stops holding its melds."""

from rummy_env._engine.streams import below
from rummy_env._engine.table import NO_MOVE, Table, seat_after
from rummy_env._games.basic.bots.plans import cards_to_play, next_play
from rummy_env._games.basic.bots.styles import Style
from rummy_env._games.basic.going_out import full_board
from rummy_env._games.basic.state import DRAW
from rummy_env._games.one_deck.actions import DRAW_DISCARD, DRAW_STOCK, discard_action
from rummy_env._games.one_deck.arranging import Board, arrange
from rummy_env._games.one_deck.cardsets import Cards, first, points, run_layoffs
from rummy_env._games.one_deck.outs import completers, outs_of, partners, playable, still_live, ways_to_meld
from rummy_env._games.one_deck.state import unseen, upcard
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count, nth

SHORT_HAND = 3
STALE_ROUND = 25  # From here on, a hand with no outs changes a card at random.


@compiled
def counting_move(table: Table, style: Style, noise: int) -> int:
    hand, board = table.hands[table.player], full_board(table)
    live = still_live(unseen(table, table.player), table.recycled)
    if table.phase == DRAW:
        return DRAW_DISCARD if _wants_upcard(table, style, live, board) else DRAW_STOCK

    to_play = cards_to_play(table, hand, table.locked)
    if count(hand ^ to_play) <= 1:
        action = next_play(table, to_play)
        if action != NO_MOVE:
            return action
    card, _ = _best_discard(table, style, hand, table.locked, live, board)
    if to_play & ~card and not _holds(table, style, hand ^ card, live, board):
        action = next_play(table, hand ^ card)
        if action != NO_MOVE:
            return action
    if table.turn >= STALE_ROUND * table.players and playable(hand ^ card, board) & live == 0:
        free = hand & ~table.locked
        card = 1 << nth(free, below(noise, count(free)))
    return discard_action(card)


@compiled
def _wants_upcard(table: Table, style: Style, live: Cards, board: Board) -> bool:
    hand, card = table.hands[table.player], upcard(table)
    if card & playable(hand, board) == 0:
        return False
    if count((hand | card) ^ cards_to_play(table, hand | card, card)) <= 1:
        return True
    _, worth = _best_discard(table, style, hand | card, card, live, board)
    return worth > _worth(style, hand, live, board) + style.upcard_margin


@compiled
def _best_discard(
    table: Table, style: Style, hand: Cards, locked: Cards, live: Cards, board: Board
) -> tuple[Cards, float]:
    """The card to let go, and the worth of the hand without it."""
    left = arrange(hand, board).left & ~locked
    candidates = left if left else hand & ~locked
    best, best_score, best_worth = 0, -1e9, 0.0
    while candidates:
        card = first(candidates)
        candidates ^= card
        worth = _worth(style, hand ^ card, live, board)
        score = worth - _danger(table, style, card, board)
        if score > best_score:
            best, best_score, best_worth = card, score, worth
    return best, best_worth


@compiled
def _worth(style: Style, hand: Cards, live: Cards, board: Board) -> float:
    """How good a hand is between turns, in left-over cards."""
    left = arrange(hand, board).left
    outs = outs_of(hand, left, live, board)
    return (
        style.small_out * count(outs.small)
        + style.big_out * count(outs.big)
        + style.winning_out * count(outs.winning)
        + style.partner * count(partners(left, board.ace_high) & live)
        - style.point * points(left, board.ace_high)
        - count(left)
    )


@compiled
def _danger(table: Table, style: Style, card: Cards, board: Board) -> float:
    """How much this discard may help the next player."""
    after = seat_after(table, table.player, 1)
    known, refused = table.shown[after], table.discarded[after] | table.passed[after]
    sure = completers(known, board.ace_high) | board.set_fits | run_layoffs(board.runs, board.ace_high)
    near = partners(card, board.ace_high)
    return (
        style.feeds * (card & sure != 0)
        + style.near_known * count(near & known)
        + style.open_melds * ways_to_meld(card, unseen(table, table.player) | known, board.ace_high)
        - style.near_refused * count(near & refused)
    )


@compiled
def _holds(table: Table, style: Style, hand: Cards, live: Cards, board: Board) -> bool:
    """Whether to keep melds back. That denies lay-offs and may double the score, but risks a full hand."""
    if table.one_meld_per_turn or table.played[table.player]:
        return False
    shortest, most_known, any_played = 11, 0, False
    for steps in range(1, table.players):
        seat = seat_after(table, table.player, steps)
        shortest = min(shortest, count(table.hands[seat]))
        most_known = max(most_known, count(table.shown[seat]))
        any_played |= table.played[seat] != 0
    left = arrange(hand, board).left
    alarm = (
        style.per_turn * table.turn
        + style.short_hand * (shortest <= SHORT_HAND)
        + style.open_play * any_played
        + style.per_known * most_known
        + style.per_held_point * points(hand ^ left, board.ace_high)
        + style.per_left_card * count(left)
        - style.per_winning_out * count(outs_of(hand, left, live, board).winning)
    )
    return alarm < style.patience
