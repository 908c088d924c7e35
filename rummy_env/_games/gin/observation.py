"""What a player may know. `PARTS` names the entries in the order in which `observe` writes them."""

from rummy_env._engine import interface
from rummy_env._engine.match import MAX_BLOCKED_IN_A_ROW
from rummy_env._engine.outputs import MAX_COUNT, MAX_TARGET, SCORE_PER_DEAL, put
from rummy_env._engine.table import Row, Table
from rummy_env._games.gin.deadwood import least_deadwood
from rummy_env._games.gin.legal import open_melds
from rummy_env._games.gin.state import BONUSES, HOLLYWOOD_GAMES, MAX_BONUS, MAX_LIMIT, PHASES, TABLE
from rummy_env._games.one_deck.cardsets import run_layoffs, set_layoffs
from rummy_env._games.one_deck.observation import MAX_HAND, put_cards, write_state
from rummy_env._games.one_deck.state import unseen, upcard
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import count

MAX_DEADWOOD = 110  # Eleven cards of ten points.
MAX_BOXES = 20
PHASE_COUNT = len(PHASES)

_CARDS = ["hand", "hand_shown", "upcard", "pile", "locked", "table_sets", "table_runs", "fits_table"]
_CARDS += ["unseen", "opponents_known", "opponents_discarded", "opponents_passed"]
_SEATS = ["hand_sizes", "scores", "hands_won", "has_knocked", "to_move"]
_NUMBERS = ["knock_limit", "doubled", "deadwood", "stock_size", "turn"]
_NUMBERS += ["deals_progress", "score_progress", "games_closed", "blocked_in_a_row"]
_NUMBERS += ["oklahoma", "spades_double", "hollywood", *BONUSES, "target_score", "deals", "max_turns"]
PARTS = [
    *((name, 52) for name in _CARDS),
    *((name, 2) for name in _SEATS),
    *((name, 2 * HOLLYWOOD_GAMES) for name in ("game_points", "game_boxes")),
    ("phase", PHASE_COUNT),
    *((name, 1) for name in _NUMBERS),
]


interface.implements(interface.write_state, TABLE)(write_state)


@interface.implements(interface.observe, TABLE)
def observe(table: Table, player: int, out: Row) -> None:
    at = _put_cards_in_view(table, player, out)
    at = _put_seats(table, player, out, at)
    at = _put_sheet(table, player, out, at)
    at = _put_hand_progress(table, player, out, at)
    at = _put_match_progress(table, out, at)
    _put_rules(table, out, at)


@compiled
def _put_cards_in_view(table: Table, player: int, out: Row) -> int:
    sets, runs = open_melds(table)
    fits = set_layoffs(sets) | run_layoffs(runs, False)
    at = put_cards(out, 0, table.hands[player])
    at = put_cards(out, at, table.shown[player])
    at = put_cards(out, at, upcard(table))
    at = put_cards(out, at, table.pile)
    at = put_cards(out, at, table.locked)
    at = put_cards(out, at, table.sets)
    at = put_cards(out, at, table.runs)
    at = put_cards(out, at, fits & table.deck & ~(table.sets | table.runs))
    at = put_cards(out, at, unseen(table, player))
    at = put_cards(out, at, table.shown[1 - player])
    at = put_cards(out, at, table.discarded[1 - player])
    return put_cards(out, at, table.passed[1 - player])


@compiled
def _game_scale(table: Table) -> int:
    return table.target_score if table.target_score else SCORE_PER_DEAL * max(table.deals, 1)


@compiled
def _put_seats(table: Table, player: int, out: Row, at: int) -> int:
    scale = _game_scale(table) * table.games
    for steps in range(2):
        seat = player ^ steps
        put(out, at + 8, seat == table.player and not table.hand_over)
        put(out, at + 6, seat == table.knocker)
        put(out, at + 4, min(table.hands_won[seat], HOLLYWOOD_GAMES) * (1 / HOLLYWOOD_GAMES))
        put(out, at + 2, min(table.scores[seat], scale) / scale)
        at = put(out, at, count(table.hands[seat]) * (1 / MAX_HAND))
    return at + 8


@compiled
def _put_sheet(table: Table, player: int, out: Row, at: int) -> int:
    scale, part = _game_scale(table), 2 * HOLLYWOOD_GAMES
    for steps in range(2):
        seat = player ^ steps
        for game in range(HOLLYWOOD_GAMES):
            put(out, at + part, min(table.game_boxes[seat, game], MAX_BOXES) * (1 / MAX_BOXES))
            at = put(out, at, min(table.game_points[seat, game], scale) * (1 / scale))
    return at + part


@compiled
def _put_hand_progress(table: Table, player: int, out: Row, at: int) -> int:
    for phase in range(PHASE_COUNT):
        at = put(out, at, table.phase == phase)
    at = put(out, at, table.limit * (1 / MAX_LIMIT))
    at = put(out, at, table.doubled)
    at = put(out, at, least_deadwood(table.hands[player]) * (1 / MAX_DEADWOOD))
    at = put(out, at, table.stock_size * (1 / 52))
    return put(out, at, table.turn / table.max_turns)


@compiled
def _put_match_progress(table: Table, out: Row, at: int) -> int:
    top = max(table.game_points[0, table.games - 1], table.game_points[1, table.games - 1])
    at = put(out, at, table.hands_played / table.deals if table.deals else 0.0)
    at = put(out, at, min(top / table.target_score, 1.0) if table.target_score else 0.0)
    at = put(out, at, table.games_closed * (1 / HOLLYWOOD_GAMES))
    return put(out, at, min(table.blocked_in_a_row, MAX_BLOCKED_IN_A_ROW) * (1 / MAX_BLOCKED_IN_A_ROW))


@compiled
def _put_rules(table: Table, out: Row, at: int) -> None:
    at = put(out, at, table.oklahoma)
    at = put(out, at, table.spades_double)
    at = put(out, at, table.games > 1)
    at = put(out, at, table.gin_bonus * (1 / MAX_BONUS))
    at = put(out, at, table.undercut_bonus * (1 / MAX_BONUS))
    at = put(out, at, table.box_bonus * (1 / MAX_BONUS))
    at = put(out, at, table.game_bonus * (1 / MAX_BONUS))
    at = put(out, at, table.target_score * (1 / MAX_TARGET))
    at = put(out, at, table.deals * (1 / MAX_COUNT))
    put(out, at, table.max_turns * (1 / MAX_COUNT))
