"""Dealing afresh what a player cannot know, given that a knock says something about the knocker's cards."""

from rummy_env._engine import interface
from rummy_env._engine.streams import fork
from rummy_env._engine.table import NO_MOVE, Table, random_move
from rummy_env._games.gin.state import TABLE
from rummy_env._games.one_deck.resampling import redeal_hidden


@interface.implements(interface.resample, TABLE)
def resample(table: Table, player: int, key: int) -> None:
    """Deal until the player to move has a move. Only a knocker whose cards miss the limit has none."""
    redeal_hidden(table, player, key, True)
    attempts = 0
    while not table.hand_over and random_move(table, 0) == NO_MOVE:
        attempts += 1
        redeal_hidden(table, player, fork(key, attempts), True)
