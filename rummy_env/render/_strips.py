"""Where everything lies in a game with no pile, whose hands and table can each hold most of two decks.

Each seat has a strip of the whole width: the viewer's at the bottom, and the others in order from the top.
"""

from collections.abc import Sequence

from rummy_env.render._layout import CAPTION, INDEX, TABLE, Box, Layout, Spot, card_box, in_rows
from rummy_env.render._view import Seat, TableMeld, View

NAME_WIDTH = 178

_HAND_WIDTHS = {2: 66, 3: 54, 4: 46, 5: 42}  # Of a card, by table size.
_LEAST_WIDTH = 32
_MELD_WIDTHS = (66, 54, 46, 42, 36, _LEAST_WIDTH)  # Few, so that the table seldom changes its size.
_MARGIN, _GAP, _PADDING, _RAISED = 20, 4, 4, 6
_STOCK_WIDTH, _STOCK_ROOM = 60, 86


def lay_out_strips(view: View) -> Layout:
    players, width = len(view.seats), _HAND_WIDTHS[len(view.seats)]
    strip = CAPTION._replace(y=TABLE.bottom - _MARGIN, height=card_box(0, 0, width).height + 2 * _PADDING)
    above = [TABLE.y + _MARGIN + place * (strip.height + _GAP) for place in range(players)]
    tops = [strip.y - strip.height, *above[:-1]]
    seats = [strip._replace(y=tops[(seat - (view.viewer or 0)) % players]) for seat in range(players)]
    caption = CAPTION._replace(y=above[-1])
    top = caption.bottom + _GAP
    area = Box(strip.x + _STOCK_ROOM, top, strip.width - _STOCK_ROOM, tops[0] - _GAP - top)
    stock = card_box(strip.x + 16, area.y + area.height / 2 - 0.7 * _STOCK_WIDTH, _STOCK_WIDTH)
    hands = [_hand(seat, box, width) for seat, box in zip(view.seats, seats, strict=True)]
    melds = _melds(view.melds, area, {*view.fresh, *view.moved})
    return Layout(seats, hands, melds, [], [], caption, stock, area)


def _hand(seat: Seat, strip: Box, width: int) -> list[Spot]:
    """The cards close up, and then shrink."""
    cards = [*(card for group in seat.groups for card in group), *[None] * seat.hidden]
    room, steps = strip.width - NAME_WIDTH - 3 * _PADDING, max(len(cards) - 1, 1)
    width = max(min(width, int(room / (1 + INDEX * steps))), _LEAST_WIDTH)
    step, y = min(width + 4, (room - width) / steps), strip.y + strip.height / 2 - 0.7 * width
    left = strip.x + NAME_WIDTH
    return [Spot(card, card_box(left + place * step, y, width)) for place, card in enumerate(cards)]


def _melds(melds: Sequence[TableMeld], area: Box, raised: set[str]) -> list[list[Spot]]:
    """In rows from the top left. A meld has room for an even number of cards, so most can grow in place."""
    sizes = [max(len(meld.cards) + len(meld.cards) % 2, 4) for meld in melds]
    for width in _MELD_WIDTHS:
        step, gap, height = round(INDEX * width), width // 5, round(1.4 * width) + _RAISED
        lengths = [width + step * (size - 1) for size in sizes]
        rows = in_rows(lengths, gap, area.width - 3 * _PADDING)
        if len(rows) * height <= area.height and max(lengths, default=0) < area.width - 3 * _PADDING:
            break
    spare = area.height % height // (area.height // height + 1)
    spots = []
    for number, row in enumerate(rows):
        x, y = area.x + 2 * _PADDING, area.y + spare + _RAISED + number * (height + spare)
        for place in row:
            spots.append(_fan(melds[place], x, y, width, step, raised))
            x += lengths[place] + gap
    return spots


def _fan(meld: TableMeld, x: int, y: int, width: int, step: int, raised: set[str]) -> list[Spot]:
    return [
        Spot(card, card_box(x + place * step, y - _RAISED * (key in raised), width))
        for place, (card, key) in enumerate(zip(meld.cards, meld.keys, strict=True))
    ]
