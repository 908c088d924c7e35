"""Smooth shapes, cards and words as pygame surfaces. None of it needs a display."""

import functools
import io
import os
from collections.abc import Sequence

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # Its greeting would land among a command's results.

import pygame
from pygame import Surface

from rummy_env.cards import Card
from rummy_env.render import _art
from rummy_env.render._layout import Box
from rummy_env.render._view import CARD_IN_TEXT

NIGHT, SLATE, WOOD, SHADE = "#111821", "#1c2633", "#6b4429", "#0a2e27"
FELT, DARK_FELT, PALE_FELT, SEAM, FAINT = "#17634f", "#115040", "#a5d2c1", "#22735d", "#4a947e"
WHITE, GREY, GOLD, ROSE = "#f2f5f7", "#93a1b1", "#ffd166", "#ff8a8a"

_FINER = 3  # Words are drawn larger and scaled down, which spaces their letters evenly.


def from_svg(svg: str, width: int, height: int) -> Surface:
    sized = svg.replace("<svg ", f'<svg width="{width}" height="{height}" preserveAspectRatio="none" ', 1)
    surface = Surface((width, height), pygame.SRCALPHA)  # In this order of channels, it blits far faster.
    surface.blit(pygame.image.load(io.BytesIO(sized.encode()), "shape.svg"), (0, 0))
    return surface


@functools.lru_cache(maxsize=512)
def card(card: Card | None, width: int, height: int) -> Surface:
    art = _art.back() if card is None else _art.face(card) if width > 30 else _art.tile(card)
    return from_svg(art, width, height)


def rounded(surface: Surface, box: Box, radius: float, fill: str = "none", outline: str = "none") -> None:
    if box.width > 0:
        surface.blit(_rounded(box.width, box.height, radius, fill, outline), box[:2])


@functools.lru_cache(maxsize=128)
def _rounded(width: int, height: int, radius: float, fill: str, outline: str) -> Surface:
    line = 0 if outline == "none" else 2
    w, h = width - line, height - line
    box = f'x="{-w / 2}" y="{-h / 2}" width="{w}" height="{h}" rx="{min(radius, w / 2, h / 2)}"'
    shape = f'<rect {box} fill="{fill}" stroke="{outline}" stroke-width="{line}"/>'
    return from_svg(_art.svg((width, height), shape), width, height)


def _font(size: int) -> pygame.font.Font:
    """pygame's own font. It is opened anew each time: anyone's `pygame.quit()` would void a kept one."""
    pygame.font.init()
    return pygame.font.Font(None, round(size * 1.45 * _FINER))


@functools.lru_cache(maxsize=512)
def words(text: str, size: int, colour: str, room: int = 10_000) -> Surface:
    """One line. If it is longer than `room`, it is made smaller, and then loses its start."""
    font, room = _font(size), room * _FINER
    if font.size(text)[0] > room:
        font = _font(round(0.85 * size))
    cuts = (f"...{text[start:]}" if start else text for start in range(len(text)))
    fitting = next((cut for cut in cuts if font.size(cut)[0] <= room), "")
    return _scaled_down(font.render(fitting, True, colour)) if fitting else Surface((0, size))


@functools.lru_cache(maxsize=32)
def wrapped(text: str, size: int, colour: str, room: int) -> Surface:
    return _scaled_down(_font(size).render(text, True, colour, wraplength=room * _FINER))


def _scaled_down(surface: Surface) -> Surface:
    return pygame.transform.smoothscale_by(surface, 1 / _FINER)


@functools.lru_cache(maxsize=256)
def move(text: str, size: int, colour: str, room: int = 10_000) -> Surface:
    """A move's text with suit signs. A long meld is told by its ends."""
    pieces = CARD_IN_TEXT.split(text)
    line = _with_signs(pieces, size, colour)
    if line.get_width() > room and len(pieces) > 5:
        line = _with_signs([pieces[0], pieces[1], " - ", pieces[-2], pieces[-1]], size, colour)
    return line


def _with_signs(pieces: Sequence[str], size: int, colour: str) -> Surface:
    parts = []
    for number, piece in enumerate(pieces):
        if number % 2 == 0:
            parts.append(words(piece, size, colour))
        else:
            ink, side = ROSE if piece[1] in "dh" else colour, round(0.86 * size)
            parts += [words(piece[0].replace("T", "10"), size, ink), _sign(piece[1], ink, side)]
    return in_a_row(parts)


@functools.lru_cache(maxsize=64)
def _sign(suit: str, colour: str, side: int) -> Surface:
    sign = Surface((side + 1, side + 2), pygame.SRCALPHA)  # The margin lifts it onto the line of the letters.
    sign.blit(from_svg(_art.suit_sign(suit, colour), side, side), (1, 0))
    return sign


@functools.lru_cache(maxsize=32)
def badge(seat: int, side: int) -> Surface:
    """A seat's number on its colour."""
    disc = _rounded(side, side, side, _art.SEAT_COLOURS[seat], "none").copy()
    put(disc, words(str(seat), round(0.66 * side), NIGHT), side / 2, side / 2, 0.5)
    return disc


def in_a_row(parts: Sequence[Surface], gap: int = 0) -> Surface:
    width, height = sum(part.get_width() + gap for part in parts) - gap, max(p.get_height() for p in parts)
    row, x = Surface((width, height), pygame.SRCALPHA), 0
    for part in parts:
        x = put(row, part, x, height / 2) + gap
    return row


def put(surface: Surface, part: Surface, x: float, middle: float, align: float = 0) -> int:
    """Place `part` by its left edge, its centre (0.5) or its right edge (1). Gives where it ends."""
    left = round(x - align * part.get_width())
    surface.blit(part, (left, int(middle - part.get_height() / 2 + 0.5)))
    return left + part.get_width()
