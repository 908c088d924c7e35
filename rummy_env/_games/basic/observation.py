"""What a player may know. `parts` names the entries in the order in which `observe` writes them."""

from rummy_env._engine import interface
from rummy_env._engine.match import MAX_BLOCKED_IN_A_ROW, top_score
from rummy_env._engine.outputs import MAX_COUNT, MAX_TARGET, SCORE_PER_DEAL, put
from rummy_env._engine.table import Row, Table, seat_after
from rummy_env._games.basic.state import DRAW, PLAY, TABLE
from rummy_env._games.one_deck.cardsets import run_layoffs, set_layoffs
from rummy_env._games.one_deck.observation import MAX_HAND, put_cards, write_state
from rummy_env._games.one_deck.state import unseen, upcard
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count


def parts(players: int) -> list[tuple[str, int]]:
    cards = ["hand", "hand_shown", "upcard", "pile", "locked", "table_sets", "table_runs", "fits_table"]
    cards += ["unseen", "recycled_unseen"]
    opponents = ["opponents_known", "opponents_discarded", "opponents_passed"]
    seats = ["hand_sizes", "scores", "has_played", "has_melded", "to_move"]
    numbers = ["can_go_rummy", "melded_this_turn", "stock_size", "turn"]
    numbers += ["deals_progress", "score_progress", "blocked_in_a_row"]
    numbers += ["ace_high", "must_discard", "one_meld_per_turn", "meld_before_layoff", "recycle_turn"]
    numbers += ["target_score", "deals", "max_turns"]
    return [
        *((name, 52) for name in cards),
        *((name, 52 * (players - 1)) for name in opponents),
        *((name, players) for name in seats),
        ("phase", 2),
        *((name, 1) for name in numbers),
    ]


interface.implements(interface.write_state, TABLE)(write_state)


@interface.implements(interface.observe, TABLE)
def observe(table: Table, player: int, out: Row) -> None:
    at = _put_cards_in_view(table, player, out)
    at = _put_opponents(table, player, out, at)
    at = _put_seats(table, player, out, at)
    at = _put_progress(table, out, at)
    _put_rules(table, out, at)


@compiled
def _put_cards_in_view(table: Table, player: int, out: Row) -> int:
    fits = set_layoffs(table.sets) | run_layoffs(table.runs, table.ace_high)
    hidden = unseen(table, player)
    at = put_cards(out, 0, table.hands[player])
    at = put_cards(out, at, table.shown[player])
    at = put_cards(out, at, upcard(table))
    at = put_cards(out, at, table.pile)
    at = put_cards(out, at, table.locked)
    at = put_cards(out, at, table.sets)
    at = put_cards(out, at, table.runs)
    at = put_cards(out, at, fits & table.deck & ~(table.sets | table.runs))
    at = put_cards(out, at, hidden)
    return put_cards(out, at, hidden & table.recycled)


@compiled
def _put_opponents(table: Table, player: int, out: Row, at: int) -> int:
    for by_seat in (table.shown, table.discarded, table.passed):
        for steps in range(1, table.players):
            at = put_cards(out, at, by_seat[seat_after(table, player, steps)])
    return at


@compiled
def _put_seats(table: Table, player: int, out: Row, at: int) -> int:
    part = table.players
    scale = table.target_score if table.target_score else SCORE_PER_DEAL * max(table.deals, 1)
    for steps in range(table.players):
        seat = seat_after(table, player, steps)
        put(out, at + 4 * part, seat == table.player and not table.hand_over)
        put(out, at + 3 * part, table.has_melded[seat])
        put(out, at + 2 * part, table.played[seat] != 0)
        put(out, at + part, min(table.scores[seat], scale) / scale)
        at = put(out, at, count(table.hands[seat]) * (1 / MAX_HAND))
    return at + 4 * part


@compiled
def _put_progress(table: Table, out: Row, at: int) -> int:
    at = put(out, at, table.phase == DRAW)
    at = put(out, at, table.phase == PLAY)
    at = put(out, at, table.can_go_rummy)
    at = put(out, at, table.melded_this_turn)
    at = put(out, at, table.stock_size * (1 / 52))
    at = put(out, at, table.turn / table.max_turns)
    at = put(out, at, table.hands_played / table.deals if table.deals else 0.0)
    at = put(out, at, min(top_score(table) / table.target_score, 1.0) if table.target_score else 0.0)
    return put(out, at, min(table.blocked_in_a_row, MAX_BLOCKED_IN_A_ROW) * (1 / MAX_BLOCKED_IN_A_ROW))


@compiled
def _put_rules(table: Table, out: Row, at: int) -> None:
    at = put(out, at, table.ace_high)
    at = put(out, at, table.must_discard)
    at = put(out, at, table.one_meld_per_turn)
    at = put(out, at, table.meld_before_layoff)
    at = put(out, at, table.turn_over_pile)
    at = put(out, at, table.target_score * (1 / MAX_TARGET))
    at = put(out, at, table.deals * (1 / MAX_COUNT))
    put(out, at, table.max_turns * (1 / MAX_COUNT))
