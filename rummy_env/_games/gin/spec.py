"""Gin Rummy, as the tools see it."""

from rummy_env._engine.match import NOBODY
from rummy_env._engine.outputs import MAX_COUNT
from rummy_env._engine.table import Table, Tables
from rummy_env._games.gin import (
    bots,
    observation,
    play,
    ranked,
    resampling,  # noqa: F401 - importing it registers its compiled function
    scoring,
    state,
    sure_wins,
    words,
)
from rummy_env._games.gin.deadwood import value
from rummy_env._games.gin.rules import GinRules
from rummy_env._games.gin.state import GIN_ACTIONS
from rummy_env._games.one_deck import layout
from rummy_env._games.one_deck.arranging import FEWEST_POINTS
from rummy_env._games.one_deck.cardsets import card_set, cards_in
from rummy_env._games.one_deck.spec import OneDeckSpec
from rummy_env._jit.intrinsics import count
from rummy_env._support.checks import require

_MOST_DEADWOOD = 100
_LEAST_FORFEIT = 300  # As in basic Rummy.

# For each phase, the verbs that it may allow, and what to tell a player who tries another.
_VERBS = {
    state.OFFER: (("draw", "pass"), "the player must take the first upcard or pass"),
    state.DRAW_AFTER_PASSES: (
        ("draw",),
        "both players passed the first upcard, so this draw must be from the stock",
    ),
    state.DRAW: (("draw",), "a turn starts with a draw"),
    state.DISCARD: (("discard", "knock"), "after drawing, the player must discard or knock"),
    state.KNOCK_DISCARD: (("discard",), "after knocking, the player must discard"),
    state.MELD: (("meld", "pass"), "the knocker now puts down melds, and then passes"),
    state.LAYOFF: (("meld", "layoff", "pass"), "the defender now lays off and melds, and then passes"),
}


class GinRummy(OneDeckSpec):
    rules_type = GinRules
    version = "gin_rummy_v0"
    gymnasium_id = "GinRummy-v0"
    fields = state.FIELDS
    phases = state.PHASES
    actions = GIN_ACTIONS
    bots = bots.NAMES
    words = words
    ranking = ranked.RANKING
    mark_sure_wins = staticmethod(sure_wins.mark)
    card_cost = FEWEST_POINTS

    def observation_parts(self, players: int) -> list[tuple[str, int]]:
        return observation.PARTS

    def set_options(self, tables: Tables, rules: GinRules) -> None:
        super().set_options(tables, rules)
        for option in ("knock_limit", "oklahoma", "spades_double", *state.BONUSES):
            tables[option] = getattr(rules, option)
        tables["games"] = _games(rules)

    def open_position(self, table: Table) -> None:
        """The bottom discard counts as the first upcard. If it is the only one, it is still on offer."""
        play.open_hand(table, card_set(layout.pile_of(table)[:1]))
        table.starter = table.player
        if table.pile_size > 1:
            table.phase = state.DRAW

    def check(self, table: Table, rules: GinRules) -> None:
        super().check(table, rules)
        phase, in_play = table.phase, not table.over
        require(
            phase >= state.MELD or not table.meld_count,
            "there are melds on the table, but nobody has knocked",
        )
        ending = state.DISCARD if table.blocked else state.LAYOFF
        require(in_play or phase == ending, "the hand is over in the middle of a turn")
        drawn = in_play and phase in (state.DISCARD, state.KNOCK_DISCARD)
        for seat in range(rules.players):
            size = count(table.hands[seat] | table.played[seat])
            due = rules.cards_dealt + (drawn and seat == table.player)
            require(size == due, f"player {seat} has {size} cards, not {due}")
        knocker = 1 - table.player if phase == state.LAYOFF else table.player
        require(
            table.knocker == (knocker if phase > state.DISCARD else NOBODY),
            "knocker does not agree with phase and player",
        )
        require(
            rules.oklahoma or table.limit == rules.knock_limit, "limit differs from the rules' knock_limit"
        )
        require(rules.spades_double or not table.doubled, "the hand is doubled without spades_double")
        require(table.games_closed + in_play <= table.games, "games_closed is too high for this match")
        require(
            not table.recycles and not table.recycled,
            "the position has a recycled discard pile, but Gin never recycles it",
        )
        require(drawn or table.pile_size, "the discard pile is empty")
        require(drawn or not table.locked, "locked names a card, but the player has not drawn yet")
        least = state.LAST_STOCK + (phase < state.DISCARD)
        require(table.stock_size >= least, f"the stock needs {least} cards or more")
        if phase == state.LAYOFF:
            require(
                value(table.hands[knocker]) <= table.limit, "the knocker's deadwood is above the knock limit"
            )
            require(table.shown[knocker] == table.hands[knocker], "shown must list the knocker's deadwood")

    def why_illegal(self, table: Table, action: int) -> str:
        verb, named, place = GIN_ACTIONS[action]
        cards, (verbs, what_comes) = card_set(named), _VERBS[table.phase]
        if verb not in verbs or verb == "draw":
            return what_comes
        if missing := cards_in(cards & ~table.hands[table.player]):
            return f"the hand does not hold {' '.join(missing)}"
        if cards & table.locked:
            return f"{named[0]} was taken from the discard pile in this turn"
        if verb == "meld" and named[-1].rank < named[0].rank:
            return "the ace is low, so it cannot follow the king"
        if verb == "layoff":
            gin = table.hands[table.knocker] == 0
            return (
                "there are no lay-offs against gin" if gin else f"{named[0]} fits no {place} of the knocker"
            )
        if verb == "pass":
            left = value(table.hands[table.player])
            return f"{left} points are not yet melded, and the knock limit is {table.limit}"
        return f"after this move, the deadwood cannot get down to the knock limit of {table.limit}"

    def details(self, table: Table) -> dict[str, str]:
        facts = {"Knock limit": str(table.limit or "gin only")}
        if table.doubled:
            facts["Spade upcard"] = "the hand counts double"
        if table.knocker != NOBODY:
            facts["Knocked"] = f"player {table.knocker}"
        if table.hand_over and not table.blocked:
            facts["Result"] = _result(table)
        if table.games > 1 or table.games_closed:
            for game in range(table.games):
                points = " to ".join(map(str, table.game_points[:, game]))
                closed = ", closed with bonuses" if game < table.games_closed else ""
                facts[f"Game {game + 1}" if table.games > 1 else "Game"] = points + closed
        return facts

    def forfeit_points(self, rules: GinRules) -> float:
        hand = 2 * (_MOST_DEADWOOD + max(rules.gin_bonus, rules.undercut_bonus))
        if rules.target_score is None:
            game = hand * (rules.deals or 1)
        else:
            # Under a bonus of 0 a hand can be won for no points, and still earns its box. Then only `deals`
            # limits the boxes; without it, count as many hands as `deals` can be set to.
            wins_score = min(rules.gin_bonus, rules.undercut_bonus) > 0
            most = rules.target_score if wins_score else max(rules.target_score, MAX_COUNT)
            hands = min(rules.deals or most, most)
            points = min(hand * hands, rules.target_score + hand)
            game = points + hands * rules.box_bonus + 2 * rules.game_bonus
        return max(_games(rules) * game, _LEAST_FORFEIT)


def _games(rules: GinRules) -> int:
    return state.HOLLYWOOD_GAMES if rules.hollywood else 1


def _result(table: Table) -> str:
    winner, score = scoring.result(table)
    own, other = value(table.hands[winner]), value(table.hands[1 - winner])
    how = "an undercut" if winner != table.knocker else "a knock" if own else "gin"
    return f"player {winner} scored {score} for {how}, with deadwood {own} to {other}"
