"""Manipulation, as the tools see it."""

from collections.abc import Sequence
from types import MappingProxyType

from rummy_env._engine.match import NOBODY
from rummy_env._engine.outputs import MAX_COUNT
from rummy_env._engine.table import Table, Tables
from rummy_env._games.manipulation import (
    bots,
    legal,  # noqa: F401 - importing it registers its compiled function
    observation,
    positions,
    resampling,  # noqa: F401 - as does this
    state,
    words,
)
from rummy_env._games.manipulation.arranging import arrangement_of, card_at
from rummy_env._games.manipulation.ranked import RankedEncoding
from rummy_env._games.manipulation.rules import ManipulationRules
from rummy_env._games.manipulation.state import MANIPULATION_ACTIONS
from rummy_env._games.spec import GameSpec, Meld, Position
from rummy_env.cards import Card


class Manipulation(GameSpec):
    rules_type = ManipulationRules
    version = "manipulation_v0"
    gymnasium_id = "Manipulation-v0"
    deck = state.CARDS
    saved_card_keys = positions.SAVED_KEYS
    encodings = MappingProxyType({"ranked": RankedEncoding})
    fields = state.FIELDS
    phases = state.PHASES
    actions = MANIPULATION_ACTIONS
    bots = bots.NAMES
    words = words
    blocked_hands_are_won = True
    observation_parts = staticmethod(observation.parts)
    stock = staticmethod(positions.stock_of)
    cards_to_values = staticmethod(positions.to_values)
    cards_from_values = staticmethod(positions.from_values)
    check = staticmethod(positions.check)

    def hand(self, table: Table, player: int) -> list[Card]:
        return positions.cards_of(table["hands"][player])

    def shown(self, table: Table, player: int) -> list[Card]:
        """No card of a hand is seen until all are counted."""
        return self.hand(table, player) if table["hand_over"] else []

    def discards(self, table: Table) -> list[Card]:
        return []

    def melds(self, table: Table) -> list[Meld]:
        """A meld's owner is whoever played the oldest of its cards."""
        (melds, faces), laid_by = arrangement_of(table), table["laid_by"].tolist()
        return [
            Meld(
                laid_by[min(meld)],
                tuple(card_at(table, place, faces[place]) for place in meld),
                tuple(laid_by[place] for place in meld),
            )
            for meld in melds
        ]

    def loose(self, table: Table) -> list[Card]:
        return [card_at(table, place) for place in _loose_places(table)]

    def copies(self, table: Table) -> list[tuple[int, ...]]:
        laid, rows = table["laid"].tolist(), (*arrangement_of(table).melds, _loose_places(table))
        return [tuple(laid[:place].count(laid[place]) for place in row) for row in rows]

    def grouped(self, cards: Sequence[Card], rules: ManipulationRules) -> tuple[tuple[Card, ...], ...]:
        """One group by rank: what a hand can play depends on the table more than on its own melds."""
        return (tuple(sorted(cards, key=lambda card: (card.rank, card.suit))),) if cards else ()

    def points(self, cards: Sequence[Card], rules: ManipulationRules) -> int:
        return sum(int(state.POINTS[card.id]) for card in cards)

    deadwood = points  # A meld that is still in the hand counts in full.

    def typed_table(self, rules: ManipulationRules, position: Position, key: int) -> Tables:
        return positions.lay_out_typed(self, rules, position, key)

    def hidden_parts(self, players: int) -> list[tuple[str, int]]:
        return [("hands", state.FACES * players), ("stock", state.MOST_CARDS)]

    def hand_size(self, rules: ManipulationRules) -> int:
        return state.HAND_SIZE

    def set_options(self, tables: Tables, rules: ManipulationRules) -> None:
        for option in ("ace_high", *state.BONUSES):
            tables[option] = getattr(rules, option)
        tables["decks"] = _decks(rules)

    def why_illegal(self, table: Table, action: int) -> str:
        verb, cards, _ = MANIPULATION_ACTIONS[action]
        if table.phase == state.DRAW:
            return "a turn starts with a draw"
        if table.phase == state.NAME:
            is_name = verb == "name"
            return (
                f"with the joker as {cards[0]}, some cards would be in no meld"
                if is_name
                else "a joker needs its name"
            )
        if verb == "name":
            return "a joker is named after the end of the turn in which it was played or released"
        if verb == "draw":
            return "there is no draw after a play" if table.plays else "the stock is empty"
        if verb == "play" and not table.hands[table.player, action]:
            return f"the hand does not hold {cards[0]}"
        if verb == "play":
            return f"{cards[0]} fits no meld, however the table is rearranged and whatever else the hand adds"
        if not table.divides:
            return "some cards are in no meld yet: play more cards"
        if verb == "end":
            return "while the stock lasts, a turn ends with a play or a third draw"
        return f"the hand counts {table.hand_counts[table.player]}, and the limit is {state.KNOCK_LIMIT}"

    def details(self, table: Table) -> dict[str, str]:
        if table.hand_over:
            return {"Result": _result(table)}
        facts = {"Draws": f"{table.draws} of {state.MOST_DRAWS}"} if table.draws and not table.plays else {}
        return facts | ({"Passes": f"{table.passes} of {table.players}"} if table.passes else {})

    def forfeit_points(self, rules: ManipulationRules) -> float:
        hand = _decks(rules) * int(state.POINTS.sum()) + max(rules.going_out_bonus, rules.undercut_bonus)
        if rules.target_score is None:
            return hand * (rules.deals or 1)
        # A player pays no more than the others score. A hand can be won for no points, and still earns its
        # box: then only `deals` limits the boxes, and without it, count as many as `deals` can be set to.
        points = (rules.players - 1) * rules.target_score + hand
        hands = rules.deals or max(points, MAX_COUNT)
        return min(hand * hands, points) + hands * rules.box_bonus + 2 * rules.game_bonus

    def most_moves(self, rules: ManipulationRules) -> int:
        """Each card is drawn once and played once, and a turn may have an end and two names."""
        return 2 * state.MOST_CARDS + 3 * rules.max_turns

    def fewest_points(self, table: Table) -> int | None:
        return int(table["least_left"])

    def move_work(self, rules: ManipulationRules) -> int:
        """Each position is solved, which takes longer with two decks."""
        return 80 if _decks(rules) == 1 else 500


def _decks(rules: ManipulationRules) -> int:
    return 1 if rules.players == 2 else state.MOST_DECKS


def _loose_places(table: Table) -> range:
    return range(len(arrangement_of(table).faces), table["laid_size"])


def _result(table: Table) -> str:
    counts = ", ".join(map(str, table.hand_counts[: table.players]))
    if table.blocked:
        return f"everyone passed and player {table.winner} was lowest, with counts of {counts}"
    if table.knocker == NOBODY:
        return f"player {table.winner} went out, with counts of {counts}"
    undercut = f" and player {table.winner} undercut" * int(table.winner != table.knocker)
    return f"player {table.knocker} knocked{undercut}, with counts of {counts}"
