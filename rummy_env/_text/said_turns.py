"""Several moves of one turn, as people say them: `meld 4c 5c 6c, then discard Kh`, `knock 5d` or `Gin!`."""

import re
from contextlib import suppress

from rummy_env._games.episode import Episode
from rummy_env._games.one_deck.deadwood import deadwood
from rummy_env._support.checks import InputError, require
from rummy_env._text.moves import is_verb, read_legal_move, read_move, verb_and_rest
from rummy_env.cards import Card

_BETWEEN_MOVES = re.compile(r"((?:[,;.!\n]|\band\b|\bthen\b)(?:[,;.!\s]|\band\b|\bthen\b)*)", re.IGNORECASE)
_CALLS = ("knock", "gin")


def read_turn(episode: Episode, text: str) -> list[int]:
    """The legal moves that `text` stands for, in order. It need not finish the turn."""
    trial, actions = episode.copy(), list[int]()

    def play(move: str) -> None:
        is_same_turn = (trial.player, trial.deal) == (episode.player, episode.deal) and not trial.over
        require(is_same_turn, f"Your turn is over before '{move.strip()[:40]}'")
        has_drawn = any(episode.spec.actions[action].place == "stock" for action in actions)
        require(
            not has_drawn,
            "Give no move after a draw from the stock: you will be asked again when you see the card",
        )
        actions.append(read_legal_move(trial, move))
        trial.try_move(actions[-1])

    moves, call = _with_knock_first(episode, _split(episode, text))
    for move in moves:
        play(move)
    if call == "gin" and moves[-1] == "knock":
        play(f"discard {_best_discard(trial)}")
    last = episode.spec.actions[actions[-1]].verb
    if (call and last == "discard") or (call == "gin" and last == "meld"):
        while meld := _best_meld(trial):
            play(f"meld {' '.join(meld)}")
        play("pass")
    require(
        call != "gin" or not trial.spec.hand(trial.table, episode.player),
        "That is not gin: it leaves deadwood",
    )
    return actions


def starts_a_move(episode: Episode, text: str) -> bool:
    verb = verb_and_rest(episode, text)[0]
    return is_verb(episode, verb) or (verb == "gin" and _knocks_with_a_discard(episode))


def is_a_move(episode: Episode, text: str) -> bool:
    """Whether the whole text is one move, legal or not."""
    try:
        read_move(episode, text)
    except InputError:
        return False
    return True


def _split(episode: Episode, text: str) -> list[str]:
    """A comma or an `and` starts a new move only before a verb: it may also lie between cards."""
    first, *rest = _BETWEEN_MOVES.split(text)
    moves = [first]
    for between, piece in zip(rest[::2], rest[1::2], strict=True):
        if starts_a_move(episode, piece) and verb_and_rest(episode, moves[-1])[0]:
            moves.append(piece)
        else:
            moves[-1] += between + piece
    return [one for move in moves for one in _card_by_card(episode, move)]


def _card_by_card(episode: Episode, move: str) -> list[str]:
    """Where a move plays one card, `play 4c 5c 6c` is three. After a joker, `as` may not be the ace."""
    verb, rest = verb_and_rest(episode, move)
    words = [word for word in rest.split() if word != "and"]
    if verb == "play" and is_verb(episode, verb) and len(words) > 1 and not re.search(r"\bjo\w* as\b", rest):
        with suppress(InputError):
            return [f"play {card}" for card in episode.spec.parse_cards(words)]
    return [move]


def _with_knock_first(episode: Episode, moves: list[str]) -> tuple[list[str], str | None]:
    """In Gin the knock comes before its discard, but people say either first, or the card alone.

    Also gives the call that was made: `knock`, `gin` or None.
    """
    read = [verb_and_rest(episode, move) for move in moves]
    places = [place for place, (verb, _) in enumerate(read) if verb in _CALLS]
    if len(places) != 1 or not _knocks_with_a_discard(episode):
        return moves, None
    place, (call, card) = places[0], read[places[0]]
    card = re.sub(r"^(with|(by )?discarding|discard)\b", "", card).strip()
    before, after = moves[:place], [*([f"discard {card}"] if card else []), *moves[place + 1 :]]
    draws = sum(verb == "draw" for verb, _ in read[:place])
    return [*before[:draws], "knock", *before[draws:], *after], call


def _knocks_with_a_discard(episode: Episode) -> bool:
    return is_verb(episode, "knock") and is_verb(episode, "discard")


def _best_discard(episode: Episode) -> Card:
    hand = set(episode.spec.hand(episode.table, episode.player))
    return min(_legal_cards(episode, "discard"), key=lambda cards: _deadwood(hand - set(cards)))[0]


def _best_meld(episode: Episode) -> tuple[Card, ...] | None:
    """A meld of an arrangement that leaves the least deadwood."""
    hand = set(episode.spec.hand(episode.table, episode.player))
    melds = (meld for meld in _legal_cards(episode, "meld") if _deadwood(hand - set(meld)) == _deadwood(hand))
    return max(melds, key=len, default=None)


def _legal_cards(episode: Episode, verb: str) -> list[tuple[Card, ...]]:
    legal = (episode.spec.actions[action] for action in episode.view(episode.player)[1].nonzero()[0])
    return [action.cards for action in legal if action.verb == verb]


def _deadwood(cards: set[Card]) -> int:
    return int(deadwood(" ".join(cards)))
