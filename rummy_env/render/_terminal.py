"""Views on standard output: redrawn in colour for a person, and as a transcript for a pipe or a file."""

import time

from rich.console import Console
from rich.live import Live
from rich.text import Text

from rummy_env.cards import JOKER, SUITS
from rummy_env.records import Record
from rummy_env.render._text import last_move, odds, shared_table, text_of
from rummy_env.render._timing import seconds_for
from rummy_env.render._view import CARD_IN_TEXT, View, following, views_of

_SIGNS = dict(zip(SUITS, "\u2663\u2666\u2665\u2660", strict=True))


def show_in_terminal(record: Record, seat: int | None, speed: float) -> None:
    console = Console()
    if not console.is_terminal:
        _transcribe(record, seat)
        return
    with Live(console=console, auto_refresh=False) as live:
        due = 0.0
        for view in views_of(record, seat):
            time.sleep(max(due - time.monotonic(), 0))
            due = time.monotonic() + seconds_for(view, speed)
            thought = f"\n{view.seats[view.choice.seat].name}: {odds(view.choice)}" if view.choice else ""
            live.update(coloured(text_of(view) + thought, console), refresh=True)


def coloured(text: str, console: Console) -> Text:
    """With cards as cards, if this is a terminal that can show them."""
    if not console.is_terminal:
        return Text(text)
    result = Text()
    for number, piece in enumerate(CARD_IN_TEXT.split(text)):
        if number % 2:
            suit = _SIGNS[piece[1]] if console.encoding.startswith("utf") else piece[1]
            result.append(piece[0] + suit, f"{'red3' if piece[1] in 'dh' else 'grey0'} on grey100")
        else:
            result.append(piece)
    result.highlight_regex(rf"\b{JOKER}\b=?", "blue3 on navajo_white1")
    return result


def _transcribe(record: Record, seat: int | None) -> None:
    """A table that players rearrange is shown again after each turn that changed it."""
    before: View | None = None
    shown: View | None = None
    for view in views_of(record, seat):
        if view.moves:
            is_new = view.choice and before and view.choice is not before.choice
            print(f"{last_move(view):36}  {odds(view.choice) if view.choice and is_new else ''}".rstrip())
        if view.result or not view.moves:
            print("\n" * bool(view.moves) + text_of(view), end="\n\n")
            shown = view
        elif shown and view.discards is None and view.turn != shown.turn:
            shown = following(shown, view)
            if shown.fresh:
                print(*shared_table(shown), sep="\n")
        before = view
    if before and before.moves and not before.result:
        print(f"\n{text_of(before)}")
