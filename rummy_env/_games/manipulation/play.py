"""What each move does, and how a hand is dealt."""

from rummy_env._engine import interface
from rummy_env._engine.match import NOBODY
from rummy_env._engine.streams import DEAL, fork, shuffle
from rummy_env._engine.table import SEATS, Table, seat_after, stream
from rummy_env._games.manipulation.scoring import score_hand
from rummy_env._games.manipulation.state import (
    DRAW,
    DRAW_STOCK,
    END,
    FACES,
    FIRST_NAME,
    HAND_SIZE,
    JOKER,
    KNOCK,
    MOST_DECKS,
    MOST_DRAWS,
    NAME,
    PLAY,
    TABLE,
    UNNAMED,
    change_hand,
    lay,
    unnamed_jokers,
)
from rummy_env._jit.compiling import compiled


@interface.implements(interface.start_hand, TABLE)
def start_hand(table: Table) -> None:
    if table.hands_played:
        table.starter = seat_after(table, table.starter, 1)
    clear(table)
    table.stock_size = FACES * table.decks
    for place in range(table.stock_size):
        table.stock_order[place] = place % FACES
    shuffle(table.stock_order, table.stock_size, fork(stream(table, DEAL), table.hands_played))
    for steps in range(table.players):
        for _ in range(HAND_SIZE):
            take_from_stock(table, seat_after(table, table.starter, steps))
    start_turn(table, table.starter)


@compiled
def clear(table: Table) -> None:
    for seat in range(SEATS):
        table.hand_sizes[seat] = table.hand_counts[seat] = table.hand_net[seat] = 0
        table.last_draws[seat] = table.last_plays[seat] = 0
        for face in range(FACES):
            table.hands[seat, face] = table.on_table[face] = 0
    for joker in range(MOST_DECKS):
        table.names[joker] = UNNAMED
    table.laid_size = table.typed_size = table.passes = table.turn = 0
    table.hand_over = table.blocked = False
    table.winner = table.knocker = NOBODY


@compiled
def take_from_stock(table: Table, seat: int) -> int:
    table.stock_size -= 1
    face = int(table.stock_order[table.stock_size])
    change_hand(table, seat, face, 1)
    return face


@compiled
def start_turn(table: Table, player: int) -> None:
    table.player, table.draws, table.plays = player, 0, 0
    table.narrows = table.is_planned = False
    table.phase = DRAW if table.stock_size else PLAY


@interface.implements(interface.play, TABLE)
def play(table: Table, action: int) -> tuple[int, bool]:
    if action == DRAW_STOCK:
        return _draw(table), False
    if action == KNOCK:
        table.knocker = table.player
        score_hand(table, False)
    elif action == END:
        _end_once_named(table)
    elif action >= FIRST_NAME:
        table.names[int(table.names[0] != UNNAMED)] = action - FIRST_NAME
        _end_once_named(table)
    else:
        _play_card(table, action)
    return interface.NOTHING_DRAWN, False


@compiled
def _draw(table: Table) -> int:
    face = take_from_stock(table, table.player)
    table.phase = PLAY
    table.draws += 1
    if table.draws == MOST_DRAWS:
        _end_turn(table)
    return face


@compiled
def _play_card(table: Table, face: int) -> None:
    change_hand(table, table.player, face, -1)
    lay(table, table.player, face)
    table.plays += 1
    table.narrows = True
    for joker in range(table.on_table[JOKER]):
        if table.names[joker] != UNNAMED and table.on_table[table.names[joker]]:
            table.names[joker] = UNNAMED  # The real card releases it.
    if table.hand_sizes[table.player] == 0:
        score_hand(table, False)


@compiled
def _end_once_named(table: Table) -> None:
    if unnamed_jokers(table):
        table.phase = NAME
    else:
        _end_turn(table)


@compiled
def _end_turn(table: Table) -> None:
    table.last_draws[table.player], table.last_plays[table.player] = table.draws, table.plays
    table.passes = 0 if table.draws or table.plays else table.passes + 1
    table.turn += 1
    if table.passes == table.players:
        score_hand(table, True)
    else:
        start_turn(table, seat_after(table, table.player, 1))
