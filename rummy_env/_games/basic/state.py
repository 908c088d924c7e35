"""A table of basic Rummy."""

from rummy_env._engine.table import TOTAL_FIELDS, Field, engine_fields, record_type, seat_field
from rummy_env._games.one_deck.actions import ACTIONS
from rummy_env._games.one_deck.state import CARD_FIELDS

DRAW, PLAY = range(2)
PHASES = ("draw", "play")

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
