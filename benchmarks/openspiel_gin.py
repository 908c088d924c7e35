"""One hand of Gin at two tables at once: ours and OpenSpiel's."""

import functools
from typing import Any

import numpy as np
import pyspiel
from pyspiel import gin_rummy

from rummy_env import Card, Game, GinRules
from rummy_env.actions import DRAW_DISCARD, DRAW_STOCK, GIN_ACTIONS, KNOCK, PASS
from rummy_env.cards import RANKS, SUITS

MELDS = gin_rummy.MELD_ACTION_BASE


class Numbering:
    """OpenSpiel's numbers for the cards and the actions, which depend on the size of the deck."""

    def __init__(self, rules: GinRules) -> None:
        suits = "scdh" if rules.suits == len(SUITS) else SUITS[: rules.suits]
        self.cards = [Card(rank + suit) for suit in suits for rank in RANKS[: rules.ranks]]
        self.utils = gin_rummy.GinRummyUtils(rules.ranks, rules.suits, rules.cards_dealt)
        melds = {self.utils.meld_to_int(meld): meld for meld in self.utils.all_melds(range(len(self.cards)))}
        texts = {number: " ".join(self.cards[card] for card in meld) for number, meld in melds.items()}
        self.our_action = {
            **{number: GIN_ACTIONS.parse(f"discard {card}") for number, card in enumerate(self.cards)},
            gin_rummy.DRAW_UPCARD_ACTION: DRAW_DISCARD,
            gin_rummy.DRAW_STOCK_ACTION: DRAW_STOCK,
            gin_rummy.PASS_ACTION: PASS,
            gin_rummy.KNOCK_ACTION: KNOCK,
            **{MELDS + number: GIN_ACTIONS.parse(f"meld {text}") for number, text in texts.items()},
        }
        self.their_action = {ours: theirs for theirs, ours in self.our_action.items()}
        # With fewer than 13 ranks, OpenSpiel takes some melds' numbers for other cards than it gave them to.
        cards_of = self.utils.int_to_meld
        self.misread = {MELDS + n for n, meld in melds.items() if sorted(cards_of[n]) != sorted(meld)}


numbering_of = functools.cache(Numbering)


@functools.cache
def their_game(rules: GinRules) -> Any:
    options = {"knock_card": rules.knock_limit, "oklahoma": rules.oklahoma}
    bonuses = {"gin_bonus": rules.gin_bonus, "undercut_bonus": rules.undercut_bonus}
    sizes = {"num_ranks": rules.ranks, "num_suits": rules.suits, "hand_size": rules.cards_dealt}
    return pyspiel.load_game("gin_rummy", options | bonuses | sizes)


def simple_bot(rules: GinRules, seat: int) -> Any:
    return pyspiel.make_simple_gin_rummy_bot(their_game(rules).get_parameters(), seat)


class TwinTables:
    """`theirs` is dealt the cards of `ours`, a game of Gin at its start, and draws from the same stock."""

    def __init__(self, ours: Game) -> None:
        self.ours, self.theirs = ours, their_game(ours.rules).new_initial_state()
        self.numbering = numbering_of(ours.rules)
        self._stock = iter(ours.stock)
        for card in (*ours.hand(0), *ours.hand(1), *ours.discards):
            self.theirs.apply_action(self.numbering.cards.index(card))

    def translate(self, action: int) -> int:
        """Our number for their action. Their lay-off names no target, and a run is never the worse one."""
        if self.theirs.current_phase() != gin_rummy.LAYOFF or action >= len(self.numbering.cards):
            return self.numbering.our_action[action]
        card = self.numbering.cards[action]
        on_set, on_run = (GIN_ACTIONS.parse(f"layoff {card} {place}") for place in ("set", "run"))
        return on_run if self.ours.action_mask()[on_run] else on_set

    def play(self, action: int) -> None:
        """Make their action at both tables. The pass between lay-offs and melds is theirs alone."""
        ours = self.translate(action)
        laying_off = self.theirs.current_phase() == gin_rummy.LAYOFF and not self.theirs.finished_layoffs()
        if not (laying_off and ours == PASS):
            self.ours.play(ours)
        self.theirs.apply_action(action)
        if self.theirs.is_chance_node():
            self.theirs.apply_action(self.numbering.cards.index(next(self._stock)))

    def play_ours(self, action: int) -> None:
        """Make our action, which is no lay-off, at both tables. They take a long run in pieces."""
        if action in self.numbering.their_action:
            self.play(self.numbering.their_action[action])
            return
        self.ours.play(action)
        run = GIN_ACTIONS[action].cards
        for piece in np.array_split(run, len(run) // 3):
            meld = GIN_ACTIONS.parse(" ".join(["meld", *piece]))
            self.theirs.apply_action(self.numbering.their_action[meld])
