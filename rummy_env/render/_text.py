"""A table as plain text."""

import textwrap
from collections.abc import Sequence

from rummy_env.game import Game
from rummy_env.render._view import LOOSE, Choice, Seat, TableMeld, View, between_hands, view_of

_LINE_WIDTH = 79
_FRESH, _MOVED = "*", "~"


def render_text(game: Game, seat: int | None = None, names: Sequence[str] | None = None) -> str:
    """The table with all cards showing, or as `seat` sees it. Between two hands, it shows both."""
    text = text_of(view_of(game, seat, names))
    return f"{text}\n\n{text_of(view_of(game, seat, names, linger=False))}" if between_hands(game) else text


def text_of(view: View) -> str:
    width = max(len(seat.name) for seat in view.seats)
    lines = [f"{view.title}, deal {view.deal}, turn {view.turn}"]
    for number, seat in enumerate(view.seats):
        marker, points = ">" if number == view.mover else " ", f" ({seat.points:+})" if view.result else ""
        label = f"{marker} {seat.name:{width}} {seat.score:4}{points:8} "
        lines += _long_hand(label, seat) if view.discards is None else [(label + _hand(seat)).rstrip()]
    if view.discards is None:
        lines += [f"Stock: {view.stock}", *shared_table(view)]
    else:
        lines.append(f"Stock: {view.stock}   Discards: {' '.join(view.discards) or 'none'}")
        lines += [f"Meld of {view.seats[meld.owner].name}: {_meld(meld, view)}" for meld in view.melds]
    lines += [f"{label}: {text}" for label, text in view.details]
    if view.moves:
        lines.append(f"Last move: {last_move(view)}")
    return "\n".join(filter(None, [*lines, view.result, view.match_result]))


def last_move(view: View) -> str:
    return f"{view.seats[view.moves[-1].seat].name} {view.moves[-1].text}"


def odds(choice: Choice, most: int = 3) -> str:
    moves = ", ".join(f"{move} {probability:.0%}" for move, probability in choice.probabilities[:most])
    return moves if choice.value is None else f"{moves}; value {choice.value:+.1f}"


def _hand(seat: Seat) -> str:
    return " | ".join(" ".join(group) for group in (*seat.groups, ["??"] * seat.hidden) if group)


def _meld(meld: TableMeld, view: View) -> str:
    return " ".join(
        card if player == meld.owner else f"{card}({view.seats[player].name})"
        for card, player in zip(meld.cards, meld.played_by, strict=True)
    )


def _long_hand(label: str, seat: Seat) -> list[str]:
    cards = [card for group in seat.groups for card in group]
    note = f"?? x {seat.hidden}" if seat.hidden else f"(counts {seat.deadwood})" if cards else "no cards"
    return _wrapped(label, [*cards, note])


def shared_table(view: View) -> list[str]:
    """Its melds are nobody's, and may be many."""
    marks = dict.fromkeys(view.moved, _MOVED) | dict.fromkeys(view.fresh, _FRESH)
    melds, loose = [], []
    for meld in view.melds:
        cards = [card + marks.get(key, "") for card, key in zip(meld.cards, meld.keys, strict=True)]
        if meld.kind == LOOSE:
            loose = cards
        else:
            melds.append(f"[{' '.join(cards)}]")
    lines = _wrapped("Table: ", melds or ["no melds"])
    if view.moved:
        lines.append(f"       {_FRESH} is new, and {_MOVED} came from another meld")
    return lines + (_wrapped("In no meld yet: ", loose) if loose else [])


def _wrapped(label: str, parts: Sequence[str]) -> list[str]:
    """No part is broken."""
    text = " ".join(part.replace(" ", "\xa0") for part in parts)
    width = max(_LINE_WIDTH, len(label) + _LINE_WIDTH // 2)
    lines = textwrap.wrap(
        text, width, initial_indent=label, subsequent_indent=" " * len(label), break_long_words=False
    )
    return [line.replace("\xa0", " ") for line in lines]
