"""The house bots of Manipulation. They choose from what the solver found when it listed their moves."""

import numpy as np

from rummy_env._engine import interface
from rummy_env._engine.table import Table, is_legal, random_move
from rummy_env._games.manipulation.ending import ending_move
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
    dearest,
    unseen,
)
from rummy_env._games.manipulation.turns import best_name, naming_risk
from rummy_env._jit.compiling import compiled
from rummy_env._jit.shared_code import compiled_once

NAMES = ("random-v0", "greedy-v0", "expert-v0", "expert-v1")
RANDOM, GREEDY, HOARDER, EXPERT = range(4)


@interface.implements(interface.bot_move, TABLE)
def bot_move(table: Table, bot: int, noise: int) -> int:
    return _bot_move(table, bot, noise)


@compiled_once(TABLE, np.int64, np.int64)
def _bot_move(table: Table, bot: int, noise: int) -> int:
    if bot == RANDOM or (bot == GREEDY and table.phase == NAME):
        return random_move(table, noise)
    if bot == GREEDY:
        return greedy_move(table)
    return hoarding_move(table) if bot == HOARDER else expert_move(table)


@compiled
def greedy_move(table: Table) -> int:
    """Finish if possible, and else play all that fits, the dearest first. Draw only if nothing does."""
    cards = table.finishing if table.least_left <= KNOCK_LIMIT else table.playable
    if cards:
        return dearest(cards)
    if is_legal(table, KNOCK):
        return KNOCK
    return END if is_legal(table, END) else DRAW_STOCK


@compiled
def expert_move(table: Table) -> int:
    """Hoard while the stock lasts, and finish at the first chance after that. Until then, hold cards back."""
    if table.phase == NAME:
        return best_name(table, _legal_names(table))
    if table.stock_size or table.least_left <= KNOCK_LIMIT:
        return hoarding_move(table)
    return ending_move(table)


@compiled
def hoarding_move(table: Table) -> int:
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
def _legal_names(table: Table) -> Faces:
    names = 0
    for face in range(JOKER):
        names |= is_legal(table, FIRST_NAME + face) << face
    return names


@compiled
def _safest_name(table: Table) -> int:
    best, least_risk = 0, 100
    for face in range(JOKER):
        if is_legal(table, FIRST_NAME + face) and naming_risk(table, face) < least_risk:
            best, least_risk = face, naming_risk(table, face)
    return FIRST_NAME + best
