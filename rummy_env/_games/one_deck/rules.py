"""The size of the deck and of the hands."""

from math import ceil
from typing import Any

from rummy_env._support.checks import InputError
from rummy_env.cards import RANKS, SUITS

MOST_DEALT = 10  # Observations have room for these and the card that was drawn.


def check_sizes(rules: Any, spare: int) -> None:
    """The deck must hold the hands, and `spare` cards more for the upcard and the stock."""
    rules._check_number("ranks", 1, len(RANKS))
    rules._check_number("suits", 1, len(SUITS))
    if rules.hand_size is not None:
        rules._check_number("hand_size", 1, MOST_DEALT)
    cards, needed = rules.ranks * rules.suits, rules.players * rules.cards_dealt + spare
    if cards >= needed:
        return
    hand_size = (cards - spare) // rules.players
    remedies = [f"hand_size={hand_size} or less"] if hand_size > 0 else []
    for suits in range(rules.suits, len(SUITS) + 1):
        if (ranks := ceil(needed / suits)) <= len(RANKS):
            remedies.append(f"ranks={ranks} or more with suits={suits}")
            break
    remedies = remedies or ["a smaller hand_size with more ranks and suits"]
    raise InputError(
        f"ranks={rules.ranks} and suits={rules.suits} make {cards} cards, but {rules.players} hands of "
        f"{rules.cards_dealt}, the upcard and the stock need {needed}. Use {', or '.join(remedies)}"
    )
