"""Our games and their states, as OpenSpiel has them."""

import random

import pyspiel

import rummy_env.openspiel  # noqa: F401
from rummy_env.games import spec_of
from sample_games import mixed_move


def loaded(rules, encoding="plain"):
    parameters = {
        name: value for name, value in rules.to_dict().items() if value is not None and name != "game"
    }
    return pyspiel.load_game(spec_of(rules).version, parameters | {"encoding": encoding})


def dealt(rules, seed=0, encoding="plain"):
    state = loaded(rules, encoding).new_initial_state()
    for byte in seed.to_bytes(8, "little"):
        state.apply_action(byte)
    return state


def states(rules, seed=0, moves=None):
    """One live state, after the deal and after each move."""
    state, chance = dealt(rules, seed), random.Random(seed)
    yield state
    while not state.is_terminal() and len(state.history()) - 8 != moves:
        state.apply_action(mixed_move(state.game, chance))
        yield state
