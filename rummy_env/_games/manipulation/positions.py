"""Tables that come from outside: typed by people, or read from a saved game."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from rummy_env._engine.match import NOBODY
from rummy_env._engine.table import Table, Tables
from rummy_env._games.manipulation import play
from rummy_env._games.manipulation.arranging import arrangement_of, card_at, divides
from rummy_env._games.manipulation.scoring import lowest_hand
from rummy_env._games.manipulation.state import (
    CARDS,
    DRAW,
    FACES,
    JOKER,
    KNOCK_LIMIT,
    MOST_CARDS,
    MOST_DECKS,
    NAME,
    PLAY,
    UNNAMED,
    change_hand,
    lay,
    unnamed_jokers,
)
from rummy_env._games.rules import BaseRules
from rummy_env._games.spec import GameSpec, Position, read_cards, record, typed_meld
from rummy_env._support.checks import require, whole_number
from rummy_env.cards import Card, parse_cards

SAVED_KEYS = ("hands", "stock", "typed_melds", "played", "joker_names")
_NO_NAME = "?"

OwnedCards = Sequence[tuple[int, list[Card]]]


def cards_of(counts: Any) -> list[Card]:
    return [card for card, times in zip(CARDS, counts.tolist(), strict=True) for _ in range(times)]


def stock_of(table: Table) -> list[Card]:
    return [CARDS[face] for face in table["stock_order"][: table["stock_size"]][::-1].tolist()]


def lay_out_typed(spec: GameSpec, rules: BaseRules, position: Position, key: int) -> Tables:
    hands, melds, discards, stock, player = position
    require(not spec.parse_cards(discards), "Manipulation has no discards")
    on_table = [typed_meld(meld, rules.players, jokers=True) for meld in melds]
    known = [spec.parse_cards(hand) if isinstance(hand, Iterable) else [] for hand in hands]
    next_cards = spec.parse_cards("" if stock is None else stock)

    tables = spec.dealt(rules, key)
    table = record(tables)
    table.stock_size = FACES * table.decks  # Dealing leaves the order as it was.
    rest = _without(stock_of(table), [*known, next_cards, *(cards for _, cards in on_table)], table.decks)
    for seat, hand in enumerate(hands):
        if not isinstance(hand, Iterable):
            size = whole_number(f"the size of hand {seat}", hand, 1)
            require(size <= len(rest), f"only {len(rest)} cards are left for the {size} of player {seat}")
            known[seat], rest = rest[:size], rest[size:]
    play.clear(table)
    _lay_out(table, known, next_cards + rest, on_table)
    table.starter = whole_number("player", player, 0, rules.players - 1)
    play.start_turn(table, table.starter)
    return tables


def to_values(table: Table) -> dict[str, Any]:
    """A card that was played is its player, itself, and the jokers' names just before."""
    typed, laid_by = range(table["typed_size"]), table["laid_by"].tolist()
    names = iter(table["names_before"][len(typed)] if len(typed) < table["laid_size"] else table["names"])
    cards = [
        card_at(table, place, next(names) if table["laid"][place] == JOKER else UNNAMED) for place in typed
    ]
    melds = [list(places) for _, places in groupby(typed, key=lambda place: table["typed_meld"][place])]
    return {
        "hands": [" ".join(cards_of(hand)) for hand in table["hands"][: table["players"]]],
        "stock": " ".join(stock_of(table)),
        "typed_melds": [[laid_by[meld[0]], " ".join(cards[place] for place in meld)] for meld in melds],
        "played": [
            [laid_by[place], str(card_at(table, place)), _names_text(table["names_before"][place])]
            for place in range(len(typed), table["laid_size"])
        ],
        "joker_names": _names_text(table["names"]),
    }


def from_values(table: Table, rules: BaseRules, values: dict[str, Any]) -> None:
    hands, last_seat = values["hands"], rules.players - 1
    require(isinstance(hands, list) and len(hands) == rules.players, f"hands needs {rules.players} entries")
    hands, stock = [read_cards(hand, jokers=True) for hand in hands], read_cards(values["stock"], jokers=True)
    melds = [
        (whole_number("the owner of a typed meld", owner, 0, last_seat), read_cards(cards, jokers=True))
        for owner, cards in _rows(values, "typed_melds", ("owner", "cards"))
    ]
    played = [
        (
            whole_number("the player of a played card", seat, 0, last_seat),
            parse_cards([card], jokers=True),
            _read_names(names),
        )
        for seat, card, names in _rows(values, "played", ("player", "card", "names"))
    ]
    everything = [*hands, stock, *(cards for _, cards in melds), *(card for _, card, _ in played)]
    missing = _without(CARDS * table.decks, everything, table.decks)
    require(not missing, f"these cards are missing: {' '.join(missing)}")
    table.names = UNNAMED
    _lay_out(table, hands, stock, melds)
    for seat, (card,), names in played:
        table.names = names
        lay(table, seat, card.id)
    table.names = _read_names(values["joker_names"])


def check(table: Table, rules: BaseRules) -> None:
    in_play, jokers, mover = not table.over, table.on_table[JOKER], table.player
    require(table.plays <= table.laid_size - table.typed_size, "this turn's cards are not on the table")
    require((table.names[jokers:] == UNNAMED).all(), "a joker that is not on the table has a name")
    require(table.plays or not unnamed_jokers(table), "a joker on the table has no name")
    require(table.phase != NAME or unnamed_jokers(table), "there is no joker to name")
    require(
        table.phase != DRAW or not (table.draws or table.plays),
        "phase is the turn's first draw, but draws or plays is not 0",
    )
    require(table.phase != DRAW or table.stock_size, "the stock is empty, so there is no draw")
    require(
        table.phase == DRAW or table.draws or not table.stock_size,
        "phase is after the turn's first draw, but draws is 0",
    )
    require((table.passes == table.players) == table.blocked, "passes does not agree with blocked")
    require(table.passes <= table.players * (not table.stock_size), "there are too many passes")
    for seat in range(table.players):
        require(
            table.hand_sizes[seat] or (table.over and seat == mover),
            f"player {seat} holds no card, but has not gone out",
        )
    knocked = table.over and not table.blocked and table.hand_sizes[mover]
    require(
        table.knocker == (mover if knocked else NOBODY), "knocker does not agree with how the hand stands"
    )
    require(not knocked or table.hand_counts[mover] <= KNOCK_LIMIT, "the knocker is above the knock limit")
    require(
        table.winner == (NOBODY if in_play else lowest_hand(table)),
        "winner does not agree with how the hand stands",
    )
    if not (in_play and table.phase == PLAY and table.plays):  # Then the solver lists the ways to go on.
        faces = [card.id for card in cards_of(table.on_table) if card.id != JOKER]
        require(
            divides([*faces, *table.names[:jokers]], bool(table.ace_high)),
            "the table does not divide into melds",
        )
    require(
        len(arrangement_of(table).faces) >= table.typed_size,
        "the typed melds do not divide into sets and runs",
    )


def _without(deck: Sequence[Card], piles: Iterable[Iterable[Card]], decks: int) -> list[Card]:
    """The cards of the deck that are in none of these piles."""
    taken = Counter(card.id for pile in piles for card in pile)
    extra = " ".join(CARDS[face] for face, times in taken.items() if times > decks)
    require(not extra, f"there is {'more than one' if decks == 1 else 'a third copy of'} {extra}")
    rest = []
    for card in deck:
        taken[card.id] -= 1
        if taken[card.id] < 0:
            rest.append(card)
    return rest


def _lay_out(table: Table, hands: Sequence[list[Card]], stock: list[Card], melds: OwnedCards) -> None:
    """Put counted cards on a clear table."""
    named = [card for pile in (*hands, stock) for card in pile if card not in CARDS]
    require(not named, f"only a joker on the table has a name, so write Jo for {' '.join(named)}")
    for seat, hand in enumerate(hands):
        for card in hand:
            change_hand(table, seat, card.id, 1)
    table.stock_size = len(stock)
    table.stock_order = [card.id for card in reversed(stock)] + [0] * (MOST_CARDS - len(stock))
    for number, (owner, cards) in enumerate(melds):
        require(cards, "a meld has no cards")
        for card in cards:
            require(card.face, "a joker on the table needs a name, as in Jo=7h")
            table.typed_meld[table.laid_size] = number
            lay(table, owner, card.id)
            if card.id == JOKER and card.face:
                table.names[table.on_table[JOKER] - 1] = card.face.id
    table.typed_size = table.laid_size


def _rows(values: dict[str, Any], key: str, columns: tuple[str, ...]) -> list[list[Any]]:
    rows = values[key]
    fits = isinstance(rows, list) and len(rows) <= MOST_CARDS
    fits = fits and all(isinstance(row, list) and len(row) == len(columns) for row in rows)
    require(fits, f"{key} is not a list of up to {MOST_CARDS} [{', '.join(columns)}]")
    return rows


def _names_text(names: Any) -> str:
    return " ".join(_NO_NAME if name == UNNAMED else CARDS[name] for name in names.tolist())


def _read_names(text: Any) -> list[int]:
    words = text.split(maxsplit=MOST_DECKS) if isinstance(text, str) else []
    require(len(words) == MOST_DECKS, f"the jokers' names are not {MOST_DECKS} cards, or {_NO_NAME} for none")
    return [UNNAMED if word == _NO_NAME else Card(word).id for word in words]
