"""`expert`: looks one draw ahead over the unseen cards, and minds what its discards give away."""

from typing import NamedTuple

from rummy_env._engine.table import Table, is_legal
from rummy_env._games.gin.bots.plain import cheapest_discard, draw_action, move_after_knock
from rummy_env._games.gin.bots.styles import Style
from rummy_env._games.gin.deadwood import HIGHEST_VALUE, best_melds, value
from rummy_env._games.gin.state import DISCARD, KNOCK, LAST_STOCK
from rummy_env._games.one_deck.actions import discard_action
from rummy_env._games.one_deck.cardsets import ACES, Cards, first, top_points
from rummy_env._games.one_deck.outs import completers, partners, ways_to_meld
from rummy_env._games.one_deck.state import unseen, upcard
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count

MEAN_VALUE = 6.5
LOW_CARDS = ACES * 0b1111  # Ace to four: those that a hand can knock with.
STALE_TURN = 60  # From here on it takes an upcard only to knock, so that the stock runs down.


class Prospects(NamedTuple):
    """A hand between turns, and what the next card from the stock may do for it."""

    left: Cards  # The deadwood.
    meld_gain: float  # The mean fall in deadwood through cards that meld,
    nearer: float  # and the mean rise in `_nearness`.
    melding: float  # The chances that the card melds, allows a knock, and makes gin.
    knocking: float
    gin: float


@compiled
def expert_move(table: Table, style: Style) -> int:
    if table.phase > DISCARD:
        return move_after_knock(table)
    if table.phase < DISCARD:
        return draw_action(table, _wants_upcard(table, style))
    hand = table.hands[table.player]
    if is_legal(table, KNOCK) and _knocks(table, style, hand, table.locked):
        return KNOCK
    return discard_action(_best_discard(table, style, hand, table.locked)[0])


@compiled
def _wants_upcard(table: Table, style: Style) -> bool:
    hand, card = table.hands[table.player], upcard(table)
    if _knocks(table, style, hand | card, card):
        return True
    if table.turn >= STALE_TURN:
        return False
    now = _prospects(table, style, hand)
    margin = style.melding_margin if card & completers(hand, False) else style.loose_margin
    margin += style.draw_gain * now.meld_gain + style.draw_melding * now.melding
    return _best_discard(table, style, hand | card, card)[1] > _worth(table, style, now) + margin


@compiled
def _knocks(table: Table, style: Style, hand: Cards, locked: Cards) -> bool:
    """Whether to knock with these cards, or to play on for gin or an undercut."""
    if value(best_melds(hand).left) > table.limit + HIGHEST_VALUE:
        return False
    card, deadwood = cheapest_discard(hand, locked)
    if deadwood > table.limit:
        return False
    if deadwood == 0 or table.stock_size <= LAST_STOCK + 1 or table.turn + 2 >= table.max_turns:
        return True
    doubt = (
        style.wait_for_gin * _prospects(table, style, hand ^ card).gin
        + _lateness(table) * (style.wait_late + style.wait_late_point * deadwood)
        + style.wait_per_known * count(table.shown[1 - table.player])
    )
    return doubt < 1


@compiled
def _best_discard(table: Table, style: Style, hand: Cards, locked: Cards) -> tuple[Cards, float]:
    """The card to let go, and the worth of the hand without it."""
    # Beside the deadwood, a card of a meld may go if a loose card could stand in for it or use the rest.
    left = best_melds(hand).left & ~locked
    candidates = (left | partners(left, False) if left else hand) & hand & ~locked
    best, best_score, best_worth = 0, -1e9, 0.0
    while candidates:
        card = first(candidates)
        candidates ^= card
        worth = _worth(table, style, _prospects(table, style, hand ^ card))
        score = worth - _danger(table, style, card)
        if score > best_score:
            best, best_score, best_worth = card, score, worth
    return best, best_worth


@compiled
def _prospects(table: Table, style: Style, hand: Cards) -> Prospects:
    live, left = unseen(table, table.player), best_melds(hand).left
    deadwood, top, each = value(left), top_points(left, False), 1 / count(live)
    meld_gain = nearer = melding = knocking = gin = 0.0
    outs = candidates = completers(hand, False) & live
    while candidates:
        card = first(candidates)
        candidates ^= card
        after, chance = best_melds(hand | card).left, each * _odds(table, style, card)
        remaining = min(value(after) - top_points(after, False), deadwood)
        meld_gain += chance * (deadwood - remaining)
        nearer += chance * (_nearness(table, remaining) - _nearness(table, deadwood))
        melding += chance * (count(after) < count(left))
        knocking += chance * (remaining <= table.limit)
        gin += chance * (remaining == 0)
    for rank in range(min(top - 1, table.limit)):
        if deadwood - top + rank + 1 <= table.limit:  # A low card in place of the highest would do.
            knocking += each * count(live & ~outs & ACES << rank)
    return Prospects(left, meld_gain, nearer, melding, 1.0 if deadwood <= table.limit else knocking, gin)


@compiled
def _odds(table: Table, style: Style, card: Cards) -> float:
    """How likely this unseen card is to come, beside others: the opponent keeps some and throws some."""
    other, near = 1 - table.player, partners(card, False)
    odds = 1 + style.out_point * (value(card) - MEAN_VALUE)
    odds += style.out_near_discarded * count(near & table.discarded[other])
    return max(odds - style.out_near_known * count(near & table.shown[other]), 0.0)


@compiled
def _nearness(table: Table, deadwood: int) -> float:
    """1 with no deadwood, and a half at ten points above the limit. A point matters most near a knock."""
    return 1 / (1 + (deadwood / (table.limit + 10)) ** 2)


@compiled
def _lateness(table: Table) -> float:
    """From 0 at the deal to about 1 at the end of the stock."""
    return 1 - table.stock_size / (count(table.deck) - 2 * table.hand_size - 1)


@compiled
def _worth(table: Table, style: Style, hand: Prospects) -> float:
    late = _lateness(table)
    deadwood, live = value(hand.left), unseen(table, table.player)
    return (
        (style.meld_gain + style.meld_gain_late * late) * hand.meld_gain
        + (style.melding + style.melding_late * late) * hand.melding
        + style.nearness * _nearness(table, deadwood)
        + style.nearer * hand.nearer
        + style.knocking * hand.knocking
        + style.gin * hand.gin
        + style.partner * count(partners(hand.left, False) & live)
        + style.low_card * count(hand.left & LOW_CARDS)
        - style.loose_card * count(hand.left)
        - (style.point + style.point_late * late) * deadwood
    )


@compiled
def _danger(table: Table, style: Style, card: Cards) -> float:
    """How much this discard may help the opponent."""
    other = 1 - table.player
    known, near = table.shown[other], partners(card, False)
    ways = ways_to_meld(card, unseen(table, table.player) | known, False)
    return (
        style.feeds * (card & completers(known, False) != 0)
        + style.near_known * count(near & known) * (ways > 0)
        + (style.open_melds + style.open_melds_late * _lateness(table)) * ways
        + style.open_melds_point * value(card) * ways
        - style.near_discarded * count(near & table.discarded[other] & ~known)
    )
