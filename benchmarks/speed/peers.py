"""Random play in other libraries, all of which play Gin. Each is imported only by its own loop."""

import itertools
import random
from typing import Any

from benchmarks.speed.worker import Loop


def open_spiel() -> Loop:
    """With an observer that writes into one NumPy array, which is quicker than `observation_tensor()`."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    game, choose = pyspiel.load_game("gin_rummy"), random.Random(0).choice
    observer = make_observation(game)
    while True:
        state, decisions = game.new_initial_state(), 0
        while (player := state.current_player()) != pyspiel.PlayerId.TERMINAL:
            if player >= 0:  # Otherwise chance deals a card, and all that are left are equally likely.
                observer.set_from(state, player)
                decisions += 1
            state.apply_action(choose(state.legal_actions()))
        yield decisions


def open_spiel_bots() -> Loop:
    """Hands of its simple bot against itself, each played out in C++."""
    import pyspiel

    game = pyspiel.load_game("gin_rummy")
    bots = [pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), player) for player in range(2)]
    for seed in itertools.count():
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
        yield 1


def rlcard() -> Loop:
    import rlcard

    env, choose = rlcard.make("gin-rummy", {"seed": 0}), random.Random(0).choice
    while True:
        (state, _), decisions = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(choose(state["raw_legal_actions"]))
            decisions += 1
        yield decisions


def pettingzoo() -> Loop:
    from pettingzoo.classic import gin_rummy_v4

    return agent_by_agent(gin_rummy_v4.env())


def agent_by_agent(env: Any) -> Loop:
    """PettingZoo's usual loop, for its environment and for ours."""
    choose = random.Random(0).choice
    env.reset(seed=0)
    while True:
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(choose(observation["action_mask"].nonzero()[0].tolist()))
                decisions += 1
        env.reset()
        yield decisions
