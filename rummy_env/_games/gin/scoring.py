"""What a hand is worth, and the score sheet of a match."""

from rummy_env._engine.match import NOBODY, close_hand, out_of_deals, pay
from rummy_env._engine.table import Table
from rummy_env._games.gin.deadwood import value
from rummy_env._games.gin.state import HOLLYWOOD_GAMES
from rummy_env._jit.compiling import compiled


@compiled
def result(table: Table) -> tuple[int, int]:
    """The winner of a hand that both have put down, and its score."""
    knocker, defender = int(table.knocker), 1 - int(table.knocker)
    lead = value(table.hands[defender]) - value(table.hands[knocker])
    factor = 2 if table.doubled else 1
    if table.hands[knocker] == 0:
        return knocker, factor * (lead + table.gin_bonus)
    if lead > 0:
        return knocker, factor * lead
    return defender, factor * (table.undercut_bonus - lead)


@compiled
def clear_sheet(table: Table) -> None:
    table.games_closed = 0
    for seat in range(2):
        for game in range(HOLLYWOOD_GAMES):
            table.game_points[seat, game] = table.game_boxes[seat, game] = 0


@compiled
def block_hand(table: Table) -> None:
    close_hand(table, NOBODY)
    table.over = out_of_deals(table)


@compiled
def score_hand(table: Table) -> None:
    """A player's nth win scores in the open ones of the first n games, or else in the first open one."""
    winner, score = result(table)
    close_hand(table, winner)
    first_open = table.games_closed
    for game in range(first_open, max(min(table.hands_won[winner], table.games), first_open + 1)):
        pay(table, 1 - winner, winner, score)
        table.game_points[winner, game] += score
        table.game_boxes[winner, game] += 1
        if game == table.games_closed and 0 < table.target_score <= table.game_points[winner, game]:
            _close_game(table, game, winner)
    table.over = table.games_closed == table.games or out_of_deals(table)


@compiled
def _close_game(table: Table, game: int, winner: int) -> None:
    loser = 1 - winner
    shutout = table.game_points[loser, game] == 0
    pay(table, loser, winner, table.game_bonus * (2 if shutout else 1))
    pay(table, loser, winner, table.box_bonus * table.game_boxes[winner, game])
    pay(table, winner, loser, table.box_bonus * table.game_boxes[loser, game])
    table.games_closed += 1
