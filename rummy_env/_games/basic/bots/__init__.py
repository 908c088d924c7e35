"""The house bots of basic Rummy."""

import numpy as np

from rummy_env._engine import interface
from rummy_env._engine.table import Table, random_move
from rummy_env._games.basic.bots.counting import counting_move
from rummy_env._games.basic.bots.greedy import greedy_move
from rummy_env._games.basic.bots.styles import EXPERTS, SPARRING
from rummy_env._games.basic.state import TABLE
from rummy_env._jit.shared_code import compiled_once

NAMES = ("random-v0", "greedy-v0", "expert-v0", "prompt-v0", "holder-v0", "timed-v0")
RANDOM, GREEDY, EXPERT, FIRST_SPARRING = range(4)


@interface.implements(interface.bot_move, TABLE)
def bot_move(table: Table, bot: int, noise: int) -> int:
    return _bot_move(table, bot, noise)


@compiled_once(TABLE, np.int64, np.int64)
def _bot_move(table: Table, bot: int, noise: int) -> int:
    if bot == RANDOM:
        return random_move(table, noise)
    if bot == GREEDY:
        return greedy_move(table, noise)
    style = EXPERTS[table.players - 2] if bot == EXPERT else SPARRING[bot - FIRST_SPARRING]
    return counting_move(table, style, noise)
