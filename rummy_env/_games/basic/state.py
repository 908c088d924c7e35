"""A table of basic Rummy."""

from rummy_env._engine.table import TOTAL_FIELDS, Field, engine_fields, record_type, seat_field
from rummy_env._games.one_deck.state import CARD_FIELDS
from rummy_env.actions import ACTIONS

DRAW, PLAY = range(2)
PHASES = ("draw", "play")

HAND_SIZE = (0, 0, 10, 7, 7, 6, 6)  # By the number of players.

FIELDS = (
    Field("ace_high", "?"),
    Field("must_discard", "?"),
    Field("one_meld_per_turn", "?"),
    Field("meld_before_layoff", "?"),
    Field("turn_over_pile", "?"),
    Field("can_go_rummy", "?", saved="flag"),  # The mover put no card down before this turn.
    Field("melded_this_turn", "?", saved="flag"),
    seat_field("has_melded", "u1", "flag"),
    *engine_fields(len(ACTIONS)),
    *CARD_FIELDS,
    *TOTAL_FIELDS,
)
TABLE = record_type(FIELDS)
