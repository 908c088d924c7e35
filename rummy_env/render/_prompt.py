"""One seat's whole situation as text, for agents that read."""

from dataclasses import replace

from rummy_env._support.checks import require, short_repr
from rummy_env.game import Game, episode_of
from rummy_env.games import spec_of
from rummy_env.render._text import text_of
from rummy_env.render._view import LAST_HAND, checked_seat, moves_of_hand, view_of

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
_ONE_OF_THESE = "Answer with one of these legal moves, and nothing else:"


def render_prompt(game: Game, seat: int | None = None) -> str:
    """The rules in force, this hand's moves, the table and the legal moves, as `seat` knows them.

    By default the seat is the one to move.
    """
    require(isinstance(game, Game), f"Expected a Game, not {short_repr(game)}")
    seat = checked_seat(seat, game)
    return prompt_of(game, game.player if seat is None else seat)


def prompt_of(game: Game, seat: int, request: str | None = None) -> str:
    """A `request` takes the place of the list of legal moves."""
    moves = [f"Player {move.seat} {move.text}" for move in moves_of_hand(game, seat)]
    episode = episode_of(game)
    if len(moves) == episode.length < episode.table["moves"]:  # As at a table that keeps no history.
        moves.insert(0, "(Earlier moves were not recorded.)")
    key = _WITH_A_PILE if spec_of(game.rules).has_discard_pile else _WITH_JOKERS
    parts = [
        [f"You are Player {seat} in a game of cards."],
        ["Rules:", *(f"- {rule}" for rule in spec_of(game.rules).words.rules_in_words(game.rules))],
        ["Moves of this hand so far:", *(moves or ["None"])],
        [f"The table. {_CARDS} {key}", situation(game, seat, request)],
    ]
    return "\n\n".join("\n".join(part) for part in parts)


def situation(game: Game, seat: int, request: str | None = None) -> str:
    """The hand in play as `seat` sees it, and what that seat can do.

    It leaves out the hand before, which a resampled game does not hold, so both read the same.
    """
    view = view_of(game, seat, linger=False)
    table = text_of(replace(view, details=[detail for detail in view.details if detail[0] != LAST_HAND]))
    if view.mover != seat:
        return f"{table}\n\n{'The game is over.' if game.is_over else 'It is not your move.'}"
    return f"{table}\n\nIt is your move. {request or with_legal_moves(_ONE_OF_THESE, game)}"


def with_legal_moves(heading: str, game: Game) -> str:
    return "\n".join([heading, *map(game.describe, game.legal_actions())])
