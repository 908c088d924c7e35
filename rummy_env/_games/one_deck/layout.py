"""Between lists of cards and the fields of a table, with the checks that hold in every game of one deck."""

from collections.abc import Sequence

from rummy_env._engine.table import Table
from rummy_env._games.one_deck.cardsets import CARD_AT, Cards, card_set, cards_in, require_distinct
from rummy_env._games.one_deck.state import MAX_MELDS
from rummy_env._games.rules import BaseRules
from rummy_env._games.spec import Meld
from rummy_env._jit.intrinsics import count, lowest
from rummy_env._support.checks import require
from rummy_env.cards import DECK, Card, _in_meld_order

_BIT = [lowest(card) for card in CARD_AT]
_CARD = dict(zip(_BIT, DECK, strict=True))


def stock_of(table: Table) -> list[Card]:
    return [_CARD[bit] for bit in table["stock_order"][: table["stock_size"]][::-1]]


def pile_of(table: Table) -> list[Card]:
    return [_CARD[bit] for bit in table["pile_order"][: table["pile_size"]]]


def melds_of(table: Table) -> list[Meld]:
    player_of = {card: seat for seat, cards in enumerate(table["played"]) for card in cards_in(cards)}
    melds = (_in_meld_order(cards_in(meld)) for meld in table["melds"][: table["meld_count"]])
    return [
        Meld(int(owner), cards, tuple(player_of[card] for card in cards))
        for owner, cards in zip(table["meld_owners"], melds, strict=False)
    ]


def lay_out(
    table: Table,
    rules: BaseRules,
    stock: list[Card],
    pile: list[Card],
    melds: Sequence[tuple[int, list[Card]]],
) -> None:
    """Put these on a table that has its hands already. Together they must be the deck."""
    held = [card for hand in table.hands for card in cards_in(hand)]
    everything = [*held, *stock, *pile, *(card for _, cards in melds for card in cards)]
    require_distinct(everything)
    require_in_deck(card_set(everything), table)
    missing = cards_in(table.deck & ~card_set(everything))
    require(not missing, f"these cards of the deck are missing: {' '.join(missing)}")
    table.stock_size, table.pile_size, table.pile = len(stock), len(pile), card_set(pile)
    table.stock_order[: len(stock)] = [_BIT[card.id] for card in reversed(stock)]
    table.pile_order[: len(pile)] = [_BIT[card.id] for card in pile]
    require(len(melds) <= MAX_MELDS, f"there are more than {MAX_MELDS} melds")
    for index, (owner, cards) in enumerate(melds):
        table[_kind(cards, getattr(rules, "ace_high", False))] |= card_set(cards)
        table.melds[index], table.meld_owners[index] = card_set(cards), owner
    table.meld_count = len(melds)


def require_in_deck(cards: Cards, table: Table) -> None:
    absent = cards_in(cards & ~table.deck)
    require(not absent, f"with these ranks and suits, the deck has no {' '.join(absent)}")


def _kind(cards: list[Card], ace_high: bool) -> str:
    if len(cards) >= 3 and len({card.rank for card in cards}) == 1:
        return "sets"
    ranks = [card.rank for card in _in_meld_order(cards)]
    if ace_high and ranks and ranks[-1] == 0:
        ranks[-1] = 13
    in_a_row = len(cards) >= 3 and ranks == list(range(ranks[0], ranks[0] + len(cards)))
    require(
        in_a_row and len({card.suit for card in cards}) == 1,
        f"'{' '.join(cards)}' is neither a set nor a run",
    )
    return "runs"


def check_cards(table: Table) -> None:
    for cards in (*table.discarded, *table.passed, table.recycled):
        require_in_deck(cards, table)
    require(not (table.shown & ~table.hands).any(), "a card in shown is not in that player's hand")
    require(count(table.locked) <= 1, "locked names more than one card")
    require(
        not table.locked & ~table.shown[table.player],
        "the card in locked is not among the shown cards of the player to move",
    )
    played = [card for cards in table.played for card in cards_in(cards)]
    require(
        sorted(played) == sorted(cards_in(table.sets | table.runs)),
        "played and melds must hold the same cards",
    )
    require(
        table.last_recycle.max() <= table.recycles <= table.turn + 1,
        "recycles does not agree with last_recycle and turn",
    )
    recycles = {table.last_recycle[card.id] for card in stock_of(table)}
    require(recycles <= {table.recycles}, "last_recycle must equal recycles for every card in the stock")
