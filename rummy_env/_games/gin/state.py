"""A table of Gin Rummy, and its actions."""

from rummy_env._engine.table import TOTAL_FIELDS, Field, engine_fields, record_type
from rummy_env._games.actions import Action, ActionTable
from rummy_env._games.one_deck.actions import ACTIONS
from rummy_env._games.one_deck.state import CARD_FIELDS

GIN_ACTIONS = ActionTable([*ACTIONS, Action("knock"), Action("pass")])
KNOCK, PASS = range(len(ACTIONS), len(GIN_ACTIONS))

# A hand opens with the upcard on offer, and a forced draw if both pass. The last three follow a knock.
OFFER, DRAW_AFTER_PASSES, DRAW, DISCARD, KNOCK_DISCARD, MELD, LAYOFF = range(7)
PHASES = ("offer", "draw_stock", "draw", "discard", "knock", "meld", "layoff")

LAST_STOCK = 2  # These cards are never drawn.
MAX_LIMIT = 10
MAX_BONUS = 1000
HOLLYWOOD_GAMES = 3
BONUSES = ("gin_bonus", "undercut_bonus", "box_bonus", "game_bonus")

FIELDS = (
    *(Field(bonus, "i2") for bonus in BONUSES),
    Field("knock_limit", "i1"),
    Field("oklahoma", "?"),
    Field("spades_double", "?"),
    Field("games", "i1"),  # How many are scored at once.
    # The hand.
    Field("limit", "i1", saved=(0, MAX_LIMIT)),  # The knock limit in force.
    Field("doubled", "?", saved="flag"),
    Field("knocker", "i1", saved=(-1, 1)),
    # The score sheet, by seat and game. Games close in their order.
    Field("games_closed", "i1", saved=(0, HOLLYWOOD_GAMES)),
    Field("game_points", f"(2,{HOLLYWOOD_GAMES})i4", saved=(0, 10**8)),  # Without box and game bonuses.
    Field("game_boxes", f"(2,{HOLLYWOOD_GAMES})i4", saved=(0, 10**6)),
    *engine_fields(len(GIN_ACTIONS)),
    *CARD_FIELDS,
    *TOTAL_FIELDS,
)
TABLE = record_type(FIELDS)
