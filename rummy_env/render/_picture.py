"""Painting a view, and the cards' flight from one view to the next."""

import functools
from collections.abc import Iterator, Mapping, Sequence, Set

import numpy as np
from numpy.typing import NDArray

from rummy_env.render import _ink as ink
from rummy_env.render._art import CARD_COLOURS, PAPER, SEAT_COLOURS
from rummy_env.render._ink import Surface, put, pygame, rounded, words
from rummy_env.render._layout import PILE, SIZE, TABLE, Box, Layout, Spot, lay_out
from rummy_env.render._panel import paint_panel
from rummy_env.render._strips import NAME_WIDTH, lay_out_strips
from rummy_env.render._view import LOOSE, Seat, View

Frame = NDArray[np.uint8]

_MOVED = SEAT_COLOURS[0]  # The edge of a card that came from another meld.


def layout_of(view: View) -> Layout:
    return lay_out_strips(view) if view.discards is None else lay_out(view)


def paint(view: View, in_flight: Set[Spot] = frozenset()) -> Surface:
    layout = layout_of(view)
    surface, area = _cloth(layout.meld_area, layout.stock, view.discards is not None).copy(), layout.meld_area
    for number, box in enumerate(layout.seats):
        _paint_seat(surface, view, number, box)
    _paint_piles(surface, view, layout.stock)
    _paint_caption(surface, view, layout.caption)
    for seat, box in layout.tags:
        rounded(surface, box, 5, SEAT_COLOURS[seat])
        name = words(view.seats[seat].name, 11, ink.NIGHT)
        label = name if name.get_width() <= box.width - 6 else words(str(seat), 11, ink.NIGHT)
        put(surface, label, box.x + box.width / 2, box.y + box.height / 2, 0.5)
    if not view.melds:
        label = words("No melds yet" if view.mover is not None else "No melds", 17, ink.FAINT)
        put(surface, label, area.x + area.width / 2, area.y + area.height / 2, 0.5)
    if view.melds and view.melds[-1].kind == LOOSE:
        _paint_tray(surface, layout.melds[-1])
    _paint_cards(surface, layout.tiles)
    glows = {spot: colour for spot, colour in _glows(view, layout).items() if spot.card}
    _paint_cards(surface, [spot for spot in _spots(view, layout) if spot not in in_flight], glows)
    paint_panel(surface, view)
    return surface


def flight(before: View, after: View, frames: int) -> Iterator[Surface]:
    """The frames in which the cards of the last move are on their way; none if no card moved."""
    paths = _paths(before, after) if frames else []
    if not paths:
        return
    rest, glows = paint(after, {end for _, end in paths}), _glows(after, layout_of(after))
    for frame in range(1, frames + 1):
        surface, share = rest.copy(), frame / (frames + 1)
        share = share * share * (3 - 2 * share)  # Slow at both ends.
        flying = [(Spot(end.card, _between(start, end.box, share)), glows.get(end)) for start, end in paths]
        _paint_cards(surface, [spot for spot, glow in flying if not glow])
        on_top = {spot: glow for spot, glow in flying if glow}
        _paint_cards(surface, list(on_top), on_top)
        yield surface


def pixels(surface: Surface) -> Frame:
    frame = np.empty((SIZE[1], SIZE[0], 3), np.uint8)
    pygame.image.frombuffer(frame.data, SIZE, "RGB").blit(surface, (0, 0))
    return frame


def _spots(view: View, layout: Layout) -> list[Spot]:
    """Every whole card, in the order of painting. The pile's second card shows while the top one flies."""
    pile = [Spot(card, PILE) for card in (view.discards or [])[-2:]]
    return [*pile, *(spot for spots in (*layout.hands, *layout.melds) for spot in spots)]


def _on_table(view: View, layout: Layout) -> dict[str, Spot]:
    pairs = zip(view.melds, layout.melds, strict=True)
    return {key: spot for meld, spots in pairs for key, spot in zip(meld.keys, spots, strict=True)}


def _moved_cards(view: View, layout: Layout) -> list[Spot]:
    """Where the last move's cards now lie. If a drawn one is hidden, it counts as the last of its hand."""
    if not view.moves:
        return []
    move = view.moves[-1]
    if move.from_stock:
        return [spot for spot in layout.hands[move.seat] if spot.card in (move.cards or [None])][-1:]
    if view.discards is None:
        return [spot for key, spot in _on_table(view, layout).items() if key in view.fresh]
    return [spot for spot in _spots(view, layout) if spot.card in move.cards]


def _glows(view: View, layout: Layout) -> dict[Spot, str]:
    glows = {spot: _MOVED for key, spot in _on_table(view, layout).items() if key in view.moved}
    return glows | dict.fromkeys(_moved_cards(view, layout), ink.GOLD)


def _paths(before: View, after: View) -> list[tuple[Box, Spot]]:
    if not after.moves:
        return []
    move, old, new = after.moves[-1], layout_of(before), layout_of(after)
    if move.from_stock:
        return [(old.stock, spot) for spot in _moved_cards(after, new)]
    if after.discards is None:
        return _paths_on_table(before, after)
    starts = dict(_spots(before, old))
    return [
        (starts.get(spot.card) or old.hands[move.seat][-1].box, spot) for spot in _moved_cards(after, new)
    ]


def _paths_on_table(before: View, after: View) -> list[tuple[Box, Spot]]:
    """Those of all its cards if any moves, so that each fan stays in order."""
    old, new = layout_of(before), layout_of(after)
    starts, hand, paths = _on_table(before, old), old.hands[after.moves[-1].seat], []
    for key, end in _on_table(after, new).items():
        held = [spot for spot in hand if not spot.card or spot.card in after.moves[-1].cards]
        paths.append(((starts.get(key) or held[-1]).box, end))
    return paths if any(start != end.box for start, end in paths) else []


@functools.cache
def _cloth(meld_area: Box, stock: Box, has_pile: bool) -> Surface:
    surface = Surface(SIZE)
    surface.fill(ink.NIGHT)
    rounded(surface, _grown(TABLE, 2), 34, ink.WOOD)
    rounded(surface, _grown(TABLE, -6), 26, ink.SHADE)
    rounded(surface, _grown(TABLE, -8), 24, ink.FELT)
    rounded(surface, _grown(meld_area, 2), 16, outline=ink.SEAM)
    for box in (stock, PILE) if has_pile else (stock,):
        rounded(surface, box, 7, ink.DARK_FELT)
    return surface


def _grown(box: Box, margin: int) -> Box:
    return Box(box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin)


def _between(start: Box, end: Box, share: float) -> Box:
    return end._replace(
        x=round(start.x + share * (end.x - start.x)), y=round(start.y + share * (end.y - start.y))
    )


def _paint_cards(surface: Surface, spots: Sequence[Spot], glows: Mapping[Spot, str] | None = None) -> None:
    """The glow of the cards that just moved lies under all cards, so that it covers no index."""
    for spot in spots:
        if glows and spot in glows:
            rounded(surface, _grown(spot.box, 3), 0.08 * spot.box.width + 3, glows[spot])
    for card, box in spots:
        surface.blit(ink.card(card, box.width, box.height), box[:2])


def _paint_tray(surface: Surface, loose: Sequence[Spot]) -> None:
    """Under the cards that are in no meld yet."""
    first, last = loose[0].box, loose[-1].box
    bottom = max(spot.box.bottom for spot in loose)
    tray = Box(first.x, bottom - first.height, last.right - first.x, first.height)
    rounded(surface, _grown(tray, 6), 9, ink.ROSE)


def _paint_seat(surface: Surface, view: View, number: int, box: Box) -> None:
    seat, middle = view.seats[number], box.y + 22
    outline = SEAT_COLOURS[number] if number == view.mover else ink.GOLD if seat.points > 0 else "none"
    rounded(surface, box, 16, ink.DARK_FELT, outline)
    if view.discards is None:
        _paint_strip(surface, seat, number, box)
        return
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


def _paint_strip(surface: Surface, seat: Seat, number: int, box: Box) -> None:
    """The seat's name and figures, in three lines to the left of its cards."""
    middle, room = box.y + box.height / 2, NAME_WIDTH - 20
    left = put(surface, ink.badge(number, 20), box.x + 12, middle - 18) + 6
    put(surface, words(seat.name, 16, ink.WHITE, box.x + NAME_WIDTH - 8 - left), left, middle - 18)
    score = [words(f"score {seat.score:,}", 13, ink.WHITE, room // 2)]
    if seat.points:
        score.append(words(f"net {seat.points:+,}", 13, ink.GOLD if seat.points > 0 else ink.ROSE, room // 2))
    put(surface, ink.in_a_row(score, 8), box.x + 12, middle + 3)
    cards = seat.hidden + sum(map(len, seat.groups))
    counts = f", counting {seat.deadwood}" if seat.deadwood else ""
    held = f"{cards} card{'s' * (cards > 1)}{counts}" if cards else "No cards left"
    put(surface, words(held, 13, ink.PALE_FELT, room), box.x + 12, middle + 20)


def _paint_piles(surface: Surface, view: View, stock: Box) -> None:
    pile = [] if view.discards is None else [(PILE, f"Discards {len(view.discards)}")]
    for box, label in ((stock, f"Stock {view.stock}"), *pile):
        put(surface, words(label, 13, ink.PALE_FELT), box.x + box.width / 2, box.y - 14, 0.5)
    layers = range(min(view.stock, 1 + view.stock // (8 if pile else 24)))
    _paint_cards(surface, [Spot(None, stock._replace(x=stock.x - 2 * depth)) for depth in reversed(layers)])


def _paint_caption(surface: Surface, view: View, area: Box) -> None:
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
    if view.melds and view.melds[-1].kind == LOOSE:
        pills.append((words(f"{len(view.melds[-1].cards)} in no meld yet", 19, ink.NIGHT), ink.ROSE))
    if view.result:
        pills.append((words(view.result, 19, ink.NIGHT, 390), ink.GOLD))
    x = area.x + (area.width + 10 - sum(text.get_width() + 46 for text, _ in pills)) // 2
    for text_surface, colour in pills:
        box = area._replace(x=x, width=text_surface.get_width() + 36)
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
