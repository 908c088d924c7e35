"""What the objects in `tests/samples/pickles-v1` do next, as a digest that the samples' `next.json` pins."""

import hashlib
import json

import numpy as np
from pettingzoo import AECEnv, ParallelEnv

from rummy_env import Batch, Game, GinRules, Rules

STEPS = 40


def what_comes_next(name, thing):
    digest = hashlib.sha256()
    for part in _parts(name, thing):
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else str(part).encode())
    return digest.hexdigest()[:16]


def _parts(name, thing):
    if isinstance(thing, Game):
        return [_saved(thing), thing.history(0), thing.history(1)]
    if isinstance(thing, Batch):
        return _batch(thing, "history" in name)
    if name.endswith("tracker"):
        return _tracker(*thing)
    if isinstance(thing, AECEnv):
        return _aec(thing)
    if isinstance(thing, ParallelEnv):
        return _parallel(thing)
    if hasattr(thing, "num_envs"):
        return _vector(thing, "history" in name)
    if hasattr(thing, "observation_space"):
        return _one_seat(thing)
    if hasattr(thing, "act"):
        return _player(thing, GinRules() if "gin" in name else Rules())
    if hasattr(thing, "to_json"):
        return [_saved(thing)]
    return [type(thing).__name__, thing]


def _saved(thing):
    return thing and json.dumps(json.loads(thing.to_json()), sort_keys=True)


def _histories(tables):
    return [_saved(game) for row in range(2) for game in (tables.game(row), tables.finished_game(row))]


def _batch(batch, history):
    for _ in range(STEPS):
        yield from _histories(batch) if history else ()
        step = batch.step(batch.sample())
        yield from (step.observations, step.masks, step.rewards, step.scores)
    yield batch.reset().observations


def _tracker(batch, tracker):
    for _ in range(STEPS):
        done = tracker.step(batch.sample())[1]
        yield from (done.observations, done.masks, done.actions, done.rewards)


def _aec(env):
    for _ in env.agent_iter(STEPS):
        seen, reward, ended, *_ = env.last()
        yield from (seen["observation"], reward)
        env.step(None if ended else seen["action_mask"].argmax())
    env.reset()
    yield _saved(env.game)


def _parallel(env):
    for _ in range(STEPS):
        seen, rewards, *_ = env.step(dict.fromkeys(env.agents, env.game.legal_actions()[0]))
        yield from (seen["player_0"]["observation"], rewards)
        if not env.agents:
            env.reset()


def _vector(env, history):
    for _ in range(STEPS):
        yield from _histories(env) if history else ()
        yield from env.step(env.action_masks().argmax(axis=1))[:3]
    env.reset()
    yield env.states()


def _one_seat(env):
    for _ in range(STEPS):
        seen, reward, ended, *_ = env.step(env.unwrapped.action_masks().argmax())
        yield from (seen["obs"] if isinstance(seen, dict) else seen, reward)
        if ended:
            env.reset()
    yield _saved(env.unwrapped.game)


def _player(player, rules):
    game = Game(rules, seed=5)
    for _ in range(8):
        game.play(player.act(game))
    return [player.name, _saved(game)]
