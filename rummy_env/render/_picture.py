"""Painting a view, and the cards' flight from one view to the next."""

import functools
from collections.abc import Container, Iterator, Sequence, Set

import numpy as np
from numpy.typing import NDArray

from rummy_env.cards import Card
from rummy_env.render import _ink as ink
from rummy_env.render._art import CARD_COLOURS, PAPER, SEAT_COLOURS
from rummy_env.render._ink import Surface, put, pygame, rounded, words
from rummy_env.render._layout import CAPTION, MELDS, PILE, SIZE, STOCK, TABLE, Box, Layout, Spot, lay_out
from rummy_env.render._panel import paint_panel
from rummy_env.render._view import View

Frame = NDArray[np.uint8]


def paint(view: View, in_flight: Set[Spot] = frozenset()) -> Surface:
    surface, layout = _cloth().copy(), lay_out(view)
    fresh = view.moves[-1].cards if view.moves else ()
    for number, box in enumerate(layout.seats):
        _paint_seat(surface, view, number, box)
    _paint_piles(surface, view)
    _paint_caption(surface, view)
    for seat, box in layout.tags:
        rounded(surface, box, 5, SEAT_COLOURS[seat])
        name = words(view.seats[seat].name, 11, ink.NIGHT)
        label = name if name.get_width() <= box.width - 6 else words(str(seat), 11, ink.NIGHT)
        put(surface, label, box.x + box.width / 2, box.y + box.height / 2, 0.5)
    if not view.melds:
        label = words("No melds yet" if view.mover is not None else "No melds", 17, ink.FAINT)
        put(surface, label, MELDS.x + MELDS.width / 2, MELDS.y + MELDS.height / 2, 0.5)
    _paint_cards(surface, layout.tiles)
    _paint_cards(surface, [spot for spot in _spots(view, layout) if spot not in in_flight], fresh)
    paint_panel(surface, view)
    return surface


def flight(before: View, after: View, frames: int) -> Iterator[Surface]:
    """The frames in which the cards of the last move are on their way; none if no card moved."""
    paths = _paths(before, after) if frames else []
    if not paths:
        return
    rest = paint(after, {end for _, end in paths})
    for frame in range(1, frames + 1):
        surface, share = rest.copy(), frame / (frames + 1)
        share = share * share * (3 - 2 * share)  # Slow at both ends.
        flying = [Spot(card, _between(start, end, share)) for start, (card, end) in paths]
        _paint_cards(surface, flying, [spot.card for spot in flying])
        yield surface


def pixels(surface: Surface) -> Frame:
    frame = np.empty((SIZE[1], SIZE[0], 3), np.uint8)
    pygame.image.frombuffer(frame.data, SIZE, "RGB").blit(surface, (0, 0))
    return frame


def _spots(view: View, layout: Layout) -> list[Spot]:
    """Every whole card, in the order of painting. The pile's second card shows while the top one flies."""
    pile = [Spot(card, PILE) for card in view.discards[-2:]]
    return [*pile, *(spot for spots in (*layout.hands, *layout.melds) for spot in spots)]


def _paths(before: View, after: View) -> list[tuple[Box, Spot]]:
    if not after.moves:
        return []
    move, old, new = after.moves[-1], lay_out(before), lay_out(after)
    if not move.cards:
        return [(STOCK, new.hands[move.seat][-1])] if move.from_stock else []
    starts = dict(_spots(before, old))
    unseen = STOCK if move.from_stock else old.hands[move.seat][-1].box
    return [(starts.get(spot.card, unseen), spot) for spot in _spots(after, new) if spot.card in move.cards]


@functools.cache
def _cloth() -> Surface:
    surface = Surface(SIZE)
    surface.fill(ink.NIGHT)
    rounded(surface, _grown(TABLE, 2), 34, ink.WOOD)
    rounded(surface, _grown(TABLE, -6), 26, ink.SHADE)
    rounded(surface, _grown(TABLE, -8), 24, ink.FELT)
    rounded(surface, _grown(MELDS, 2), 16, outline=ink.SEAM)
    for box in (STOCK, PILE):
        rounded(surface, box, 7, ink.DARK_FELT)
    return surface


def _grown(box: Box, margin: int) -> Box:
    return Box(box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin)


def _between(start: Box, end: Box, share: float) -> Box:
    return end._replace(
        x=round(start.x + share * (end.x - start.x)), y=round(start.y + share * (end.y - start.y))
    )


def _paint_cards(surface: Surface, spots: Sequence[Spot], fresh: Container[Card | None] = ()) -> None:
    """The glow of the cards that just moved lies under all cards, so that it covers no index."""
    for card, box in spots:
        if card in fresh:
            rounded(surface, _grown(box, 3), 0.08 * box.width + 3, ink.GOLD)
    for card, box in spots:
        surface.blit(ink.card(card, box.width, box.height), box[:2])


def _paint_seat(surface: Surface, view: View, number: int, box: Box) -> None:
    seat, middle = view.seats[number], box.y + 22
    outline = SEAT_COLOURS[number] if number == view.mover else ink.GOLD if seat.points > 0 else "none"
    rounded(surface, box, 16, ink.DARK_FELT, outline)
    score = [words("score", 12, ink.PALE_FELT), words(f"{seat.score:,}", 19, ink.WHITE)]
    if seat.points:
        net = words(f"{seat.points:+,} ", 19, ink.GOLD if seat.points > 0 else ink.ROSE)
        score = [words("net", 12, ink.PALE_FELT), net, *score]  # A loser's score does not fall.
    scores = ink.in_a_row(score, 6)
    put(surface, scores, box.right - 14, middle, 1)
    left = put(surface, ink.badge(number, 24), box.x + 12, middle) + 8
    put(surface, words(seat.name, 18, ink.WHITE, box.right - 22 - scores.get_width() - left), left, middle)
    if not seat.groups and not seat.hidden:
        label = words("No cards left", 22, ink.GOLD if seat.points > 0 else ink.PALE_FELT)
        put(surface, label, box.x + box.width / 2, box.y + 92, 0.5)


def _paint_piles(surface: Surface, view: View) -> None:
    for box, label in ((STOCK, f"Stock {view.stock}"), (PILE, f"Discards {len(view.discards)}")):
        put(surface, words(label, 13, ink.PALE_FELT), box.x + box.width / 2, box.y - 14, 0.5)
    layers = range(min(view.stock, 1 + view.stock // 8))
    _paint_cards(surface, [Spot(None, STOCK._replace(x=STOCK.x - 2 * depth)) for depth in reversed(layers)])


def _paint_caption(surface: Surface, view: View) -> None:
    """The last move, and beside it the result of a finished hand."""
    pills = []
    if view.moves:
        seat, text = view.moves[-1].seat, view.moves[-1].text
        parts = [
            words(view.seats[seat].name, 19, SEAT_COLOURS[seat], 170),
            ink.move(text, 19, ink.WHITE, 270),
        ]
        pills.append((ink.in_a_row(parts, 7), ink.SHADE))
    elif view.mover is not None:
        pills.append((words(f"{view.seats[view.mover].name} to move", 19, ink.WHITE, 800), ink.SHADE))
    if view.result:
        pills.append((words(view.result, 19, ink.NIGHT, 390), ink.GOLD))
    x = CAPTION.x + (CAPTION.width + 10 - sum(text.get_width() + 46 for text, _ in pills)) // 2
    for text_surface, colour in pills:
        box = CAPTION._replace(x=x, width=text_surface.get_width() + 36)
        rounded(surface, box, 18, colour)
        put(surface, text_surface, x + 18, box.y + box.height / 2)
        x = box.right + 10


def swatches(most: int) -> list[tuple[int, ...]]:
    """The colours that pictures are made of: the inks, and blends for the edges where two of them meet."""
    pairs = [
        *(
            (ground, text)
            for ground in (ink.NIGHT, ink.DARK_FELT)
            for text in (ink.WHITE, ink.GOLD, ink.ROSE)
        ),
        *((ink.NIGHT, colour) for colour in (ink.GREY, ink.SLATE, ink.SHADE, ink.WOOD, *SEAT_COLOURS)),
        *((ink.FELT, colour) for colour in (ink.PALE_FELT, ink.SEAM, ink.FAINT)),
        *((PAPER, colour) for colour in CARD_COLOURS),
    ]
    inks = dict.fromkeys(tuple(pygame.Color(colour))[:3] for pair in pairs for colour in pair)
    blends = dict.fromkeys(
        tuple(pygame.Color(one).lerp(other, share))[:3] for share in (0.5, 0.75, 0.25) for one, other in pairs
    )
    return list(inks | blends)[:most]
