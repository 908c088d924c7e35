"""The web pages. Each is one document, with its style, script and cards inside."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rummy_env.cards import DECK
from rummy_env.records import Record
from rummy_env.render import _art
from rummy_env.render._timing import SPEED
from rummy_env.render._view import View, views_of

_STATIC = Path(__file__).parent / "static"


def replay_page(record: Record, seat: int | None = None, speed: float = SPEED) -> str:
    return _page("replay", {"speed": speed, "changes": list(_changes(views_of(record, seat)))}, "'none'")


def play_page() -> str:
    return _page("play", {}, "'self'")


def inline(page: str) -> str:
    """For a notebook: a frame keeps the page and the notebook apart."""
    return (
        f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts" title="Rummy replay" '
        'style="width:100%;height:760px;border:0;border-radius:12px"></iframe>'
    )


def to_json(value: Any) -> str:
    """Views as JSON in which no name can close the element that holds it."""
    return json.dumps(value, default=vars, separators=(",", ":")).replace("<", "\\u003c")


def _changes(views: Iterable[View]) -> Iterator[dict[str, Any]]:
    """What is new in each view. The page gathers the list of moves itself."""
    before: dict[str, Any] = {}
    for view in views:
        now = vars(replace(view, moves=view.moves[-1:]))
        yield {key: value for key, value in now.items() if key not in before or _is_new(value, before[key])}
        before = now


def _is_new(value: Any, before: Any) -> bool:
    """An agent may make the same choice twice running, and both count."""
    return value is not before if hasattr(value, "probabilities") else value != before


def _page(name: str, data: dict[str, Any], connect: str) -> str:
    script = f"{_read('table.js')}\n{_read(f'{name}.js')}"
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    colours = "".join(f".seat-{seat}{{--seat:{colour}}}" for seat, colour in enumerate(_art.SEAT_COLOURS))
    return _read("page.html").format(
        name=name,
        policy=f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        f"img-src data:; connect-src {connect}; base-uri 'none'; form-action 'none'",
        icon=base64.b64encode(_art.suit_sign("d", "#d42a3c").encode()).decode(),
        style=_read("table.css") + colours,
        deck=_deck(),
        controls=_read(f"{name}.html"),
        data=to_json(data),
        script=script,
    )


def _deck() -> str:
    drawings = {"back": _art.back()}
    drawings |= {f"face-{card}": _art.face(card) for card in DECK}
    drawings |= {f"tile-{card}": _art.tile(card) for card in DECK}
    return "".join(
        f'<symbol id="{name}" {svg[svg.index("viewBox") : -len("</svg>")]}</symbol>'
        for name, svg in drawings.items()
    )


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
