"""Random play in our environments, the limit beside it, and evaluation."""

import copy
import itertools
import threading
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

import rummy_agents
from benchmarks.speed.peers import agent_by_agent
from benchmarks.speed.worker import Loop
from rummy_env import Batch, Game, SeatTracker, make_rules, rummy_v0
from rummy_env._support.arrays import Flags, Numbers

# New tables all draw and then all discard, which flatters the processor's guesses at branches.
STEPS_TO_MIX = 150
VECTOR_TABLES = 256


def batch(size: int, game: str = "rummy", threads: int = 1, out: bool = False, **keywords: Any) -> Loop:
    tables = Batch(make_rules(game), size, threads=threads, **keywords)
    step = tables.reset()
    for count in itertools.count():
        step = tables.step(tables.sample(), step if out else None)
        if count >= STEPS_TO_MIX:
            yield size


def expert_positions(size: int, **keywords: Any) -> Loop:
    """`expert`'s moves are found once and then replayed, so that only the steps are timed."""
    tables, moves = Batch(size=size, **keywords), []
    for _ in range(STEPS_TO_MIX):
        moves.append(tables.ask("expert"))
        tables.step(moves[-1])
    mixed = copy.deepcopy(tables)
    for step in range(STEPS_TO_MIX):
        moves[step] = tables.ask("expert")
        tables.step(moves[step])
    while True:
        tables = copy.deepcopy(mixed)
        for actions in moves:
            _held = tables.step(actions)
            yield size


def expert_hands(**options: Any) -> Loop:
    """The same few deals each time, since hands differ widely in cost."""
    tables = Batch(make_rules(**options), size=16)
    while True:
        tables.reset(seed=0)
        tables.play_out("expert-v0")
        yield tables.size


def tracked(size: int, **keywords: Any) -> Loop:
    tables = Batch(size=size, **keywords)
    tracker = SeatTracker(tables)
    for count in itertools.count():
        _held = tracker.step(tables.sample())  # As a loop holds its last results.
        if count >= STEPS_TO_MIX:
            yield size


def worlds(size: int) -> Loop:
    """Of a hand after ten moves. A size of 1 is `Game.resample`."""
    game, tables = Game(seed=0), Batch(size=size)
    for _ in range(10):
        game.play(game.legal_actions()[0])
    for seed in itertools.count():
        _held = game.resample(0, seed) if size == 1 else tables.resample(game, 0, seed)
        yield size


def limit(size: int, threads: int = 1) -> Loop:
    """Only clearing a step's observations and masks. Threads clear their shares and never wait for a step."""
    steps = [Batch(size=size // threads).reset() for _ in range(threads)]
    rows = [0] * threads

    def clear(share: int, until: float) -> None:
        arrays = [array.view(np.uint8) for array in (steps[share].observations, steps[share].masks)]
        rows[share] = 0
        while time.perf_counter() < until:
            for array in arrays:
                array[...] = 0  # As bytes, this is one memset, without the GIL.
            rows[share] += size // threads

    while True:
        until = time.perf_counter() + 0.05
        others = [threading.Thread(target=clear, args=(share, until)) for share in range(1, threads)]
        for thread in others:
            thread.start()
        clear(0, until)
        for thread in others:
            thread.join()
        yield sum(rows)


def pettingzoo() -> Loop:
    return agent_by_agent(rummy_v0.env(illegal_action="raise"))


def gymnasium_vector() -> Loop:
    """A step that only deals a finished table again is no decision, and is not counted."""
    env = gymnasium.make_vec("Rummy-v0", VECTOR_TABLES, opponent="greedy", illegal_action="raise")
    choose, (_, infos) = _chooser(), env.reset(seed=0)
    while True:
        _, _, terminated, _, infos = env.step(choose(infos["action_mask"].view(np.bool_)))
        yield VECTOR_TABLES - int(np.count_nonzero(terminated))


def sb3_vector(opponent: str = "greedy", encoding: str = "plain") -> Loop:
    from rummy_env.sb3 import RummyVecEnv

    env = RummyVecEnv(VECTOR_TABLES, opponent, seed=0, illegal_action="raise", encoding=encoding)
    choose = _chooser()
    env.reset()
    while True:
        env.step(choose(env.action_masks()))
        yield VECTOR_TABLES


def against_network(history: bool) -> Loop:
    """The opponent is a small MLP. With `history` it is also handed `last_moves`, so the rest is the same."""
    inputs = Game().observe(0).size
    hidden, out = (np.full(shape, 0.01, np.float32) for shape in ((inputs, 64), (64, 511)))

    def without(observations: Any, masks: Flags) -> Numbers:
        return np.where(masks, np.maximum(observations @ hidden, 0) @ out, -np.inf).argmax(axis=1)

    def given_moves(observations: Any, masks: Flags, last_moves: Any) -> Numbers:
        return without(observations, masks)

    env = gymnasium.make_vec("Rummy-v0", VECTOR_TABLES, opponent=given_moves if history else without)
    choose, (_, infos) = _chooser(), env.reset(seed=0)
    while True:
        _, _, terminated, _, infos = env.step(choose(infos["action_mask"].view(np.bool_)))
        yield VECTOR_TABLES - int(np.count_nonzero(terminated))


def evaluation() -> Loop:
    """What `rummy eval expert greedy` calls, with its default number of deals."""
    for seed in itertools.count():
        yield rummy_agents.evaluate("expert", "greedy", seed=seed).hands


def _chooser() -> Callable[[Flags], Numbers]:
    """Picks a random legal action for each row of masks."""
    random = np.random.default_rng(0)

    def choose(masks: Flags) -> Numbers:
        legal, rows = np.flatnonzero(masks), np.arange(0, masks.size + 1, masks.shape[1])
        edges = legal.searchsorted(rows)
        picks = edges[:-1] + (random.random(len(masks)) * (edges[1:] - edges[:-1])).astype(np.int64)
        return legal[picks] - rows[:-1]

    return choose
