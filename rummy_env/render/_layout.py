"""Where everything lies in a picture. Cards shrink or close up until they fit, but every index shows."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rummy_env.cards import Card
from rummy_env.render._view import Seat, TableMeld, View


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height


class Spot(NamedTuple):
    card: Card | None  # None lies face down.
    box: Box


class Tag(NamedTuple):
    """Under some cards of a meld: who played them."""

    seat: int
    box: Box


SIZE = (1280, 720)
TABLE = Box(12, 12, 972, 696)
PANEL = Box(1006, 26, 252, 668)
CAPTION = Box(36, 198, 924, 36)
STOCK = Box(48, 266, 80, 112)
PILE = Box(152, 266, 80, 112)
TILES = Box(42, 388, 300, 134)
MELDS = Box(358, 246, 600, 270)

INDEX = 0.3  # The share of a card's width that its rank and suit take.

_SEAT_HEIGHT, _SEAT_GAP, _NAME_HEIGHT, _PADDING = 158, 12, 42, 12
_TAG_HEIGHT, _RAISED = 16, 6

# By table size: how many seats the near side has, and which of them, from the left, is the viewer's.
_NEAR_SIDE = {2: (1, 0), 3: (1, 0), 4: (2, 0), 5: (2, 0), 6: (3, 1)}


class Layout(NamedTuple):
    seats: list[Box]
    hands: list[list[Spot]]
    melds: list[list[Spot]]
    tags: list[Tag]
    tiles: list[Spot]
    caption: Box = CAPTION
    stock: Box = STOCK
    meld_area: Box = MELDS


def lay_out(view: View) -> Layout:
    """For a game with a pile."""
    seats = _seats(len(view.seats), view.viewer or 0)
    width = 74 if len(seats) <= 4 else 68
    hands = [_hand(seat, box, width) for seat, box in zip(view.seats, seats, strict=True)]
    melds = _melds(view.melds)
    tags = [tag for meld, spots in zip(view.melds, melds, strict=True) for tag in _tags(meld, spots)]
    return Layout(seats, hands, melds, tags, _tiles(view.discards or ()))


def card_box(x: float, y: float, width: int) -> Box:
    return Box(round(x), round(y), width, round(1.4 * width))


def _seats(players: int, viewer: int) -> list[Box]:
    """Clockwise round the table."""
    near, own = _NEAR_SIDE[players]
    width = (CAPTION.width + _SEAT_GAP) // (players - near) - _SEAT_GAP
    ring = _side(near, width, TABLE.bottom - 20 - _SEAT_HEIGHT)[::-1] + _side(
        players - near, width, TABLE.y + 20
    )
    return [ring[(near - 1 - own + seat - viewer) % players] for seat in range(players)]


def _side(seats: int, width: int, y: int) -> list[Box]:
    left = CAPTION.x + (CAPTION.width + _SEAT_GAP - seats * (width + _SEAT_GAP)) // 2
    return [Box(left + place * (width + _SEAT_GAP), y, width, _SEAT_HEIGHT) for place in range(seats)]


def _hand(seat: Seat, box: Box, width: int) -> list[Spot]:
    groups: list[Sequence[Card | None]] = [group for group in (*seat.groups, [None] * seat.hidden) if group]
    cards, room = sum(map(len, groups)), box.width - 2 * _PADDING - width
    if not cards:
        return []
    step = min(width + 4.0, room / max(cards - 1 + 0.3 * (len(groups) - 1), 1))
    x = box.x + _PADDING + (room - step * (cards - 1 + 0.3 * (len(groups) - 1))) / 2
    y = box.y + _NAME_HEIGHT + (104 - 1.4 * width) / 2
    spots = []
    for group in groups:
        spots += [Spot(card, card_box(x + place * step, y, width)) for place, card in enumerate(group)]
        x += step * (len(group) + 0.3)
    return spots


def _melds(melds: Sequence[TableMeld]) -> list[list[Spot]]:
    """In rows, oldest first, at the largest size that fits."""
    for width in range(74, 30, -4):
        step, gap = round(INDEX * width), width // 4
        height = round(1.4 * width) + _RAISED + _TAG_HEIGHT + 5
        lengths = [width + step * (len(meld.cards) - 1) for meld in melds]
        rows = in_rows(lengths, gap, MELDS.width - _PADDING)
        if len(rows) * height <= MELDS.height:
            break
    spots = []
    for number, row in enumerate(rows):
        x = MELDS.x + (MELDS.width + gap - sum(lengths[meld] + gap for meld in row)) / 2
        y = MELDS.y + _RAISED + (MELDS.height - len(rows) * height) / 2 + number * height
        for meld in row:
            spots.append(_meld(melds[meld], x, y, width, step))
            x += lengths[meld] + gap
    return spots


def in_rows(lengths: Sequence[int], gap: int, room: int) -> list[list[int]]:
    rows: list[list[int]] = []
    used = room
    for number, length in enumerate(lengths):
        if used + length > room:
            rows.append([])
            used = 0
        rows[-1].append(number)
        used += length + gap
    return rows


def _meld(meld: TableMeld, x: float, y: float, width: int, step: int) -> list[Spot]:
    return [
        Spot(card, card_box(x + place * step, y - _RAISED * (player != meld.owner), width))
        for place, (card, player) in enumerate(zip(meld.cards, meld.played_by, strict=True))
    ]


def _tags(meld: TableMeld, spots: Sequence[Spot]) -> list[Tag]:
    edges = [*(spot.box.x for spot in spots), spots[-1].box.right + 1]
    y = max(spot.box.bottom for spot in spots) + 4
    tags, place = [], 0
    for seat, cards in groupby(meld.played_by):
        left, place = edges[place], place + len(list(cards))
        tags.append(Tag(seat, Box(left, y, edges[place] - left - 1, _TAG_HEIGHT)))
    return tags


def _tiles(discards: Sequence[Card]) -> list[Spot]:
    """The whole pile, oldest first."""
    width, across = (30, 9) if len(discards) <= 27 else (21, 13)
    tile = card_box(0, 0, width)
    step_x, step_y = TILES.width // across, tile.height + 3
    return [
        Spot(card, tile._replace(x=TILES.x + place % across * step_x, y=TILES.y + place // across * step_y))
        for place, card in enumerate(discards)
    ]
