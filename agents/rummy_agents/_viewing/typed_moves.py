"""Moves as a person gives them, and why one cannot be made."""

from rummy_env._support.checks import IllegalMoveError, InputError, require
from rummy_env.cards import parse_cards
from rummy_env.game import Game, episode_of


def typed_move(game: Game, move: str) -> int:
    """The legal action that `move` stands for. A lay-off needs no place if it fits only one."""
    action = _meant(game, move)
    if action not in game.legal_actions():
        raise IllegalMoveError(f"You cannot {move.strip()}: {episode_of(game).why_illegal(action)}")
    return action


def _meant(game: Game, move: str) -> int:
    verb, *words = move.lower().replace(",", " ").split() or [""]
    forms = [(n, action) for n, action in enumerate(game.actions) if action.verb == verb]
    if not forms or not forms[0][1].cards:
        return game.actions.parse(move)
    places = {action.place for _, action in forms}
    place = words.pop() if words and words[-1] in places else None
    cards, sizes = sorted(parse_cards(words)), {len(action.cards) for _, action in forms}
    needed = "one card" if sizes == {1} else f"{min(sizes)} to {max(sizes)} cards"
    require(len(cards) in sizes, f"That takes {needed}, not {len(cards)}")
    meant = [n for n, action in forms if sorted(action.cards) == cards and place in (None, action.place)]
    require(meant, f"You cannot {move.strip()}: these cards are neither a set nor a run")
    legal = [n for n in meant if n in game.legal_actions()]
    require(len(legal) < 2, f"{cards[0]} fits both a set and a run: choose which")
    if not legal and len(meant) > 1:
        reasons = dict.fromkeys(episode_of(game).why_illegal(action) for action in meant)
        raise InputError(f"You cannot {move.strip()}: {', and '.join(reasons)}")
    return (legal or meant)[0]
