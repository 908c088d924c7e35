"""The `ranked` encoding: an action is a draw or one of a few whole turns, each shown with what it opens."""

from rummy_env._engine.outputs import put, slices
from rummy_env._engine.table import ILLEGAL_MOVE, Row, Table, Tables, is_legal, seat_after
from rummy_env._games.encoding import RankedActions
from rummy_env._games.manipulation import observation, turns
from rummy_env._games.manipulation.locks import LOCKS
from rummy_env._games.manipulation.outlook import RIVALS, Outlook, Rivals, imagine, outlook_at
from rummy_env._games.manipulation.solver import SEARCHES, Search
from rummy_env._games.manipulation.state import DRAW_STOCK, END, FACES, JOKER, KNOCK_LIMIT, NAME, POINTS
from rummy_env._games.manipulation.turns import FINISH, KINDS, PLAY_ALL, PLAY_LITTLE, STOP, TRIALS, Trial
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import stack_array
from rummy_env._jit.row_claims import Progress, all_done, take_rows
from rummy_env._jit.threads import run_shared
from rummy_env._support.arrays import Flags, Floats, Numbers

DRAW = KINDS  # Each other action is the number of its kind of turn.

TURN = ("present", "cards", "points", "jokers", *Outlook._fields, "shortfall")
_TURN_INPUTS = len(TURN)
_PRESENT, _WORTH, _SHORTFALL = map(TURN.index, ("present", "worth", "shortfall"))
_TABLE_SIZES, _LAST_CARDS, _RIVAL_INPUTS = 4, 7, 3

_CONTEXT = [
    ("players", _TABLE_SIZES),
    ("last_cards", _LAST_CARDS),
    *(
        (name, 1)
        for name in ("table_size", "hand_size", "unplayable_points", "rivals_points", "is_last_pass")
    ),
    ("rivals", 3 * _RIVAL_INPUTS),
    ("scores", 2),
]
_CONTEXT_SIZE = sum(length for _, length in _CONTEXT + observation.SHORT_PARTS)


class RankedEncoding(RankedActions):
    most_moves = turns.MOST_MOVES

    def write_view(
        self,
        tables: Tables,
        rows: Numbers,
        players: Numbers,
        observations: Floats,
        masks: Flags,
        threads: int = 1,
    ) -> None:
        run_shared(self.spec.kernel(view), threads, tables, rows, players, observations, masks)

    def action_name(self, action: int) -> str:
        return (
            "finish",
            "end the turn",
            "play all that fits",
            *(f"play around the lock ranked {place + 1}" for place in range(LOCKS)),
            *(f"play the cards from {rank} up" for rank in turns.LOWEST_RANKS),
            "play a little",
            "draw stock",
        )[action]

    def _write_moves(self, threads: int, *arguments: Tables | Numbers) -> None:
        run_shared(self.spec.kernel(write_moves), threads, *arguments)

    def _observation_slices(self) -> dict[str, slice]:
        return slices([*_CONTEXT, *observation.SHORT_PARTS, ("turns", (KINDS - STOP) * _TURN_INPUTS)])

    def _action_slices(self) -> dict[str, slice]:
        parts = {"finish": 1, "end": 1, "play_all": 1, "lock": LOCKS, "band": len(turns.BANDS)}
        return slices([*parts.items(), ("play_little", 1), ("draw", 1)])


def view(
    progress: Progress, tables: Tables, rows: Numbers, players: Numbers, observations: Floats, masks: Flags
) -> bool:
    """The mask of a player who is not to move allows nothing."""
    search, trial, rivals = stack_array(SEARCHES, 1)[0], stack_array(TRIALS, 1)[0], stack_array(RIVALS, 1)[0]
    mine = take_rows(progress, len(rows), 0)
    while len(mine):
        for i in mine:
            table = tables[rows[i]]
            is_mover = players[i] == table.player and not table.over
            imagine(rivals, table, players[i])
            _put_context(table, rivals, is_mover, observations[i])
            legal = _put_turns(search, trial, rivals, table, is_mover, observations[i, _CONTEXT_SIZE:])
            if is_mover:
                table.memo = legal
            for action in range(masks.shape[1]):
                masks[i, action] = legal >> action & 1
        mine = take_rows(progress, len(rows), len(mine))
    return all_done(progress, len(rows))


def write_moves(progress: Progress, tables: Tables, rows: Numbers, actions: Numbers, moves: Numbers) -> bool:
    """For tables with a `memo`. `moves` comes filled with NO_MOVE, and stays so at a finished table."""
    search, trial = stack_array(SEARCHES, 1)[0], stack_array(TRIALS, 1)[0]
    mine = take_rows(progress, len(rows), 0)
    while len(mine):
        for i in mine:
            if not tables[rows[i]].over:
                _write_moves(search, trial, tables[rows[i]], actions[i], moves[i])
        mine = take_rows(progress, len(rows), len(mine))
    return all_done(progress, len(rows))


@compiled
def _write_moves(search: Search, trial: Trial, table: Table, action: int, out: Numbers) -> None:
    if not (0 <= action <= DRAW and table.memo >> action & 1):
        out[0] = ILLEGAL_MOVE
    elif action == DRAW:
        out[0] = DRAW_STOCK
    else:
        turns.prepare(trial, table)
        turns.try_turn(search, trial, table, action)
        for place in range(trial.size):
            out[place] = trial.moves[place]


@compiled
def _put_context(table: Table, rivals: Rivals, is_mover: bool, out: Row) -> None:
    player, at = rivals.player, 0
    for players in range(2, 2 + _TABLE_SIZES):
        at = put(out, at, table.players == players)
    for cards in range(1, 1 + _LAST_CARDS):
        at = put(out, at, table.stock_size == cards)
    unplayable = 0
    for face in range(FACES):
        unplayable += table.hands[player, face] * POINTS[face] * (1 - (table.playable >> face & is_mover))
    at = put(out, at, table.laid_size / (20 * table.decks))
    at = put(out, at, table.hand_sizes[player] / 20)
    at = put(out, at, unplayable / 50)
    at = put(out, at, rivals.all_counts / (100 * (table.players - 1)))
    at = put(out, at, table.passes == table.players - 1)

    following = fewest = leader = seat_after(table, player, 1)
    for steps in range(2, table.players):
        seat = seat_after(table, player, steps)
        fewest = seat if table.hand_sizes[seat] < table.hand_sizes[fewest] else fewest
        leader = seat if table.scores[seat] > table.scores[leader] else leader
    for seat in (following, seat_after(table, player, table.players - 1), fewest):
        at = put(out, at, table.hand_sizes[seat] / 20)
        at = put(out, at, table.last_draws[seat] / 3)
        at = put(out, at, table.last_plays[seat] / 10)
    at = put(out, at, observation.score_share(table, player))
    at = put(out, at, observation.score_share(table, leader))
    observation.put_short_parts(table, player, is_mover, out, at)


@compiled
def _put_turns(search: Search, trial: Trial, rivals: Rivals, table: Table, is_mover: bool, out: Row) -> int:
    """Describe each kind of turn from STOP on, and give a bit for each legal action.

    While the stock lasts, no turn is tried, since few are played. The first row then has the table as it is.
    """
    for entry in range(len(out)):
        out[entry] = 0
    tries_turns = is_mover and not table.stock_size and table.least_left > 0
    if not (tries_turns and table.divides):
        _put_turn(table, table, rivals, outlook_at(search, rivals, table, table.plays > 0), out)
    if not is_mover:
        return 0
    legal = (table.least_left <= KNOCK_LIMIT) << FINISH | is_legal(table, DRAW_STOCK) << DRAW
    if tries_turns:
        return legal | _try_every_turn(search, trial, rivals, table, out)
    if table.least_left == 0:
        return legal
    can_stop, can_play = is_legal(table, END) or table.phase == NAME, table.playable != 0
    return legal | can_stop << STOP | can_play << PLAY_ALL | can_play << PLAY_LITTLE


@compiled
def _try_every_turn(search: Search, trial: Trial, rivals: Rivals, table: Table, out: Row) -> int:
    """A turn that plays the same faces as an earlier one is left out."""
    turns.prepare(trial, table)
    played, legal, most = stack_array(trial.moves, KINDS), 0, -1e9
    for kind in range(STOP, KINDS):
        is_new = turns.try_turn(search, trial, table, kind)
        played[kind] = trial.faces if is_new else -1
        for earlier in range(STOP, kind):
            is_new &= played[earlier] != played[kind]
        if is_new:
            row, legal = out[(kind - STOP) * _TURN_INPUTS :], legal | 1 << kind
            outlook = outlook_at(search, rivals, trial.after, table.plays + trial.faces > 0)
            _put_turn(table, trial.after, rivals, outlook, row)
            most = max(most, row[_WORTH])
    for kind in range(STOP, KINDS):
        row = out[(kind - STOP) * _TURN_INPUTS :]
        row[_SHORTFALL] = min(5 * (most - row[_WORTH]), 2) * (legal >> kind & 1)
    return legal


@compiled
def _put_turn(before: Table, after: Table, rivals: Rivals, outlook: Outlook, out: Row) -> None:
    at = put(out, _PRESENT, 1)
    at = put(out, at, (after.laid_size - before.laid_size) / 10)
    at = put(out, at, after.hand_counts[rivals.player] / 100)
    at = put(out, at, after.hands[rivals.player, JOKER])
    at = put(out, at, outlook.lead / 50)
    at = put(out, at, outlook.rival_keeps / 20)
    at = put(out, at, outlook.risk)
    at = put(out, at, outlook.stuck / 20)
    at = put(out, at, outlook.reply / 50)
    put(out, at, outlook.worth / 50)
