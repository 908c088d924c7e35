"""A table of Manipulation. A hand is a count for each face, since two decks have every card twice."""

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine.match import NOBODY
from rummy_env._engine.table import SEATS, TOTAL_FIELDS, Field, Table, engine_fields, record_type, seat_field
from rummy_env._games.actions import Action, ActionTable
from rummy_env._jit.compiling import compiled
from rummy_env.cards import DECK
from rummy_env.cards import JOKER as JOKER_CARD

Counts = NDArray[np.int8]  # How many there are of each face.
Faces = int  # A bit for each face.

DRAW, PLAY, NAME = range(3)
PHASES = ("draw", "play", "name")

CARDS = (*DECK, JOKER_CARD)
FACES, JOKER = len(CARDS), JOKER_CARD.id
EVERY_FACE = (1 << FACES) - 1
MOST_DECKS = 2
MOST_CARDS = MOST_DECKS * FACES
POINTS = np.array([*(min(card.rank + 1, 10) for card in DECK), 25])

HAND_SIZE = 10
MOST_DRAWS = 3
KNOCK_LIMIT = 5
MAX_BONUS = 1000
BONUSES = ("going_out_bonus", "undercut_bonus", "box_bonus", "game_bonus")

UNNAMED = -1  # As a joker's name.
CANNOT_FINISH = KNOCK_LIMIT + 1

MANIPULATION_ACTIONS = ActionTable(
    [
        *(Action("play", (card,)) for card in CARDS),
        *(Action("name", (card,)) for card in DECK),
        Action("draw", place="stock"),
        Action("end"),
        Action("knock"),
    ]
)
# The action that plays a card is the card's own number.
FIRST_NAME, DRAW_STOCK, END, KNOCK = map(
    MANIPULATION_ACTIONS.parse, ("name Ac", "draw stock", "end", "knock")
)

FIELDS = (
    *engine_fields(len(MANIPULATION_ACTIONS)),
    *(Field(bonus, "i2") for bonus in BONUSES),
    Field("ace_high", "?"),
    Field("decks", "i1"),
    # The turn.
    Field("draws", "i1", saved=(0, MOST_DRAWS - 1)),
    Field("plays", "i1", saved=(0, MOST_CARDS)),
    Field("passes", "i1", saved=(0, SEATS - 1)),  # Turns in a row with no draw and no play.
    seat_field("last_draws", "i1", (0, MOST_DRAWS)),
    seat_field("last_plays", "i1", (0, MOST_CARDS)),
    Field("winner", "i1", saved=(NOBODY, SEATS - 1)),
    Field("knocker", "i1", saved=(NOBODY, SEATS - 1)),
    # What the solver found when it listed the moves of the player to move.
    Field("divides", "?"),
    Field("playable", "i8"),
    Field("least_left", "i1"),  # The fewest points that this turn can leave in the hand, or CANNOT_FINISH.
    Field("finishing", "i8"),  # The faces to play for that.
    Field("narrows", "?"),  # Only a card has been played since, so those findings are limits on the next.
    # The cards that `expert-v1` means to play in this turn, once it has worked them out.
    Field("is_planned", "?"),
    Field("plan", "i1", FACES),
    # The cards.
    Field("hands", f"({SEATS},{FACES})i1"),
    Field("hand_sizes", "i1", SEATS),
    Field("hand_counts", "i2", SEATS),  # In points.
    Field("on_table", "i1", FACES),
    Field("names", "i1", MOST_DECKS),  # Of the jokers on the table, in the order in which they were played.
    Field("stock_size", "i1"),
    Field("stock_order", "u1", MOST_CARDS),  # The top card is the last.
    # The table's cards in the order of play, from which `arranging.py` makes the melds that people see.
    Field("laid_size", "i1"),
    Field("laid", "i1", MOST_CARDS),
    Field("laid_by", "i1", MOST_CARDS),
    Field("names_before", f"({MOST_CARDS},{MOST_DECKS})i1"),
    Field("typed_size", "i1"),  # So many of them were typed in, and not played.
    Field("typed_meld", "i1", MOST_CARDS),  # For each of those, the number of its meld.
    *TOTAL_FIELDS,
)
TABLE = record_type(FIELDS)


@compiled
def change_hand(table: Table, seat: int, face: int, change: int) -> None:
    table.hands[seat, face] += change
    table.hand_sizes[seat] += change
    table.hand_counts[seat] += change * POINTS[face]


@compiled
def lay(table: Table, seat: int, face: int) -> None:
    """Add a card to the table."""
    table.laid[table.laid_size], table.laid_by[table.laid_size] = face, seat
    for joker in range(MOST_DECKS):
        table.names_before[table.laid_size, joker] = table.names[joker]
    table.laid_size += 1
    table.on_table[face] += 1


@compiled
def unnamed_jokers(table: Table) -> int:
    unnamed = 0
    for joker in range(table.on_table[JOKER]):
        unnamed += table.names[joker] == UNNAMED
    return unnamed


@compiled
def unseen(table: Table, player: int, face: int) -> int:
    """How many such cards may, for all `player` can see, be in the stock or in another hand."""
    return table.decks - table.on_table[face] - table.hands[player, face]


@compiled
def unseen_faces(table: Table, player: int) -> Faces:
    faces = 0
    for face in range(FACES):
        faces |= (unseen(table, player, face) > 0) << face
    return faces


@compiled
def dearest(cards: Faces) -> int:
    best = -1
    for face in range(FACES):
        if cards >> face & 1 and (best < 0 or POINTS[face] > POINTS[best]):
            best = face
    return best
