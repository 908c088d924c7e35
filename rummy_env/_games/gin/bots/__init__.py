"""The house bots of Gin Rummy."""

import numpy as np

from rummy_env._engine import interface
from rummy_env._engine.table import Table, random_move
from rummy_env._games.gin.bots.expert import expert_move
from rummy_env._games.gin.bots.greedy import greedy_move
from rummy_env._games.gin.bots.styles import EXPERTS
from rummy_env._games.gin.state import TABLE
from rummy_env._jit.shared_code import compiled_once

NAMES = ("random-v0", "greedy-v0", "expert-v0")
RANDOM, GREEDY, EXPERT = range(3)


@interface.implements(interface.bot_move, TABLE)
def bot_move(table: Table, bot: int, noise: int) -> int:
    return _bot_move(table, bot, noise)


@compiled_once(TABLE, np.int64, np.int64)
def _bot_move(table: Table, bot: int, noise: int) -> int:
    if bot == RANDOM:
        return random_move(table, noise)
    if bot == GREEDY:
        return greedy_move(table)
    return expert_move(table, EXPERTS[1 if table.limit == 0 else 0])
