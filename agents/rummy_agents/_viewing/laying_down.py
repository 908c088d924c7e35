"""Help with putting a hand down after a knock. A meld is final by the rules, so mending one takes moves back.

The functions take the positions of this turn, of which the last is the one on the table.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from rummy_env._support.checks import InputError
from rummy_env._text.turns import prompt_of
from rummy_env.cards import Card
from rummy_env.game import Game, episode_of
from rummy_env.games import encoding_of, spec_of


class Arrangement(NamedTuple):
    leaves: int  # Its deadwood.
    takes_back: int  # So many moves are undone first.
    moves: list[str]


class Extension(NamedTuple):
    """One more card in a meld that was put down in this turn."""

    card: Card
    meld: int  # Its place on the table.
    takes_back: int
    moves: list[str]


def best_arrangement(positions: Sequence[Game]) -> Arrangement:
    """It takes moves back only if that leaves less."""
    since_knock = [game for game in positions if prompt_of(episode_of(game)).lays_down]
    return min(_best_from(since_knock[-1], 0), _best_from(since_knock[0], len(since_knock) - 1))


def _best_from(game: Game, takes_back: int) -> Arrangement:
    """After a knock, the first legal action of the ranked encoding is just that."""
    numbers = episode_of(game).true_moves(game.legal_actions("ranked")[0], encoding_of(game.rules, "ranked"))
    moves = [game.actions[number] for number in numbers]
    kept = [card for card in game.hand(game.player) if not any(card in move.cards for move in moves)]
    return Arrangement(spec_of(game.rules).points(kept, game.rules), takes_back, list(map(str, moves)))


def extensions(positions: Sequence[Game]) -> Iterator[Extension]:
    *earlier, game = positions
    made = [game.actions[entry[2]] for entry in episode_of(game).entries(len(earlier))]
    for index, action in enumerate(made):
        for card in game.hand(game.player) if action.verb == "meld" else ():
            moves, trial = [f"{action} {card}", *map(str, made[index + 1 :])], earlier[index].copy()
            with suppress(InputError):
                for move in moves:
                    trial.play(game.actions.parse(move))
                place = next(place for place, meld in enumerate(game.melds) if action.cards[0] in meld.cards)
                yield Extension(card, place, len(moves), moves)
