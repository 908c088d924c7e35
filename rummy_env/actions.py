"""The action space: its blocks, and the text form of each move."""

from rummy_env._games.actions import Action, ActionTable
from rummy_env._games.gin.state import GIN_ACTIONS, KNOCK, PASS
from rummy_env._games.manipulation.state import MANIPULATION_ACTIONS
from rummy_env._games.one_deck.actions import (
    ACTIONS,
    DISCARD,
    DRAW,
    DRAW_DISCARD,
    DRAW_STOCK,
    LAYOFF,
    LAYOFF_RUN,
    LAYOFF_SET,
    MELD,
)

__all__ = [
    "ACTIONS",
    "DISCARD",
    "DRAW",
    "DRAW_DISCARD",
    "DRAW_STOCK",
    "GIN_ACTIONS",
    "KNOCK",
    "LAYOFF",
    "LAYOFF_RUN",
    "LAYOFF_SET",
    "MANIPULATION_ACTIONS",
    "MELD",
    "PASS",
    "Action",
    "ActionTable",
]
