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
    if table.phase == NAME:
        return _safest_name(table)
    if is_legal(table, DRAW_STOCK) and table.least_left > KNOCK_LIMIT:
        return DRAW_STOCK
    return greedy_move(table)


@compiled
def _dearest(cards: Faces) -> int:
    dearest = -1
    for face in range(FACES):
        if cards >> face & 1 and (dearest < 0 or POINTS[face] > POINTS[dearest]):
            dearest = face
    return dearest


@compiled
def _safest_name(table: Table) -> int:
    """A name that the others are least likely to release, and then one that the bot can release itself."""
    best, least_risk = 0, 100
    for face in range(JOKER):
        risk = 2 * unseen(table, table.player, face) - (table.hands[table.player, face] > 0)
        if table.on_table[face]:
            risk = 10
        if is_legal(table, FIRST_NAME + face) and risk < least_risk:
            best, least_risk = face, risk
    return FIRST_NAME + best
