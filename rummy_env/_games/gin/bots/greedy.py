"""`greedy`: takes an upcard that melds or lets it knock, sheds the most deadwood, and knocks at once."""

from rummy_env._engine.table import Table, is_legal
from rummy_env._games.gin.bots.plain import cheapest_discard, draw_action, move_after_knock
from rummy_env._games.gin.deadwood import best_melds, least_deadwood
from rummy_env._games.gin.state import DISCARD, KNOCK
from rummy_env._games.one_deck.actions import discard_action
from rummy_env._games.one_deck.state import upcard
from rummy_env._jit.compiling import compiled


@compiled
def greedy_move(table: Table) -> int:
    hand = table.hands[table.player]
    if table.phase < DISCARD:
        card = upcard(table)
        discard, left = cheapest_discard(hand | card, card)
        melds = card & best_melds((hand | card) ^ discard).left == 0
        return draw_action(table, left <= table.limit or (melds and left < least_deadwood(hand)))
    if table.phase > DISCARD:
        return move_after_knock(table)
    return KNOCK if is_legal(table, KNOCK) else discard_action(cheapest_discard(hand, table.locked)[0])
