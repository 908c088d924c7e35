"""Moves and whole turns as a sentence has them: `take the discard`, where a command says `draw discard`."""

from collections.abc import Sequence

from rummy_env._games.episode import Episode
from rummy_env._games.spec import record
from rummy_env._games.words import Prompt
from rummy_env.actions import Action

_MOVES = {
    "draw stock": "draw from the stock",
    "draw discard": "take the discard {}",
    "layoff set": "lay off {} on the set",
    "layoff run": "lay off {} on the run",
    "layoff": "lay off {}",
    "end": "end the turn",
    "name": "name the joker {}",
}


def in_words(action: Action) -> str:
    words = _MOVES.get(f"{action.verb} {action.place}".strip())
    return words.format(" ".join(action.cards)).rstrip() if words else str(action)


def turn_in_words(episode: Episode, moves: Sequence[int]) -> str:
    """Moves in a row of the player to move, as in `take the discard 7h, meld 5h 6h 7h and go out`."""
    episode, spec = episode.copy(), episode.spec
    parts: list[str] = []
    for move in moves:
        action, hand, deal = spec.actions[move], spec.hand(episode.table, episode.player), episode.deal
        if action.place == "discard":
            action = action._replace(cards=tuple(spec.discards(episode.table)[-1:]))
        if action.verb == "play" and parts and parts[-1].startswith("play "):
            parts[-1] += f" {action.cards[0]}"
        else:
            parts.append(prompt_of(episode).own_words.get(action.verb) or in_words(action))
        episode.try_move(move)
        if episode.deal > deal and len(hand) == len(action.cards) > 0:
            parts.append("go out")
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def prompt_of(episode: Episode) -> Prompt:
    prompt: Prompt = episode.spec.words.prompt_for(record(episode.tables), legal_verbs(episode))
    return prompt


def legal_verbs(episode: Episode) -> set[str]:
    return {episode.spec.actions[action].verb for action in episode.view(episode.player)[1].nonzero()[0]}
