"""The deck, drawn in SVG for pictures and pages alike. Ranks are strokes, so no font is needed."""

from rummy_env.cards import JOKER, Card

CARD_SIZE = (100, 140)
TILE_SIZE = (36, 50)

SEAT_COLOURS = ("#7cc4ff", "#ffb067", "#ff9cc2", "#b4e576", "#c5adff", "#6fe5dc")

PAPER, _EDGE, _RED, _BLACK = "#fffdf8", "#9aa0a0", "#d42a3c", "#1b2433"
_GOLD, _SKIN, _BLUE, _WINE, _PINK = "#e9b23c", "#fbdcbc", "#2f5fa8", "#a3253b", "#c24c5c"
_BROWN, _SILVER = "#8f5528", "#c3c9d3"
CARD_COLOURS = (_EDGE, _RED, _BLACK, _GOLD, _SKIN, _BLUE, _WINE, _PINK, _BROWN, _SILVER)

# Each about 20 wide and high, around the origin.
_SUITS = {
    "c": "M0-10a4.7 4.7 0 0 1 3.7 7.6a4.9 4.9 0 1 1-2.7 6.8Q1.3 8 3.6 10H-3.6Q-1.3 8-1 4.4"
    "a4.9 4.9 0 1 1-2.7-6.8A4.7 4.7 0 0 1 0-10Z",
    "d": "M0-10.5Q3.6-4.6 8.4 0Q3.6 4.6 0 10.5Q-3.6 4.6-8.4 0Q-3.6-4.6 0-10.5Z",
    "h": "M0 10C-3 5.5-9.6 1.5-9.6-4C-9.6-10.4-1.6-11 0-4.8C1.6-11 9.6-10.4 9.6-4C9.6 1.5 3 5.5 0 10Z",
    "s": "M0-10.5C3-6 9.3-2.6 9.3 2.2C9.3 7.3 3.2 8 1 4.2Q1.2 8 3.6 10H-3.6Q-1.2 8-1 4.2"
    "C-3.2 8-9.3 7.3-9.3 2.2C-9.3-2.6-3-6 0-10.5Z",
}

# Each about 14 wide and 22 high, around the origin.
_RANKS = {
    "A": "M-7.5 11L0-11L7.5 11M-5 4.5H5",
    "2": "M-6.3-5.5C-6-13 6.3-13 6.3-5C6.3 0-2 4.5-6.5 11H7",
    "3": "M-5.5-11H6L-.5-2.5C9-2.5 9 11-.2 11Q-5 11-6.7 7",
    "4": "M3.8 11V-11L-7.5 5H7.8",
    "5": "M5.5-11H-4.5L-5.7-1.2C9-8 11 11-.3 11Q-4.8 11-6.5 7.5",
    "6": "M3-11Q-6.8-6-6.8 4.2a6.8 6.8 0 1 0 .1-1.2",
    "7": "M-6.5-11H6.8L-2.5 11",
    "8": "M0-1.2a5.5 4.9 0 1 1 .01 0a6.6 6.1 0 1 1-.02 0",
    "9": "M-3 11Q6.8 6 6.8-4.2a6.8 6.8 0 1 0-.1 1.2",
    "T": "M-10.5-8.5L-7.5-11V11M4.5-11Q9.7-11 9.7-4V4Q9.7 11 4.5 11Q-.7 11-.7 4V-4Q-.7-11 4.5-11Z",
    "J": "M4.5-11V5C4.5 13-6 13-6 5.5",
    "Q": "M0-11Q7.5-11 7.5 0Q7.5 11 0 11Q-7.5 11-7.5 0Q-7.5-11 0-11ZM1.5 4.5L8.5 12.5",
    "K": "M-6-11V11M6.5-11L-6 3M-1.5-1.5L7 11",
}

# The pips of the numbers 2 to 10: the rows of the two outer columns, and of the middle one.
_PIPS = {
    "2": ((), (-36, 36)),
    "3": ((), (-36, 0, 36)),
    "4": ((-36, 36), ()),
    "5": ((-36, 36), (0,)),
    "6": ((-36, 0, 36), ()),
    "7": ((-36, 0, 36), (-18,)),
    "8": ((-36, 0, 36), (-18, 18)),
    "9": ((-48, -16, 16, 48), (0,)),
    "T": ((-48, -16, 16, 48), (-32, 32)),
}

# A court card's hair, behind the face, and what it wears on top. Capitals stand for colours.
_COURTS = {
    "J": (
        '<path d="M-12-42H12V-27Q12-23 8-23H-8Q-12-23-12-27Z" fill="HAIR"/>',
        '<path d="M4-48Q9-60 20-58Q17-48 7-45Z" fill="GOLD"/>'
        '<path d="M-14-40Q-16-52 0-52Q13-52 13-40Z" fill="COAT"/>'
        '<path d="M-14-42H13V-38H-14Z" fill="BLACK"/>',
    ),
    "Q": (
        '<path d="M-11-42H11Q14-30 17-21Q11-15 0-17Q-11-15-17-21Q-14-30-11-42Z" fill="HAIR"/>',
        '<path d="M-11-40L-14-51L-6-46L0-56L6-46L14-51L11-40Z" fill="GOLD"/>'
        '<circle cy="-45" r="2" fill="COAT"/><path d="M-2.6-26.5H2.6Q0-23-2.6-26.5Z" fill="COAT"/>',
    ),
    "K": (
        '<path d="M-12-42H12L14-24H-14Z" fill="HAIR"/>',
        '<path d="M-9.5-31Q0-25 9.5-31Q10-18 0-12Q-10-18-9.5-31Z" fill="HAIR"/>'
        '<path d="M-12-39L-15-56L-7-49L0-59L7-49L15-56L12-39Z" fill="GOLD"/>'
        '<path d="M-12.5-43H12.5L12-39H-12Z" fill="COAT"/>',
    ),
}

_STAR = "M0-10.5L2.9-3.6L10.3-3L4.6 1.9L6.4 9.2L0 5.3L-6.4 9.2L-4.6 1.9L-10.3-3L-2.9-3.6Z"

# A cap with three bells, a face and a collar.
_JESTER = (
    f'<path d="M-16 16L-20 36L-8 29L0 41L8 29L20 36L16 16Z" fill="{_BLUE}"/>'
    f'<ellipse cy="8" rx="14" ry="16" fill="{PAPER}" stroke="{_BLACK}"/>'
    f'<path d="M-15 0Q-13-14-20-22Q-6-24 0-6Q6-24 20-22Q13-14 15 0Z" fill="{_RED}"/>'
    f'<path d="M-8 0Q-8-24 0-38Q8-24 8 0Z" fill="{_BLUE}"/><path d="M-16-3H16V2H-16Z" fill="{_GOLD}"/>'
    + "".join(
        f'<circle cx="{x}" cy="{y}" r="3.6" fill="{_GOLD}"/>' for x, y in ((-19, -22), (0, -39), (19, -22))
    )
    + "".join(f'<circle cx="{x}" cy="8" r="1.7" fill="{_BLACK}"/>' for x in (-5.5, 5.5))
    + f'<path d="M-7 14Q0 23 7 14Z" fill="{_RED}"/>'
)


def face(card: Card) -> str:
    """A joker is tinted, and once it is named, it has the index of the card that it stands for."""
    if card.id == JOKER.id:
        index = _index(card.face) + _star(-34.5, 0, 0.9) if card.face else _star(-34.5, -48, 1.15)
        return _blank(CARD_SIZE, 8, _JESTER + _both_ways(index), _SKIN)
    corner = _index(card)
    if card[0] in _COURTS:
        middle = _both_ways(_court(card)) + _disc(11, _GOLD) + _disc(9.5, PAPER) + _pip(card, 0, 0, 0.62)
    elif card[0] == "A":
        middle = _pip(card, 0, 0, 2)
    else:
        outer, inner = _PIPS[card[0]]
        places = [(x, y) for y in outer for x in (-11.5, 11.5)] + [(0, y) for y in inner]
        middle = "".join(_pip(card, x, y, 0.8 if outer else 1.15, upside_down=y > 0) for x, y in places)
    return _blank(CARD_SIZE, 8, middle + _both_ways(corner))


def tile(card: Card) -> str:
    """Only the rank and the suit, for the many cards of the pile."""
    name = card.face
    shapes = _rank(name, 0, -10.5, 0.78) + _pip(name, 0, 12, 0.85) if name else _star(0, 0, 1.3)
    return _blank(TILE_SIZE, 5, shapes, _SKIN if card.id == JOKER.id else PAPER)


def back() -> str:
    lattice = "".join(
        f"M{x} {y - 6}l4.5 6-4.5 6-4.5-6Z"
        for row, y in enumerate(range(-54, 55, 9))
        for x in range(-35 + 7 * (row % 2), 36, 14)
    )
    return _blank(
        CARD_SIZE,
        8,
        f'<rect x="-45" y="-65" width="90" height="130" rx="5" fill="{_WINE}"/>'
        f'<path d="{lattice}" fill="{_PINK}"/>{_disc(21, _WINE)}{_disc(18, _GOLD)}{_disc(16, _WINE)}'
        f'<path d="M0-12L3-3L12 0L3 3L0 12L-3 3L-12 0L-3-3Z" fill="{_GOLD}"/>',
    )


def suit_sign(suit: str, colour: str) -> str:
    return svg((22, 22), f'<path d="{_SUITS[suit]}" fill="{colour}"/>')


def svg(size: tuple[float, float], shapes: str) -> str:
    """A document whose origin is its middle."""
    width, height = size
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
        f'<g transform="translate({width / 2} {height / 2})">{shapes}</g></svg>'
    )


def _blank(size: tuple[int, int], radius: int, shapes: str, paper: str = PAPER) -> str:
    width, height = size[0] - 1, size[1] - 1
    box = f'x="{-width / 2}" y="{-height / 2}" width="{width}" height="{height}" rx="{radius}"'
    return svg(size, f'<rect {box} fill="{paper}" stroke="{_EDGE}"/>{shapes}')


def _ink(card: Card) -> str:
    return _RED if card[1] in "dh" else _BLACK


def _index(card: Card) -> str:
    return _rank(card, -34.5, -50, 1) + _pip(card, -34.5, -25, 0.88)


def _star(x: float, y: float, scale: float) -> str:
    return f'<path d="{_STAR}" transform="translate({x} {y}) scale({scale})" fill="{_BLUE}"/>'


def _rank(card: Card, x: float, y: float, scale: float) -> str:
    return (
        f'<path d="{_RANKS[card[0]]}" transform="translate({x} {y}) scale({scale})" fill="none" '
        f'stroke="{_ink(card)}" stroke-width="4" stroke-linecap="round" stroke-linejoin="round"/>'
    )


def _pip(card: Card, x: float, y: float, scale: float, upside_down: bool = False) -> str:
    place = f"translate({x} {y}) scale({-scale if upside_down else scale})"
    return f'<path d="{_SUITS[card[1]]}" transform="{place}" fill="{_ink(card)}"/>'


def _disc(radius: float, colour: str) -> str:
    return f'<circle r="{radius}" fill="{colour}"/>'


def _both_ways(shapes: str) -> str:
    return f'{shapes}<g transform="rotate(180)">{shapes}</g>'


def _court(card: Card) -> str:
    hair, headwear = _COURTS[card[0]]
    figure = (
        f'{hair}<path d="M-20 .5Q-22-19-7-22H7Q22-19 20 .5Z" fill="COAT"/>'
        '<path d="M-12-21L0-5L12-21L7-22H-7Z" fill="GOLD"/>'
        '<path d="M-17-18L-12-21L-5 .5H-12ZM17-18L12-21L5 .5H12Z" fill="BLACK"/>'
        f'<ellipse cy="-32" rx="9.5" ry="11.5" fill="{_SKIN}"/>{headwear}'
        f'<circle cx="-3.8" cy="-33.5" r="1.3" fill="{_BLACK}"/>'
        f'<circle cx="3.8" cy="-33.5" r="1.3" fill="{_BLACK}"/>'
    )
    coat, hair_colour = _RED if card[1] in "dh" else _BLUE, _SILVER if card[0] == "K" else _BROWN
    for word, colour in {"COAT": coat, "HAIR": hair_colour, "BLACK": _BLACK, "GOLD": _GOLD}.items():
        figure = figure.replace(word, colour)
    return figure
