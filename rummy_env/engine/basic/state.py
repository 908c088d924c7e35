"""A table of basic Rummy."""

from rummy_env.engine.table import COMMON_FIELDS, SEATS, Field, record_type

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
    Field("has_melded", "u1", SEATS, "flag"),
    *COMMON_FIELDS,
)
TABLE = record_type(FIELDS)
