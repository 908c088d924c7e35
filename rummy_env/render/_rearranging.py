"""Which meld of a rearranged table carries on which of the table before."""

from collections.abc import Sequence

Keys = Sequence[str]  # Of one meld's cards.


def rearrangement(old: Sequence[Keys], new: Sequence[Keys]) -> tuple[list[int], list[str]]:
    """An order of the new melds that disturbs the old one least, and the cards that went to another meld.

    An old meld's place goes to the new one that has most of its cards. The others fill the places that are
    left, and then come last.
    """
    home = {key: place for place, keys in enumerate(old) for key in keys}
    sources = [[home[key] for key in keys if key in home] for keys in new]
    shares = {(-found.count(place), place, meld) for meld, found in enumerate(sources) for place in found}
    successors: dict[int, int] = {}
    for _, place, meld in sorted(shares):
        if place not in successors and meld not in successors.values():
            successors[place] = meld
    others = [meld for meld in range(len(new)) if meld not in successors.values()]
    order = []
    for place in range(len(old)):
        if place in successors or others:
            order.append(successors[place] if place in successors else others.pop(0))
    moved = [
        key
        for meld, keys in enumerate(new)
        for key in keys
        if key in home and successors.get(home[key]) != meld
    ]
    return order + others, moved
