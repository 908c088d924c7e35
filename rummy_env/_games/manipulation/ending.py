"""How `expert-v1` plays once the stock is empty. It chooses a whole turn, and then plays it card by card."""

from rummy_env._engine.flow import refresh_moves
from rummy_env._engine.table import Table
from rummy_env._games.manipulation.outlook import RIVALS, Rivals, imagine, outlook_at
from rummy_env._games.manipulation.questions import faces_in
from rummy_env._games.manipulation.solver import SEARCHES, Search
from rummy_env._games.manipulation.state import END, FACES, MOST_DECKS, TABLE, change_hand
from rummy_env._games.manipulation.turns import (
    FIRST_BAND,
    PLAY_ALL,
    PLAY_LITTLE,
    STOP,
    TRIALS,
    Trial,
    is_open,
    next_card,
    prepare,
    try_turn,
)
from rummy_env._jit.compiling import compiled
from rummy_env._jit.intrinsics import copy_record, stack_array
from rummy_env._jit.shared_code import compiled_once

_MOST_RISK = 0.5  # Beyond this, a rival is about to finish, and nothing is worth holding.


@compiled
def ending_move(table: Table) -> int:
    """The next move of the turn that it would have chosen at the turn's start.

    The table keeps that turn's cards only to save time. After a card that is none of them, as a person who
    asks for a hint may play, it chooses afresh.
    """
    scratch = stack_array(TRIALS, 1)[0].after
    if not table.is_planned:
        _take_back_plays(table, scratch)
        _plan(scratch)
        _copy_plan(table, scratch)
    move = _planned_move(table, table.plays)
    if move >= 0:
        return move
    copy_record(scratch, table)
    _plan(scratch)
    return _planned_move(scratch, 0)


@compiled
def _copy_plan(table: Table, source: Table) -> None:
    table.is_planned = True
    for face in range(FACES):
        table.plan[face] = source.plan[face]


@compiled
def _take_back_plays(table: Table, start: Table) -> None:
    copy_record(start, table)
    if not table.plays:
        return
    start.laid_size, start.plays = table.laid_size - table.plays, 0
    for place in range(start.laid_size, table.laid_size):
        start.on_table[table.laid[place]] -= 1
        change_hand(start, table.player, table.laid[place], 1)
    for joker in range(MOST_DECKS):
        start.names[joker] = table.names_before[start.laid_size, joker]
    refresh_moves(start)


@compiled
def _planned_move(table: Table, plays: int) -> int:
    """What follows the last so many plays, or -1 if they were not all planned."""
    cards = stack_array(table.plan, FACES)
    for face in range(FACES):
        cards[face] = table.plan[face]
    for place in range(table.laid_size - plays, table.laid_size):
        cards[table.laid[place]] -= 1
        if cards[table.laid[place]] < 0:
            return -1
    return next_card(faces_in(cards)) if faces_in(cards) else END


@compiled_once(TABLE)
def _plan(table: Table) -> None:
    search, trial, rivals = stack_array(SEARCHES, 1)[0], stack_array(TRIALS, 1)[0], stack_array(RIVALS, 1)[0]
    prepare(trial, table)
    imagine(rivals, table, table.player)
    if is_open(table):
        kind = _worthiest_turn(search, trial, rivals, table)
    else:
        kind = _turn_that_leads(search, trial, rivals, table)
    try_turn(search, trial, table, kind)
    for face in range(FACES):
        table.plan[face] = trial.after.on_table[face] - table.on_table[face]


@compiled
def _worthiest_turn(search: Search, trial: Trial, rivals: Rivals, table: Table) -> int:
    """With open cards, it weighs each turn by what the rival can do next."""
    best, most = STOP, -1e9
    for kind in range(STOP, PLAY_LITTLE):
        if try_turn(search, trial, table, kind):
            worth = outlook_at(search, rivals, trial.after, table.plays + trial.faces > 0).worth
            if worth > most:
                best, most = kind, worth
    return best


@compiled
def _turn_that_leads(search: Search, trial: Trial, rivals: Rivals, table: Table) -> int:
    """With hidden hands, it plays no more than it takes to have the lowest count."""
    if outlook_at(search, rivals, table, False).risk > _MOST_RISK:
        return PLAY_ALL
    if table.divides and table.hand_counts[table.player] < rivals.lowest_count:
        return STOP
    for kind in range(FIRST_BAND, PLAY_LITTLE):
        if (
            try_turn(search, trial, table, kind)
            and trial.after.hand_counts[table.player] < rivals.lowest_count
        ):
            return kind
    return PLAY_ALL
