"""The course of an episode, the same in every game."""

from rummy_env._engine import interface
from rummy_env._engine.streams import BOTS, fork
from rummy_env._engine.table import NO_MOVE, SEATS, Table, forbid_all, stream
from rummy_env._jit.compiling import compiled
from rummy_env._support.arrays import Numbers


@compiled
def refresh_moves(table: Table) -> None:
    forbid_all(table)
    table.memo = 0
    if not table.hand_over:
        interface.list_moves(table)


@compiled
def start_episode(table: Table, episode: int) -> None:
    table.episode = episode
    table.moves = table.starter = table.hands_played = table.hands_blocked = table.blocked_in_a_row = 0
    table.over = False
    for seat in range(SEATS):
        table.scores[seat] = table.net[seat] = table.hands_won[seat] = 0
    interface.start_hand(table)
    refresh_moves(table)


@compiled
def move(table: Table, action: int) -> tuple[int, bool]:
    """Make a legal move, and stop at the end of the hand. Gives what `interface.play` does."""
    drawn = move_within_step(table, action)
    refresh_moves(table)
    return drawn


@compiled
def move_within_step(table: Table, action: int) -> tuple[int, bool]:
    """The same, when the next move is chosen already, so that nobody needs the list of legal ones."""
    drawn = interface.play(table, action)
    table.moves += 1
    return drawn


@compiled
def has_move_at(moves: Numbers, place: int) -> bool:
    """For the row of one step's moves, which may be filled up with NO_MOVE."""
    return place < len(moves) and moves[place] != NO_MOVE


@compiled
def deal_if_due(table: Table) -> None:
    if table.hand_over and not table.over:
        interface.start_hand(table)
        refresh_moves(table)


@compiled
def house_move(table: Table, bot: int) -> int:
    """A house bot's move, with chance from the table's own stream for bots."""
    return interface.bot_move(table, bot, fork(stream(table, BOTS), table.moves))
