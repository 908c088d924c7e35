"""One seat's whole situation as text, for agents that read."""

from dataclasses import replace

from rummy_env._support.checks import require, shown
from rummy_env._text.rules import rules_in_words
from rummy_env.game import Game
from rummy_env.render._text import text_of
from rummy_env.render._view import LAST_HAND, checked_seat, has_pile, moves_of_hand, view_of

_CARDS = "A card is a rank (A, 2 to 9, T for ten, J, Q, K) and a suit (c, d, h, s), and ?? is a hidden card."
_WITH_A_PILE = (
    "Each player's line has their score and their hand, with | between the melds that it could make, "
    "its other cards and its hidden ones. > marks the player to move. The top discard comes last."
)
_WITH_JOKERS = (
    "Jo is a joker, and Jo=7h one that stands for 7h. Each player's line has their score and their hand. "
    "> marks the player to move, and * the card that was just played. Each meld is in brackets. "
    "You give only the cards to play, one at a time, and the table rearranges itself."
)


def render_prompt(game: Game, seat: int | None = None) -> str:
    """The rules in force, this hand's moves, the table and the legal moves, as `seat` knows them.

    By default the seat is the one to move.
    """
    require(isinstance(game, Game), f"Expected a Game, not {shown(game)}")
    seat = checked_seat(seat, game)
    seat = game.player if seat is None else seat
    moves = [f"Player {move.seat} {move.text}" for move in moves_of_hand(game, seat)]
    key = _WITH_A_PILE if has_pile(game.rules) else _WITH_JOKERS
    parts = [
        [f"You are Player {seat} in a game of cards."],
        ["Rules:", *(f"- {rule}" for rule in rules_in_words(game.rules))],
        ["Moves of this hand so far:", *(moves or ["None"])],
        [f"The table. {_CARDS} {key}", situation(game, seat)],
    ]
    return "\n\n".join("\n".join(part) for part in parts)


def situation(game: Game, seat: int) -> str:
    """The hand in play as `seat` sees it, and what that seat can do.

    It leaves out the hand before, which a resampled game does not hold, so both read the same.
    """
    view = view_of(game, seat, linger=False)
    table = text_of(replace(view, details=[detail for detail in view.details if detail[0] != LAST_HAND]))
    if view.mover != seat:
        return f"{table}\n\n{'The game is over.' if game.is_over else 'It is not your move.'}"
    legal = "\n".join(map(game.describe, game.legal_actions()))
    return f"{table}\n\nIt is your move. Answer with one of these legal moves, and nothing else:\n{legal}"
