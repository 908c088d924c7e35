"""What a player may know. `parts` names the entries in the order in which `observe` writes them."""

from rummy_env._engine import interface
from rummy_env._engine.match import top_score
from rummy_env._engine.outputs import MAX_COUNT, MAX_TARGET, SCORE_PER_DEAL, put
from rummy_env._engine.table import Row, Table, seat_after
from rummy_env._games.manipulation.state import (
    BONUSES,
    CANNOT_FINISH,
    FACES,
    JOKER,
    KNOCK_LIMIT,
    MAX_BONUS,
    MOST_DECKS,
    MOST_DRAWS,
    PHASES,
    POINTS,
    TABLE,
    UNNAMED,
    unnamed_jokers,
    unseen,
)
from rummy_env._jit.compiling import compiled

# What entries are divided by. Larger values show as 1.
MAX_CARDS = 40
MAX_POINTS = 250
MAX_BOXES = 20
PHASE_COUNT = len(PHASES)

_CARDS = ["hand", "table", "unseen", "playable", "finishing", "played"]
_SEATS = ["hand_sizes", "scores", "hands_won", "last_draws", "last_plays", "to_move"]
_NUMBERS = ["has_played", "divides", "unnamed_jokers", "stock_size", "stock_is_empty", "passes"]
_NUMBERS += ["points", "playable_cards", "playable_points", "can_finish", "can_go_out", "least_left"]
_NUMBERS += ["deals_progress", "score_progress", "ace_high", *BONUSES, "target_score", "deals"]
SHORT_PARTS = [("phase", PHASE_COUNT), ("draws", MOST_DRAWS), *((name, 1) for name in _NUMBERS)]


def parts(players: int) -> list[tuple[str, int]]:
    return [
        *((name, FACES) for name in _CARDS),
        ("joker_names", JOKER),
        *((name, players) for name in _SEATS),
        *SHORT_PARTS,
    ]


@interface.implements(interface.observe, TABLE)
def observe(table: Table, player: int, out: Row) -> None:
    is_mover = player == table.player and not table.hand_over  # The solver's findings are the mover's secret.
    at = _put_cards(table, player, is_mover, out)
    put_short_parts(table, player, is_mover, out, _put_seats(table, player, out, at))


@compiled
def put_short_parts(table: Table, player: int, is_mover: bool, out: Row, at: int) -> None:
    at = _put_turn(table, out, at)
    at = _put_prospects(table, player, is_mover, out, at)
    _put_match(table, out, at)


@compiled
def _put_cards(table: Table, player: int, is_mover: bool, out: Row) -> int:
    one = 1 / table.decks
    for face in range(FACES):
        put(out, face, table.hands[player, face] * one)
        put(out, FACES + face, table.on_table[face] * one)
        put(out, 2 * FACES + face, unseen(table, player, face) * one)
        put(out, 3 * FACES + face, table.playable >> face & is_mover)
        put(out, 4 * FACES + face, table.finishing >> face & is_mover)
    played, names = 5 * FACES, 6 * FACES
    for at in range(played, names + JOKER):
        put(out, at, 0.0)
    for place in range(table.laid_size - table.plays, table.laid_size):
        out[played + table.laid[place]] += one
    for joker in range(table.on_table[JOKER]):
        if table.names[joker] != UNNAMED:
            out[names + table.names[joker]] += one
    return names + JOKER


@compiled
def _share(value: int, most: int) -> float:
    return min(value, most) / most


@compiled
def score_share(table: Table, seat: int) -> float:
    scale = table.target_score if table.target_score else SCORE_PER_DEAL * max(table.deals, 1)
    return _share(table.scores[seat], scale)


@compiled
def _put_seats(table: Table, player: int, out: Row, at: int) -> int:
    part = table.players
    for steps in range(table.players):
        seat = seat_after(table, player, steps)
        put(out, at + 5 * part, seat == table.player and not table.hand_over)
        put(out, at + 4 * part, _share(table.last_plays[seat], MAX_CARDS))
        put(out, at + 3 * part, _share(table.last_draws[seat], MOST_DRAWS))
        put(out, at + 2 * part, _share(table.hands_won[seat], MAX_BOXES))
        put(out, at + part, score_share(table, seat))
        at = put(out, at, _share(table.hand_sizes[seat], MAX_CARDS))
    return at + 5 * part


@compiled
def _put_turn(table: Table, out: Row, at: int) -> int:
    for phase in range(PHASE_COUNT):
        at = put(out, at, table.phase == phase)
    for draws in range(MOST_DRAWS):
        at = put(out, at, table.draws == draws)
    at = put(out, at, table.plays > 0)
    at = put(out, at, table.divides or table.hand_over)
    at = put(out, at, unnamed_jokers(table) / table.decks)
    at = put(out, at, table.stock_size / (FACES * table.decks))
    at = put(out, at, table.stock_size == 0)
    return put(out, at, table.passes / table.players)


@compiled
def _put_prospects(table: Table, player: int, is_mover: bool, out: Row, at: int) -> int:
    """The hand's count, and how much of the hand could be played now."""
    cards = points = 0
    for face in range(FACES):
        playable = table.hands[player, face] * (table.playable >> face & is_mover)
        cards += playable
        points += playable * POINTS[face]
    least_left = table.least_left if is_mover else CANNOT_FINISH
    at = put(out, at, _share(table.hand_counts[player], MAX_POINTS))
    at = put(out, at, cards / max(table.hand_sizes[player], 1))
    at = put(out, at, points / max(table.hand_counts[player], 1))
    at = put(out, at, least_left <= KNOCK_LIMIT)
    at = put(out, at, least_left == 0)
    return put(out, at, least_left / CANNOT_FINISH)


@compiled
def _put_match(table: Table, out: Row, at: int) -> None:
    at = put(out, at, table.hands_played / table.deals if table.deals else 0.0)
    at = put(out, at, _share(top_score(table), table.target_score) if table.target_score else 0.0)
    at = put(out, at, table.ace_high)
    at = put(out, at, table.going_out_bonus / MAX_BONUS)
    at = put(out, at, table.undercut_bonus / MAX_BONUS)
    at = put(out, at, table.box_bonus / MAX_BONUS)
    at = put(out, at, table.game_bonus / MAX_BONUS)
    at = put(out, at, table.target_score / MAX_TARGET)
    put(out, at, table.deals / MAX_COUNT)


@interface.implements(interface.write_state, TABLE)
def write_state(table: Table, out: Row) -> None:
    """Seat 0's observation, every hand, and how near the top of the stock each face's two cards lie."""
    interface.observe(table, 0, out)
    at = len(out) - FACES * (table.players + MOST_DECKS)
    for seat in range(table.players):
        for face in range(FACES):
            at = put(out, at, table.hands[seat, face] / table.decks)
    for entry in range(at, len(out)):
        put(out, entry, 0.0)
    for depth in range(table.stock_size):
        first = at + table.stock_order[table.stock_size - 1 - depth]
        put(out, first + FACES * (out[first] > 0), 1 - depth / (FACES * table.decks))
