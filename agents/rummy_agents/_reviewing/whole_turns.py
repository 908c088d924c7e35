"""A move is judged with the rest of its turn. A card from the stock is news, so a turn is cut there."""

from collections.abc import Sequence

from rummy_env.game import Game
from rummy_env.players import Player


def rest_of_turn(game: Game, first: int, player: Player) -> list[int]:
    """`first`, and the moves that `player` would go on with."""
    game, moves = game.copy(), [first]
    while play_in_turn(game, moves[-1]):
        moves.append(player.move(game, False))
    return moves


def is_part_of(game: Game, move: int, turn: Sequence[int]) -> bool:
    """Whether `move` is one of the turn's, and all the others can still follow it."""
    if move not in turn:
        return False
    game, others = game.copy(), list(turn)
    others.remove(move)
    for following in others:
        if not play_in_turn(game, move) or following not in game.legal_actions():
            return False
        move = following
    return True


def play_in_turn(game: Game, move: int) -> bool:
    """Make the move. Gives whether the same player moves next, and has seen no new card."""
    before = game.player, game.hands_played
    game.play(move)
    return (game.player, game.hands_played) == before and game.actions[move].place != "stock"
