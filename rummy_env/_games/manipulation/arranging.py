"""The melds that people see. The rules know only which cards are on the table.

Each card that is played is fitted into the arrangement before it. As few melds as possible are broken up, and
their cards make new ones that keep the most of the old. While the table does not divide, the last arrangement
stays, and the cards since then lie loose. A card is known here by its place in the order of play.
"""

import functools
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rummy_env._engine.table import Table
from rummy_env._games.manipulation.questions import pose
from rummy_env._games.manipulation.solver import SEARCHES, find
from rummy_env._games.manipulation.state import CARDS, FACES, JOKER, UNNAMED, Counts
from rummy_env._jit.compiling import kernel
from rummy_env._jit.intrinsics import stack_array
from rummy_env.cards import Card, parse_cards

_MOST_TRIES = 2000  # Choices of melds to break. Beyond so many, the best so far stands.

Melds = tuple[tuple[int, ...], ...]


class Arrangement(NamedTuple):
    melds: Melds
    faces: tuple[int, ...]  # What each card of the melds counts as. Any later cards are loose.


def arrangement_of(table: Table) -> Arrangement:
    size, typed, ace_high = int(table["laid_size"]), int(table["typed_size"]), bool(table["ace_high"])
    laid, numbers = table["laid"][:size].tolist(), table["typed_meld"][:typed].tolist()
    names = [*table["names_before"][:size].tolist(), table["names"].tolist()]
    jokers = [place for place, face in enumerate(laid) if face == JOKER]
    melds = tuple(tuple(p for p in range(typed) if numbers[p] == number) for number in dict.fromkeys(numbers))
    arrangement = Arrangement(melds, ())
    for end in range(max(typed, 1), size + 1):
        for joker, place in enumerate(jokers):
            laid[place] = names[end][joker]
        arrangement = _rearranged(arrangement, tuple(laid[:end]), ace_high)
    return arrangement


def card_at(table: Table, place: int, face: int = UNNAMED) -> Card:
    """A card of the table. A joker shows that it stands for `face`."""
    card = CARDS[table["laid"][place]]
    return card if card.id != JOKER or face == UNNAMED else parse_cards(f"Jo={CARDS[face]}", jokers=True)[0]


def divides(faces: Sequence[int], ace_high: bool) -> bool:
    """Whether these cards make melds. UNNAMED stands for any card."""
    counts = np.bincount(np.array(faces, np.int64) % FACES, minlength=FACES).astype(np.int8)
    return kernel(_divides)(counts, ace_high)


def _divides(cards: Counts, ace_high: bool) -> bool:
    search = stack_array(SEARCHES, 1)[0]
    pose(search, cards, cards[JOKER], ace_high)
    return find(search, 0, 0, 0)


@functools.lru_cache(maxsize=4096)
def _rearranged(old: Arrangement, faces: tuple[int, ...], ace_high: bool) -> Arrangement:
    if not divides(faces, ace_high):
        return old
    while UNNAMED in faces:
        faces = _with_a_name(old, faces, ace_high)
    kept = _most_kept(old.melds, faces, ace_high)
    broken = [meld for meld in old.melds if meld not in kept]
    new = list(_new_melds(_others(kept, faces), broken, faces, ace_high))
    melds = [*(_in_order(meld, faces, ace_high) for meld in kept), *new]
    return Arrangement(tuple(sorted(melds, key=lambda meld: _place_of(meld, old.melds))), faces)


def _with_a_name(old: Arrangement, faces: tuple[int, ...], ace_high: bool) -> tuple[int, ...]:
    """Until its player names it, a joker shows the name that disturbs the table least: first its last one."""
    place = faces.index(UNNAMED)
    named = [(*faces[:place], name, *faces[place + 1 :]) for name in range(JOKER)]
    if place < len(old.faces) and divides(named[old.faces[place]], ace_high):
        return named[old.faces[place]]
    possible = [option for option in named if divides(option, ace_high)]
    return max(
        possible,
        key=lambda option: (len(_keepable(old.melds, option, ace_high)), -option.count(option[place])),
    )


def _others(melds: Sequence[tuple[int, ...]], faces: Sequence[int]) -> list[int]:
    return sorted(set(range(len(faces))).difference(*melds))


def _can_keep(melds: Sequence[tuple[int, ...]], faces: Sequence[int], ace_high: bool) -> bool:
    return divides([faces[place] for place in _others(melds, faces)], ace_high)


def _keepable(melds: Melds, faces: Sequence[int], ace_high: bool) -> Melds:
    """The melds that could each stay as they are, if all the others gave way."""
    return tuple(
        meld for meld in melds if _in_order(meld, faces, ace_high) and _can_keep([meld], faces, ace_high)
    )


def _most_kept(melds: Melds, faces: Sequence[int], ace_high: bool) -> Melds:
    """Branch and bound: each meld in turn is kept if it can be, and then also broken."""
    best: Melds = ()
    branches = [(best, _keepable(melds, faces, ace_high))]
    for _ in range(_MOST_TRIES):
        if not branches:
            break
        kept, undecided = branches.pop()
        best = max(best, kept, key=len)
        if len(kept) + len(undecided) > len(best):
            branches.append((kept, undecided[1:]))
            if _can_keep([*kept, undecided[0]], faces, ace_high):
                branches.append(((*kept, undecided[0]), undecided[1:]))
    return best


def _new_melds(
    places: list[int], broken: Sequence[tuple[int, ...]], faces: Sequence[int], ace_high: bool
) -> Iterator[tuple[int, ...]]:
    """Again and again, the meld that keeps the most of a broken one, among those that leave no card over."""
    while places:
        present = {faces[place] for place in places}
        options = [
            (len(set(meld) & set(source)), len(meld), meld)
            for shape in _shapes(ace_high).values()
            if present.issuperset(shape)
            for source in (*broken, ())
            for meld in [tuple(_copy_of(face, source, places, faces) for face in shape)]
        ]
        for *_, meld in sorted(options, reverse=True):
            rest = [place for place in places if place not in meld]
            if divides([faces[place] for place in rest], ace_high):
                break
        yield meld
        places = rest


def _copy_of(face: int, source: tuple[int, ...], places: list[int], faces: Sequence[int]) -> int:
    """A card of this face: that of `source` if it has one, and else the one that was played last."""
    return max(
        (place for place in places if faces[place] == face), key=lambda place: (place in source, place)
    )


def _place_of(meld: tuple[int, ...], old: Melds) -> tuple[int, int]:
    """A meld lies where most of its cards lay. One of new cards comes last."""
    shared = [len(set(meld) & set(other)) for other in old]
    return (shared.index(max(shared)), -max(shared)) if any(shared) else (len(old), 0)


def _in_order(meld: tuple[int, ...], faces: Sequence[int], ace_high: bool) -> tuple[int, ...]:
    """These cards as their meld is laid out, or nothing if they are no meld."""
    shape = _shapes(ace_high).get(frozenset(faces[place] for place in meld), ())
    return tuple(sorted(meld, key=lambda place: shape.index(faces[place]))) if len(shape) == len(meld) else ()


@functools.cache
def _shapes(ace_high: bool) -> dict[frozenset[int], tuple[int, ...]]:
    """Every set and run, by its faces: a set in the order of suits, and a run from its low end."""
    sets = [cards for rank in range(13) for n in (3, 4) for cards in combinations(range(rank, JOKER, 13), n)]
    runs = [
        tuple(13 * suit + rank % 13 for rank in range(low, low + length))
        for suit in range(4)
        for length in range(3, 14)
        for low in reversed(range(14 + ace_high - length))
    ]
    return {frozenset(meld): meld for meld in sets + runs}
