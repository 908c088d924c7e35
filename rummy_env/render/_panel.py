"""The column beside the table: the state of the hand, the latest moves, and an agent's odds."""

from rummy_env.render import _ink as ink
from rummy_env.render._art import SEAT_COLOURS
from rummy_env.render._ink import Surface, put, rounded, words
from rummy_env.render._layout import PANEL, Box
from rummy_env.render._view import Choice, View

_LINE, _BAR, _BARS = 25, 36, 5
_CHOICE = Box(PANEL.x - 8, PANEL.bottom - 258, PANEL.width + 16, 272)


def paint_panel(surface: Surface, view: View) -> None:
    title_end = put(surface, words(view.title, 28, ink.WHITE), PANEL.x, PANEL.y + 16)
    status = words(f"Deal {view.deal:,}  \u00b7  Turn {view.turn:,}", 14, ink.GREY, 140)
    if title_end <= PANEL.right - 140:
        top = PANEL.y + 50
        put(surface, status, PANEL.right, PANEL.y + 20, 1)
    else:
        top = PANEL.y + 66
        put(surface, status, PANEL.x, PANEL.y + 46)
    y = _paint_details(surface, view, top)
    has_choice = view.choice is not None and y <= _CHOICE.y
    _paint_moves(surface, view, y + 6, _CHOICE.y - 6 if has_choice else PANEL.bottom)
    if view.choice and has_choice:
        _paint_choice(surface, view.choice, view.seats[view.choice.seat].name)


def _paint_details(surface: Surface, view: View, y: int) -> int:
    lines = [(view.match_result, 17, ink.GOLD)] if view.match_result else []
    lines += [(f"{label}: {text}", 14, ink.WHITE) for label, text in view.details]
    for text, size, colour in lines:
        y = surface.blit(ink.wrapped(text, size, colour, PANEL.width), (PANEL.x, y)).bottom + 8
    return y


def _paint_moves(surface: Surface, view: View, top: int, bottom: int) -> None:
    """The latest comes first."""
    room = (bottom - top) // _LINE - 1
    if room < 1 or not view.moves:
        return
    put(surface, words("LATEST MOVES", 11, ink.GREY), PANEL.x, top + 10)
    for age, move in enumerate(view.moves[::-1][:room]):
        middle = top + 10 + _LINE * (age + 1)
        left = put(surface, ink.badge(move.seat, 18), PANEL.x, middle) + 9
        put(
            surface, ink.move(move.text, 15, ink.GREY if age else ink.WHITE, PANEL.right - left), left, middle
        )


def _paint_choice(surface: Surface, choice: Choice, name: str) -> None:
    rounded(surface, _CHOICE, 16, ink.SLATE)
    left, right, colour = _CHOICE.x + 14, _CHOICE.right - 14, SEAT_COLOURS[choice.seat]
    title = ink.in_a_row([words(name, 15, colour, 140), words("last choice", 15, ink.GREY)], 8)
    put(surface, title, left, _CHOICE.y + 22)
    for place, (move, probability) in enumerate(_shortlist(choice)):
        y, chosen = _CHOICE.y + 52 + place * _BAR, move == choice.move
        put(surface, ink.move(move, 15, ink.WHITE if chosen else ink.GREY, 190), left, y)
        put(surface, words(f"{probability:.0%}", 15, ink.WHITE if chosen else ink.GREY), right, y, 1)
        bar = Box(left, y + 12, right - left, 6)
        rounded(surface, bar, 3, ink.NIGHT)
        rounded(
            surface, bar._replace(width=round(probability * bar.width)), 3, colour if chosen else ink.GREY
        )
    if choice.value is not None:
        put(surface, words("Value estimate", 15, ink.GREY), left, _CHOICE.bottom - 24)
        value = words(f"{choice.value:+.1f}", 20, ink.GOLD if choice.value >= 0 else ink.ROSE, 120)
        put(surface, value, right, _CHOICE.bottom - 24, 1)


def _shortlist(choice: Choice) -> list[tuple[str, float]]:
    """The likeliest moves, and always the one that was made."""
    kept = sorted(choice.probabilities, key=lambda option: option[0] != choice.move)[:_BARS]
    return [option for option in choice.probabilities if option in kept]
