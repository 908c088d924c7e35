"""What a hand is worth, and the bonuses that end a match."""

from rummy_env._engine.match import close_hand, out_of_deals, pay
from rummy_env._engine.table import Table, seat_after
from rummy_env._jit.compiling import compiled


@compiled
def lowest_hand(table: Table) -> int:
    """Of equal hands, the first after the last mover's. So a knocker loses every tie."""
    winner = seat_after(table, table.player, 1)
    for steps in range(2, table.players + 1):
        seat = seat_after(table, table.player, steps)
        if table.hand_counts[seat] < table.hand_counts[winner]:
            winner = seat
    return winner


@compiled
def hand_payment(table: Table, loser: int) -> tuple[int, int]:
    """What another seat pays the winner: the difference of their counts, and a bonus."""
    difference = table.hand_counts[loser] - table.hand_counts[table.winner]
    if table.hand_sizes[table.winner] == 0:
        return difference, table.going_out_bonus
    return difference, table.undercut_bonus * (loser == table.knocker)


@compiled
def score_hand(table: Table, is_blocked: bool) -> None:
    """Even a blocked hand has a winner."""
    table.winner = winner = lowest_hand(table)
    close_hand(table, winner)
    table.blocked = is_blocked
    table.hands_blocked += is_blocked
    for steps in range(1, table.players):
        loser = seat_after(table, winner, steps)
        difference, bonus = hand_payment(table, loser)
        pay(table, loser, winner, difference + bonus)
    reached_target = 0 < table.target_score <= table.scores[winner]
    if reached_target:
        _close_match(table, winner)
    table.over = reached_target or out_of_deals(table)


@compiled
def _close_match(table: Table, winner: int) -> None:
    """Every other seat pays the game bonus, twice if it never scored. Each pays for the others' boxes."""
    for steps in range(1, table.players):
        loser = seat_after(table, winner, steps)
        pay(table, loser, winner, table.game_bonus * (1 if table.scores[loser] else 2))
    for seat in range(table.players):
        for steps in range(1, table.players):
            pay(table, seat_after(table, seat, steps), seat, table.box_bonus * table.hands_won[seat])
