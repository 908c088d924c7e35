"""One hand of Gin at two tables at once: ours and OpenSpiel's."""

import functools
from typing import Any

import numpy as np
import pyspiel
from pyspiel import gin_rummy

from rummy_env import Card, Game, GinRules
from rummy_env.actions import DRAW_DISCARD, DRAW_STOCK, GIN_ACTIONS, KNOCK, PASS
from rummy_env.cards import RANKS

CARDS = [Card(rank + suit) for suit in "scdh" for rank in RANKS]  # Each at its number in OpenSpiel.
UTILS = gin_rummy.GinRummyUtils(13, 4, 10)

_OUR_ACTION = {
    **{number: GIN_ACTIONS.parse(f"discard {card}") for number, card in enumerate(CARDS)},
    gin_rummy.DRAW_UPCARD_ACTION: DRAW_DISCARD,
    gin_rummy.DRAW_STOCK_ACTION: DRAW_STOCK,
    gin_rummy.PASS_ACTION: PASS,
    gin_rummy.KNOCK_ACTION: KNOCK,
    **{
        gin_rummy.MELD_ACTION_BASE + number: GIN_ACTIONS.parse(" ".join(["meld", *(CARDS[n] for n in meld)]))
        for number, meld in UTILS.int_to_meld.items()
    },
}
THEIR_ACTION = {ours: theirs for theirs, ours in _OUR_ACTION.items()}


@functools.cache
def their_game(rules: GinRules) -> Any:
    options = {"knock_card": rules.knock_limit, "oklahoma": rules.oklahoma}
    bonuses = {"gin_bonus": rules.gin_bonus, "undercut_bonus": rules.undercut_bonus}
    return pyspiel.load_game("gin_rummy", options | bonuses)


def simple_bot(rules: GinRules, seat: int) -> Any:
    return pyspiel.make_simple_gin_rummy_bot(their_game(rules).get_parameters(), seat)


class TwinTables:
    """`theirs` is dealt the cards of `ours`, a game of Gin at its start, and draws from the same stock."""

    def __init__(self, ours: Game) -> None:
        self.ours, self.theirs = ours, their_game(ours.rules).new_initial_state()
        self._stock = iter(ours.stock)
        for card in (*ours.hand(0), *ours.hand(1), *ours.discards):
            self.theirs.apply_action(CARDS.index(card))

    def translate(self, action: int) -> int:
        """Our number for their action. Their lay-off names no target, and a run is never the worse one."""
        if self.theirs.current_phase() != gin_rummy.LAYOFF or action >= len(CARDS):
            return _OUR_ACTION[action]
        on_set, on_run = (GIN_ACTIONS.parse(f"layoff {CARDS[action]} {place}") for place in ("set", "run"))
        return on_run if self.ours.action_mask()[on_run] else on_set

    def play(self, action: int) -> None:
        """Make their action at both tables. The pass between lay-offs and melds is theirs alone."""
        ours = self.translate(action)
        laying_off = self.theirs.current_phase() == gin_rummy.LAYOFF and not self.theirs.finished_layoffs()
        if not (laying_off and ours == PASS):
            self.ours.play(ours)
        self.theirs.apply_action(action)
        if self.theirs.is_chance_node():
            self.theirs.apply_action(CARDS.index(next(self._stock)))

    def play_ours(self, action: int) -> None:
        """Make our action, which is no lay-off, at both tables. They take a long run in pieces."""
        if action in THEIR_ACTION:
            self.play(THEIR_ACTION[action])
            return
        self.ours.play(action)
        run = GIN_ACTIONS[action].cards
        for piece in np.array_split(run, len(run) // 3):
            self.theirs.apply_action(THEIR_ACTION[GIN_ACTIONS.parse(" ".join(["meld", *piece]))])
