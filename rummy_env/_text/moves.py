"""Moves as people write them.

Every word must be one that is listed here, so a text that says more than one move, such as
`do not knock` or `draw and discard`, is refused and never half read.
"""

import re
from contextlib import suppress

from rummy_env._games.episode import Episode
from rummy_env._support.checks import IllegalMoveError, InputError, require, shown, unknown
from rummy_env.cards import RANKS, Card

_RANK_NAMES = "ace|two|three|four|five|six|seven|eight|nine|ten|jack|queen|king"
_RANKS = dict(zip(_RANK_NAMES.split("|"), RANKS.lower(), strict=True))
_NAMED_CARD = re.compile(rf"\b({_RANK_NAMES}|10|[2-9atjqk]) of (club|diamond|heart|spade)s\b")
_PUNCTUATION = re.compile(r"[\s,.:!*`\"'()\[\]\u2018\u2019\u201c\u201d-]+")
_OPENING = re.compile(r"^((my )?(move|action|answer)( is)? )?(i (will |ll )?)?")

# Each pattern, and the word of `ActionTable` that it stands for.
_VERBS = {
    "lay off|add": "layoff",
    "(lay|put) down": "meld",
    "take|pick up": "draw",
    "throw( away)?": "discard",
}
_PLAY_VERBS = {  # And then these, in a game where every card gets to the table by `play`.
    "layoff|meld": "play",
    "pass|done|end( my| the)?( turn)?": "end",
    "(name|call)( it| (the )?joker)?( as)?": "name",
}
_PLACES = {
    "(stock|draw) ?pile|deck": "stock",
    "(discard )?pile|discards|up ?card|face up card": "discard",
}
_FILLERS = {"a", "the", "my", "card", "top", "of", "from", "on", "onto", "to"}


def read_move(episode: Episode, text: str) -> int:
    """The action that `text` stands for, legal or not. What it leaves out, one legal move alone must fit."""
    with suppress(InputError):
        return episode.spec.actions.parse(text)
    meant = _actions_meant(episode, text)
    if len(meant) == 1:
        return meant[0]
    legal = [action for action in meant if _is_legal(episode, action)]
    verb, cards, _ = episode.spec.actions[meant[0]]
    if not legal:
        reasons = ", and ".join(dict.fromkeys(map(episode.why_illegal, meant)))
        raise IllegalMoveError(f"You cannot {' '.join((verb, *cards))}: {reasons}")
    if len(legal) > 1:
        require(cards, "Say which card to draw, like 'draw stock' or 'draw discard'")
        raise InputError(f"{cards[0]} fits both a set and a run: choose which, as in 'layoff {cards[0]} run'")
    return legal[0]


def read_legal_move(episode: Episode, text: str) -> int:
    """As `read_move`, and a refusal speaks to the person who typed the move."""
    action = read_move(episode, text)
    if not _is_legal(episode, action):
        raise IllegalMoveError(f"You cannot {episode.spec.actions[action]}: {episode.why_illegal(action)}")
    return action


def _is_legal(episode: Episode, action: int) -> bool:
    return bool(episode.view(episode.player)[1][action])


def _actions_meant(episode: Episode, text: str) -> list[int]:
    actions = episode.spec.actions
    has_play = any(action.verb == "play" for action in actions)
    verb, rest = _verb_and_rest(text, _VERBS | _PLAY_VERBS if has_play else _VERBS)
    forms = {number: action for number, action in enumerate(actions) if action.verb == verb}
    if not forms:
        raise unknown("move", verb, dict.fromkeys(action.verb for action in actions))
    rest, *target = re.split(r" (?:on|onto|to) ", rest, maxsplit=1) if verb == "layoff" else [rest]
    cards, places = _cards_and_places(episode, rest)

    if target:
        meld, named = _cards_and_places(episode, target[0])
        places |= named | ({_kind_of_meld(episode, meld, cards)} if meld else set())
    elif verb == "draw" and cards:
        require(len(forms) > 1, f"{shown(text)} is not a move: every draw is from the stock")
        is_upcard = cards == episode.spec.discards(episode.table)[-1:] and "stock" not in places
        require(is_upcard, f"{shown(text)} is not a move: the only card to draw by name is the top discard")
        cards, places = [], places | {"discard"}
    places -= {"meld": {"set", "run"}, "discard": {"discard"}}.get(verb, set())  # These say nothing new.

    sizes = {len(action.cards) for action in forms.values()}
    needed = f"{min(sizes)} to {max(sizes)} cards" if len(sizes) > 1 else ("no card", "one card")[min(sizes)]
    require(len(cards) in sizes, f"That takes {needed}, not {len(cards)}")
    fitting = [number for number, action in forms.items() if sorted(action.cards) == sorted(cards)]
    require(fitting or len(cards) > 1, f"{shown(text)} is not a move like '{next(iter(forms.values()))}'")
    require(fitting, f"You cannot {verb} {' '.join(cards)}: these cards are neither a set nor a run")
    meant = [number for number in fitting if places <= {forms[number].place}]
    require(meant, f"{shown(text)} is not a move like '{forms[fitting[0]]}'")
    return meant


def _verb_and_rest(text: str, verbs: dict[str, str]) -> tuple[str, str]:
    """In lower case and without punctuation, with our own words in place of their synonyms."""
    text = _OPENING.sub("", _PUNCTUATION.sub(" ", text.lower()).strip())
    text = _NAMED_CARD.sub(lambda name: _RANKS.get(name[1], name[1]) + name[2][0], text)
    for pattern, verb in verbs.items():
        text = re.sub(rf"^({pattern})\b", verb, text)
    verb, _, rest = text.partition(" ")
    for pattern, place in _PLACES.items():
        rest = re.sub(rf"\b({pattern})\b", place, rest)
    return verb, rest


def _cards_and_places(episode: Episode, text: str) -> tuple[list[Card], set[str]]:
    words = [word for word in text.split() if word not in _FILLERS]
    if len(words) > 3 and words[-2] == "and":  # It may only end a list of cards.
        del words[-2]
    places = {"stock", "discard", "set", "run"}.intersection(words)
    return episode.spec.parse_cards([word for word in words if word not in places]), places


def _kind_of_meld(episode: Episode, named: list[Card], laid_off: list[Card]) -> str:
    """For a lay-off that names cards of the meld which it joins."""
    melds = [meld.cards for meld in episode.spec.melds(episode.table) if set(named) <= set(meld.cards)]
    require(melds, f"There is no meld with {' '.join(named)} on the table")
    first, second, *_ = melds[0]
    is_set = first.rank == second.rank
    belongs = all(card.rank == first.rank if is_set else card.suit == first.suit for card in laid_off)
    require(belongs, f"{' '.join(laid_off)} does not fit {' '.join(melds[0])}")
    return "set" if is_set else "run"
