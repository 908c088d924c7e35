"""Points, the end of a match, and rewards."""

from rummy_env._engine.table import Table
from rummy_env._jit.compiling import compiled

MAX_BLOCKED_IN_A_ROW = 20
NOBODY = -1

POINTS, WIN = range(2)
REWARDS = ("points", "win")
POINTS_A_REWARD = 100  # Under `points`, a reward of 1 stands for this many.


@compiled
def pay(table: Table, loser: int, winner: int, amount: int) -> None:
    table.scores[winner] += amount
    table.net[winner] += amount
    table.net[loser] -= amount
    table.hand_net[winner] += amount
    table.hand_net[loser] -= amount


@compiled
def close_hand(table: Table, winner: int) -> None:
    """End the hand, which `NOBODY` wins if it is blocked."""
    table.hand_over = True
    table.blocked = winner == NOBODY
    table.hands_played += 1
    if table.blocked:
        table.hands_blocked += 1
        table.blocked_in_a_row += 1
    else:
        table.hands_won[winner] += 1
        table.blocked_in_a_row = 0


@compiled
def top_score(table: Table) -> int:
    top = 0
    for seat in range(table.players):
        top = max(top, table.scores[seat])
    return top


@compiled
def out_of_deals(table: Table) -> bool:
    """Whether the episode ends here even if nobody has reached a target."""
    if table.deals:
        return table.hands_played >= table.deals
    return table.target_score == 0 or table.blocked_in_a_row >= MAX_BLOCKED_IN_A_ROW


@compiled
def reward_for(table: Table, seat: int, reward: int, net: int) -> float:
    """A seat's reward for a stretch of play, up to now, in which it netted `net` points."""
    if reward == POINTS:
        return net / POINTS_A_REWARD
    if not table.over:
        return 0.0
    top, leaders = top_score(table), 0
    for other in range(table.players):
        leaders += table.scores[other] == top
    if leaders == table.players:
        return 0.0
    return 1 / leaders if table.scores[seat] == top else -1 / (table.players - leaders)
