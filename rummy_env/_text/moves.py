"""Moves as people write them.

Every word must be one that is listed here, and must be true of the move. So a text that says more than one
move, such as `do not knock` or `draw and discard`, is refused and never half read.
"""

import re
import unicodedata
from contextlib import suppress

from rummy_env._engine.kernels import HAND_ENDED, REFUSED
from rummy_env._games.episode import Episode
from rummy_env._support.checks import IllegalMoveError, InputError, require, short_repr, unknown
from rummy_env.actions import Action
from rummy_env.cards import RANKS, Card

_RANK_NAMES = "ace|two|three|four|five|six|seven|eight|nine|ten|jack|queen|king"
_RANKS = dict(zip(_RANK_NAMES.split("|"), RANKS.lower(), strict=True))
_NAMED_CARD = re.compile(rf"\b({_RANK_NAMES}|10|[2-9atjqk]) of (club|diamond|heart|spade)s?\b")
_SPACED_CARD = re.compile(r"\b(10|[2-9tjqk]|a(?= of)) (?:of )?([♣♦♥♠])")  # But "a ♥" is any heart.
# In a draw, these make `discard` a verb and not the pile.
_SECOND_VERB = re.compile(r"([.;,!\n]|\bto)[\W_]*discard\b(?! ?pile)", re.IGNORECASE)
_OTHER_MARKS = "`<>|+\N{ACUTE ACCENT}\N{MINUS SIGN}"  # Unicode calls these symbols.
_OPENING = re.compile(r"^((my )?(final )?(move|action|answer)( is)? )?(i (will |ll )?)?")

# Other ways to say each verb of `ActionTable`. A game knows only those of its own verbs.
_SYNONYMS = {
    "layoff": "lay off|add",
    "meld": "(lay|put) down",
    "draw": "take|pick up",
    "discard": "throw( away)?",
    "pass": "done",
    "play": "lay ?off|add|meld|(lay|put) down",
    "end": "pass|done|end( my| the)?( turn)?",
    "name": "(name|call)( it| (the )?joker)?( as(?= ))?",  # A last `as` is the ace of spades.
}
_PLACES = {
    "stock": "(stock|draw) ?pile|deck",
    "discard": "discards? pile|discards|up ?card|face up card",
}
_FILLERS = {"a", "an", "the", "my", "card", "top", "of", "from", "on", "onto", "to"}
_WHICH_DRAW = "Say which card to draw, like 'draw stock' or 'draw discard'"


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
    if verb == "draw":  # Whoever only says "draw" does not mean the top discard, even if it alone is offered.
        require([episode.spec.actions[action].place for action in legal] == ["stock"], _WHICH_DRAW)
    elif len(legal) > 1:
        raise InputError(f"{cards[0]} fits both a set and a run: choose which, as in 'layoff {cards[0]} run'")
    return legal[0]


def read_legal_move(episode: Episode, text: str) -> int:
    """As `read_move`, and a refusal speaks to the person who typed the move."""
    action = read_move(episode, text)
    if not _is_legal(episode, action):
        raise IllegalMoveError(f"You cannot {episode.spec.actions[action]}: {episode.why_illegal(action)}")
    return action


def verb_and_rest(episode: Episode, text: str) -> tuple[str, str]:
    """In lower case and without punctuation, with our own words in place of their synonyms."""
    text = _OPENING.sub("", _without_punctuation(text).lower())
    text = _NAMED_CARD.sub(lambda name: _RANKS.get(name[1], name[1]) + name[2][0], text)
    text = _SPACED_CARD.sub(r"\1\2", text)
    for verb in _verbs(episode):
        text = re.sub(rf"^({_SYNONYMS.get(verb, verb)})\b", verb, text)
    verb, _, rest = text.partition(" ")
    for place, pattern in _PLACES.items():
        rest = re.sub(rf"\b({pattern})\b", place, rest)
    return verb, rest


def is_verb(episode: Episode, word: str) -> bool:
    return word in _verbs(episode)


def _verbs(episode: Episode) -> dict[str, None]:
    return dict.fromkeys(action.verb for action in episode.spec.actions)


def _without_punctuation(text: str) -> str:
    """Unicode's category P is punctuation, and Cf holds marks that cannot be seen."""
    text = text.replace("\N{SOFT HYPHEN}", "")
    marks = {mark for mark in set(text) if unicodedata.category(mark).startswith(("P", "Cf"))}
    spaced = text.translate(dict.fromkeys(map(ord, [*marks, *_OTHER_MARKS]), " "))
    return " ".join(unicodedata.normalize("NFKC", spaced).split())


def _is_legal(episode: Episode, action: int) -> bool:
    return bool(episode.view(episode.player)[1][action])


def _actions_meant(episode: Episode, text: str) -> list[int]:
    verb, rest = verb_and_rest(episode, text)
    forms = {number: action for number, action in enumerate(episode.spec.actions) if action.verb == verb}
    if not forms:
        raise unknown("move", verb, _verbs(episode))
    rest, *target = re.split(r" (?:on|onto|to) ", rest, maxsplit=1) if verb == "layoff" else [rest]
    cards, places = _cards_and_places(episode, rest)
    meld_cards, meld_places = _cards_and_places(episode, "".join(target))
    places |= meld_places

    if verb == "draw":
        require(not _SECOND_VERB.search(text), f"{short_repr(text)} is more than one move. {_WHICH_DRAW}")
        cards, places = [], _places_of_draw(episode, text, cards, places, can_take_discard=len(forms) > 1)
    meant = _with_cards(forms, cards, text)
    example = forms[meant[0]]
    if meld_cards:
        meld = _meld_with(episode, meld_cards, cards[0])
        places.add(_kind_of(meld))
    meant = [number for number in meant if places <= _places_true_of(forms[number])]
    require(meant, f"{short_repr(text)} is not a move like '{example}'")
    if meld_cards:
        _require_joins(episode, meant[0], meld)
    return meant


def _cards_and_places(episode: Episode, text: str) -> tuple[list[Card], set[str]]:
    words = [word for word in text.split() if word not in _FILLERS]
    if len(words) > 3 and words[-2] == "and":  # It may only end a list of cards.
        del words[-2]
    places = {"stock", "discard", "pile", "set", "run"}.intersection(words)
    return episode.spec.parse_cards([word for word in words if word not in places]), places


def _places_of_draw(
    episode: Episode, text: str, cards: list[Card], places: set[str], can_take_discard: bool
) -> set[str]:
    """People call both the stock and the discards a pile, so that word decides nothing."""
    if not cards:
        require(places != {"pile"} or not can_take_discard, _WHICH_DRAW)
        return places - {"pile"}
    require(can_take_discard, f"{short_repr(text)} is not a move: every draw is from the stock")
    is_upcard = cards == episode.spec.discards(episode.table)[-1:] and "stock" not in places
    require(
        is_upcard,
        f"{short_repr(text)} is not a move: you can name a card to draw only if it is the top discard",
    )
    return places - {"pile"} | {"discard"}


def _with_cards(forms: dict[int, Action], cards: list[Card], text: str) -> list[int]:
    """Of one verb's actions, those with these cards."""
    sizes, example = {len(action.cards) for action in forms.values()}, next(iter(forms.values()))
    needed = f"{min(sizes)} to {max(sizes)} cards" if len(sizes) > 1 else ("no card", "one card")[min(sizes)]
    require(len(cards) in sizes, f"That move takes {needed}, not {len(cards)}")
    fitting = [number for number, action in forms.items() if sorted(action.cards) == sorted(cards)]
    require(fitting or len(cards) > 1, f"{short_repr(text)} is not a move like '{example}'")
    require(fitting, f"You cannot {example.verb} {' '.join(cards)}: these cards are neither a set nor a run")
    return fitting


def _places_true_of(action: Action) -> set[str]:
    if action.verb == "meld":
        return {_kind_of(action.cards)}
    return {"discard", "pile"} if action.verb == "discard" else {action.place}


def _kind_of(meld: tuple[Card, ...]) -> str:
    return "set" if meld[0].rank == meld[1].rank else "run"


def _meld_with(episode: Episode, named: list[Card], laid_off: Card) -> tuple[Card, ...]:
    """The meld on the table that a lay-off names by some of its cards."""
    melds = [meld.cards for meld in episode.spec.melds(episode.table) if set(named) <= set(meld.cards)]
    require(melds, f"There is no meld with {' '.join(named)} on the table")
    first = melds[0][0]
    belongs = laid_off.rank == first.rank if _kind_of(melds[0]) == "set" else laid_off.suit == first.suit
    require(belongs, f"{laid_off} does not fit {' '.join(melds[0])}")
    return melds[0]


def _require_joins(episode: Episode, layoff: int, meld: tuple[Card, ...]) -> None:
    """An action says only `run`, and the rules choose which. So the lay-off is tried on a copy."""
    trial, (card,) = episode.copy(), episode.spec.actions[layoff].cards
    if (outcome := trial.try_move(layoff)) == REFUSED:
        return
    table = trial.last_hand[0] if outcome == HAND_ENDED and trial.last_hand is not None else trial.table
    joined = next(other.cards for other in episode.spec.melds(table) if card in other.cards)
    others = " ".join(other for other in joined if other != card)
    require(meld[0] in joined, f"{card} cannot go on {' '.join(meld)}: it would join {others}")
