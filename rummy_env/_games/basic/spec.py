"""Basic Rummy, as the tools see it."""

from rummy_env._engine.table import Table, Tables
from rummy_env._games.basic import (
    bots,
    going_out,
    observation,
    play,  # noqa: F401 - importing it registers its compiled functions
    ranked,
    state,
    words,
)
from rummy_env._games.basic.legal import may_lay_off, may_meld
from rummy_env._games.basic.rules import Rules
from rummy_env._games.one_deck.actions import ACTIONS
from rummy_env._games.one_deck.arranging import FEWEST_CARDS
from rummy_env._games.one_deck.cardsets import card_set, cards_in, run_layoffs, set_layoffs
from rummy_env._games.one_deck.spec import OneDeckSpec
from rummy_env._jit.intrinsics import count
from rummy_env._support.checks import require

_WORST_HAND = 300  # Above the 240 of four high aces and six tens, doubled.


class BasicRummy(OneDeckSpec):
    rules_type = Rules
    version = "rummy_v0"
    gymnasium_id = "Rummy-v0"
    fields = state.FIELDS
    phases = state.PHASES
    actions = ACTIONS
    bots = bots.NAMES
    words = words
    ranking = ranked.RANKING
    mark_sure_wins = staticmethod(going_out.mark_sure_wins)
    card_cost = FEWEST_CARDS

    def observation_parts(self, players: int) -> list[tuple[str, int]]:
        return observation.parts(players)

    def set_options(self, tables: Tables, rules: Rules) -> None:
        super().set_options(tables, rules)
        for option in ("ace_high", "must_discard", "one_meld_per_turn", "meld_before_layoff"):
            tables[option] = getattr(rules, option)
        tables["turn_over_pile"] = rules.recycle == "turn"

    def open_position(self, table: Table) -> None:
        table.phase = state.DRAW
        table.has_melded = table.played != 0
        table.can_go_rummy = table.played[table.player] == 0

    def check(self, table: Table, rules: Rules) -> None:
        super().check(table, rules)
        drawn = table.phase == state.PLAY
        for seat in range(rules.players):
            most = self.hand_size(rules) + (drawn and seat == table.player)
            size = count(table.hands[seat])
            require(size <= most, f"player {seat} holds {size} cards, but at most {most} are allowed")
            require(size or table.over, f"player {seat} holds no card, but the hand is not over")
        if table.over:
            return
        require(drawn or table.pile_size, "the discard pile is empty")
        require(drawn or not table.locked, "locked names a card, but the player has not drawn yet")
        require(
            table.pile_size + table.stock_size + drawn >= 2,
            "the stock and the discard pile need at least 2 cards between them",
        )
        free = table.hands[table.player] & ~table.locked
        require(free or not rules.must_discard, "the player to move has no card to discard")
        if rules.recycle == "turn":
            hidden = cards_in(int((table.hands & ~table.shown).sum()))
            require(
                not any(table.last_recycle[card.id] for card in hidden),
                "with recycle=turn, a card that came from the recycled pile must be in shown",
            )

    def why_illegal(self, table: Table, action: int) -> str:
        verb, named, place = ACTIONS[action]
        cards, ace_high = card_set(named), bool(table.ace_high)
        if table.phase == state.DRAW:
            return "a turn starts with a draw"
        if verb == "draw":
            return "the player has already drawn in this turn"
        if missing := cards_in(cards & ~table.hands[table.player]):
            return f"the hand does not hold {' '.join(missing)}"
        if verb == "discard":
            return f"{named[0]} was taken from the discard pile in this turn"
        if verb == "meld" and named[-1].rank < named[0].rank and not ace_high:
            return "the ace is low, so it cannot follow the king"
        if verb == "meld" and not may_meld(table):
            return "one_meld_per_turn allows no second meld"
        if verb == "layoff":
            fits = set_layoffs(int(table.sets)) if place == "set" else run_layoffs(int(table.runs), ace_high)
            if not cards & fits:
                return f"{named[0]} fits no {place} on the table"
            if not may_lay_off(table):
                return "with meld_before_layoff, a player must meld before laying off"
        if table.must_discard:
            return "with must_discard, the player must keep a card that may be discarded"
        return "it would leave only the card from the discard pile, which may not be discarded"

    def details(self, table: Table) -> dict[str, str]:
        went_rummy = table.hand_over and not table.blocked and table.can_go_rummy
        return {"Result": f"player {table.player} went rummy, which doubles the score"} if went_rummy else {}

    def forfeit_points(self, rules: Rules) -> float:
        limits = [_WORST_HAND * rules.deals] if rules.deals else []
        if rules.target_score:  # A player pays no more than the others score.
            limits.append((rules.players - 1) * rules.target_score + _WORST_HAND)
        return min(limits, default=_WORST_HAND)
