"""How much 16 workers gain for a player that waits 50 ms for each move: python -m benchmarks.slow_players"""

import time

from rummy_agents import evaluate, load
from rummy_env import Game

SECONDS_A_MOVE = 0.05


class Waiting:
    has_memory = False

    def __init__(self) -> None:
        self.bot = load("expert")
        self.moves: list[int] = []

    def act(self, game: Game) -> int:
        time.sleep(SECONDS_A_MOVE)
        self.moves.append(move := self.bot.move(game, starts=False))
        return move


def moves_a_second(deals: int, workers: int) -> float:
    player, started = Waiting(), time.perf_counter()
    evaluate(player, "greedy", deals=deals, workers=workers)
    return len(player.moves) / (time.perf_counter() - started)


if __name__ == "__main__":
    moves_a_second(1, 2)  # Loads the compiled engine.
    alone = moves_a_second(8, 1)
    for deals in (16, 48, 200):
        print(
            f"{deals} deals: {moves_a_second(deals, 16) / alone:.1f} times the moves a second of one worker"
        )
