"""The deck and the deal, in words."""

from typing import Any

from rummy_env.cards import DECK, RANKS

_SUITS = ("clubs", "clubs and diamonds", "clubs, diamonds and hearts", "all four suits")


def the_deal(title: str, rules: Any) -> str:
    cards = rules.ranks * rules.suits
    deal = f"{title} for {rules.players} players, who are each dealt {rules.cards_dealt} of {cards} cards."
    ranks = "only aces" if rules.ranks == 1 else f"the ranks A to {RANKS[rules.ranks - 1]}"
    return deal if cards == len(DECK) else f"{deal} The deck has {ranks}, in {_SUITS[rules.suits - 1]}."
