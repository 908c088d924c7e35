"""The web pages. Each is one document, with its style, script and cards inside."""

import base64
import functools
import hashlib
import html
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rummy_env._games import spec_of
from rummy_env.actions import Action
from rummy_env.cards import DECK, JOKER, Card, parse_cards
from rummy_env.records import Record
from rummy_env.render import _art
from rummy_env.render._sheet import sheet_of
from rummy_env.render._timing import SPEED
from rummy_env.render._view import LAID_DOWN, LAST_HAND, Choice, View, views_of
from rummy_env.rules import BaseRules

_STATIC = Path(__file__).parent / "static"
_SHARED_SCRIPTS = ("words", "moving", "table", "sheet")
_SCRIPTS = {"replay": ("chart", "replay"), "play": ("focus", "review", "play")}
_ON_THE_SHEET = ("Result", LAST_HAND, "Game")  # The labels of details that the score sheet tells better.
_MOVES = {
    "draw stock": "draw from the stock",
    "draw discard": "take the discard",
    "layoff set": "lay off {} on the set",
    "layoff run": "lay off {} on the run",
    "layoff": "lay off {}",
    "end": "end the turn",
    "name": "name the joker {}",
}


@dataclass(frozen=True)
class Remark:
    """What a reviewer made of a move that it would not have played."""

    step: int  # How many moves have been played, with this one.
    seat: int
    reviewer: str
    played: str  # In words, as is `preferred`.
    preferred: str
    cost: float
    noise: float
    mistake: bool


def replay_page(
    record: Record, seat: int | None = None, speed: float = SPEED, remarks: Sequence[Remark] | None = None
) -> str:
    """`remarks` is None unless the record was reviewed."""
    rules = record.end().rules
    data = {
        "speed": speed,
        "changes": list(_changes(views_of(record, seat, turn_up=True), rules)),
        "sheet": sheet_of(record),
        "value_notes": record.value_notes,
        "remarks": None if remarks is None else [one for one in remarks if seat in (None, one.seat)],
    }
    return _page("replay", rules, data, "'none'")


def play_page(rules: BaseRules) -> str:
    return _page("play", rules, {}, "'self'")


def inline(page: str) -> str:
    """For a notebook: a frame keeps the page and the notebook apart."""
    return (
        f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts" title="Rummy replay" '
        'style="width:100%;height:760px;border:0;border-radius:12px"></iframe>'
    )


def to_json(value: Any) -> str:
    """Views as JSON in which no name can close the element that holds it."""
    return json.dumps(value, default=vars, separators=(",", ":")).replace("<", "\\u003c")


def for_page(view: View, rules: BaseRules) -> dict[str, Any]:
    """A view as the scripts take it. In a game with a knock, it tells what each open hand counts."""
    details = [detail for detail in view.details if not detail[0].startswith(_ON_THE_SHEET)]
    finished = {move.seat for move in view.moves if move.text == LAID_DOWN}
    counts = [
        None if seat.hidden else _counted(sum(seat.groups, ()), rules, number in finished)
        for number, seat in enumerate(view.seats)
    ]
    return vars(view) | {"details": details, "deadwood": counts}


def in_words(action: Action) -> str:
    """A move as a sentence would have it: `take the discard`, where a command says `draw discard`."""
    words = _MOVES.get(f"{action.verb} {action.place}".strip())
    return words.format(" ".join(action.cards)) if words else str(action)


@functools.lru_cache(maxsize=64)
def _counted(cards: tuple[Card, ...], rules: BaseRules, is_final: bool) -> int | None:
    spec = spec_of(rules)
    if Action("knock") not in spec.actions:
        return None
    return spec.points(cards, rules) if is_final else spec.deadwood(cards, rules)


def _changes(views: Iterable[View], rules: BaseRules) -> Iterator[dict[str, Any]]:
    """What is new in each view. The page gathers the list of moves itself."""
    before: dict[str, Any] = {}
    for view in views:
        now: dict[str, Any] = for_page(view, rules) | {"moves": view.moves[-1:]}
        change = {
            key: value for key, value in now.items() if key not in before or _is_new(value, before[key])
        }
        if view.choice and "choice" in change:
            change["choice"] = _choice_in_words(view.choice, rules)
        yield change
        before = now


def _is_new(value: Any, before: Any) -> bool:
    """An agent may make the same choice twice running, and both count."""
    return value is not before if isinstance(value, Choice) else value != before


def _choice_in_words(choice: Choice, rules: BaseRules) -> Choice:
    actions = spec_of(rules).actions
    words = {
        move: in_words(actions[actions.parse(move)]) for move in (choice.move, *dict(choice.probabilities))
    }
    odds = [(words[move], probability) for move, probability in choice.probabilities]
    return replace(choice, move=words[choice.move], probabilities=odds)


def _page(name: str, rules: BaseRules, data: dict[str, Any], connect: str) -> str:
    script = "\n".join(_read(f"{part}.js") for part in (*_SHARED_SCRIPTS, *_SCRIPTS[name]))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    colours = "".join(f".seat-{seat}{{--seat:{colour}}}" for seat, colour in enumerate(_art.SEAT_COLOURS))
    controls, _, help_ = _read(f"{name}.html").partition("<!-- Help -->")
    return _read("page.html").format(
        name=name,
        policy=f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        f"img-src data:; connect-src {connect}; base-uri 'none'; form-action 'none'",
        icon=base64.b64encode(_art.suit_sign("d", "#d42a3c").encode()).decode(),
        style="".join(_read(f"{part}.css") for part in ("page", "table", "sheet", name)) + colours,
        deck=_symbols(spec_of(rules).deck),
        controls=controls,
        help=help_,
        data=to_json(data),
        script=script,
    )


@functools.cache
def _symbols(deck: tuple[Card, ...]) -> str:
    named = parse_cards([f"{JOKER}={card}" for card in DECK], jokers=True) if JOKER in deck else []
    drawings = {"face-hidden": _art.back()}
    drawings |= {f"face-{card}": _art.face(card) for card in (*deck, *named)}
    drawings |= {f"tile-{card}": _art.tile(card) for card in (*deck, *named)}
    return "".join(
        f'<symbol id="{name}" {svg[svg.index("viewBox") : -len("</svg>")]}</symbol>'
        for name, svg in drawings.items()
    )


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
