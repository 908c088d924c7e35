"""Dealing afresh what a player cannot know, given that a knock says something about the knocker's cards."""

from rummy_env.engine.resampling import resample
from rummy_env.engine.streams import fork
from rummy_env.engine.table import NO_MOVE, Tables, random_move


def redeal_hidden(tables: Tables, player: int, key: int) -> None:
    """Deal until the player to move has a move. Only a knocker whose cards miss the limit has none."""
    table, attempts = tables[0], 0
    resample(table, player, key)
    while not table.hand_over and random_move(table, 0) == NO_MOVE:
        attempts += 1
        resample(table, player, fork(key, attempts))
