"""The house bots of Manipulation. They choose from what the solver found when it listed their moves."""

from rummy_env._engine import interface
from rummy_env._engine.table import Table, is_legal, random_move
from rummy_env._games.manipulation.state import (
    DRAW_STOCK,
    END,
    FACES,
    FIRST_NAME,
    JOKER,
    KNOCK,
    KNOCK_LIMIT,
    NAME,
    POINTS,
    TABLE,
    Faces,
    unseen,
)
from rummy_env._jit.compiling import compiled

NAMES = ("random-v0", "greedy-v0", "expert-v0")
RANDOM, GREEDY, EXPERT = range(3)


@interface.implements(interface.bot_move, TABLE)
def bot_move(table: Table, bot: int, noise: int) -> int:
    if bot == RANDOM or (bot == GREEDY and table.phase == NAME):
        return random_move(table, noise)
    return greedy_move(table) if bot == GREEDY else expert_move(table)


@compiled
def greedy_move(table: Table) -> int:
    """Finish if possible, and else play all that fits, the dearest first. Draw only if nothing does."""
    cards = table.finishing if table.least_left <= KNOCK_LIMIT else table.playable
    if cards:
        return _dearest(cards)
    if is_legal(table, KNOCK):
        return KNOCK
    return END if is_legal(table, END) else DRAW_STOCK


@compiled
def expert_move(table: Table) -> int:
    """Draw until the hand can finish, since every card on the table helps the rivals too."""
    if table.phase == NAME:
        return _safest_name(table)
    finishes = table.least_left == 0 or (table.least_left <= KNOCK_LIMIT and _is_worth_a_knock(table))
    return DRAW_STOCK if is_legal(table, DRAW_STOCK) and not finishes else greedy_move(table)


@compiled
def _is_worth_a_knock(table: Table) -> bool:
    """Whether it should earn more than going out would add. If not, the hand had better draw on for that."""
    cards = points = 0
    for face in range(FACES):
        cards += unseen(table, table.player, face)
        points += unseen(table, table.player, face) * POINTS[face]
    rivals_count = (cards - table.stock_size) * points / cards / (table.players - 1)
    return rivals_count - table.least_left > table.going_out_bonus


@compiled
def _dearest(cards: Faces) -> int:
    dearest = -1
    for face in range(FACES):
        if cards >> face & 1 and (dearest < 0 or POINTS[face] > POINTS[dearest]):
            dearest = face
    return dearest


@compiled
def _safest_name(table: Table) -> int:
    """A name that the rivals are least likely to release, and then one that the bot can release itself."""
    best, least_risk = 0, 100
    for face in range(JOKER):
        risk = 2 * unseen(table, table.player, face) - (table.hands[table.player, face] > 0)
        if table.on_table[face]:
            risk = 10  # Anyone may take it at once.
        if is_legal(table, FIRST_NAME + face) and risk < least_risk:
            best, least_risk = face, risk
    return FIRST_NAME + best
