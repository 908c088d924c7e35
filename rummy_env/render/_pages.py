"""The web pages. Each is one document, with its style, script and cards inside."""

import base64
import functools
import hashlib
import html
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rummy_env._support.checks import printable
from rummy_env._text.turns import in_words
from rummy_env.cards import DECK, JOKER, Card, parse_cards
from rummy_env.games import spec_of
from rummy_env.records import Record
from rummy_env.render import _art
from rummy_env.render._commentary import Commentary
from rummy_env.render._sheet import final_values, sheet_of
from rummy_env.render._timing import SPEED
from rummy_env.render._view import LAST_HAND, Choice, View, views_of
from rummy_env.rules import BaseRules

_STATIC = Path(__file__).parent / "static"
_SHARED_SCRIPTS = ("words", "fitting", "moving", "table", "sheet")
_SCRIPTS = {
    "replay": ("chart", "timeline", "replay"),
    "play": ("server", "selection", "focus", "review", "play"),
}
_ON_THE_SHEET = ("Result", LAST_HAND, "Game")  # The labels of details that the score sheet tells better.


def replay_page(
    record: Record,
    seat: int | None = None,
    speed: float = SPEED,
    commentary: Commentary | None = None,
    update: Callable[[int], None] = lambda views: None,
) -> str:
    """`update` is told how many views are done."""
    rules, sheet, changes = record.end().rules, sheet_of(record), []
    shift = commentary.first_deal - 1 if commentary else 0
    views = (replace(view, deal=view.deal + shift) for view in views_of(record, seat, turn_up=True))
    for change in _changes(views, rules):
        changes.append(change)
        update(len(changes))
    data = {
        "speed": speed,
        "changes": changes,
        "sheet": replace(sheet, rows=[replace(row, deal=row.deal + shift) for row in sheet.rows]),
        "results": {row.deal + shift: final_values(record, row) for row in sheet.rows},
        "value_notes": list(map(printable, record.value_notes)),
        "commentary": commentary,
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


def for_page(view: View) -> dict[str, Any]:
    """A view as the scripts take it."""
    details = [detail for detail in view.details if not detail[0].startswith(_ON_THE_SHEET)]
    return vars(view) | {"details": details}


def _changes(views: Iterable[View], rules: BaseRules) -> Iterator[dict[str, Any]]:
    """What is new in each view. The page gathers the list of moves itself."""
    before: dict[str, Any] = {}
    for view in views:
        now: dict[str, Any] = for_page(view) | {"moves": view.moves[-1:]}
        change = {
            key: value for key, value in now.items() if key not in before or _is_new(value, before[key])
        }
        if view.choice and "choice" in change:
            change["choice"] = _choice_in_words(view.choice, view, rules)
        yield change
        before = now


def _is_new(value: Any, before: Any) -> bool:
    """An agent may make the same choice twice running, and both count."""
    return value is not before if isinstance(value, Choice) else value != before


def _choice_in_words(choice: Choice, view: View, rules: BaseRules) -> Choice:
    actions = spec_of(rules).actions
    words = {
        move: in_words(actions[actions.parse(move)]) for move in (choice.move, *dict(choice.probabilities))
    }
    if any(move.text == "knocked" for move in view.moves):
        words["pass"] = "stop laying down"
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
