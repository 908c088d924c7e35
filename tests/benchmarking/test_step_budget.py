"""A user's learner: its budget, its environment and its curve."""

import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from small_tasks import small

from rummy_agents import Trial
from rummy_agents._benchmarking import trial as trials
from rummy_agents._benchmarking.learners import find_learner
from rummy_env import InputError, PlayerError


def first_legal(observations, masks):
    return masks.argmax(axis=1)


def follow(learner, task=None):
    return list(trials.follow(Trial(task or small(), 0, Path()), learner, {}))


def steps_of(curve):
    return [spent["steps"] for _, spent, _ in curve]


def forever(trial, tables=30):
    observations = (env := trial.env(tables)).reset()
    while True:
        observations, *_ = env.step(first_legal(observations, env.action_masks()))
        yield first_legal


def test_all_environments_and_declared_steps_share_one_budget():
    trial = Trial(small(steps=100), 0, Path())
    one, other = trial.env(10), trial.env(30)
    assert not np.array_equal(one.reset(), other.reset()[:10])
    for env in (one, other, other):
        env.step(env.action_masks().argmax(axis=1))
    trial.spend(5)
    assert trial.steps_left == 25
    before = other.states()
    with pytest.raises(InputError, match="has 25 left"):
        other.step(other.action_masks().argmax(axis=1))
    assert (other.states() == before).all()
    with pytest.raises(InputError, match="steps must be 0 or more"):
        trial.spend(-30)


@pytest.mark.parametrize("name", ["rummy-four-v0", "rummy-match-v0", "rummy-champion-v0", "gin-expert-v0"])
def test_the_environment_is_the_tasks(name):
    task = small(name, steps=10**6)
    (env := Trial(task, 0, Path()).env(20)).reset()
    rewards = [env.step(env.action_masks().argmax(axis=1))[1] for _ in range(150)]
    assert env.rules == task.rules
    assert {player.name for player in env._tables.players} == set(task.opponents)
    assert np.any(rewards)
    assert np.isin(rewards, [-1, 0, 1]).all() == (task.reward == "win")


def test_a_learner_that_never_stops_is_stopped_and_scored_at_each_tenth():
    assert steps_of(follow(forever)) == [210, 420, 600, 810, 1020, 1200, 1410, 1620, 1800, 1980]


def test_no_point_of_the_curve_comes_twice():
    assert steps_of(follow(lambda trial: forever(trial, 100))) == list(range(200, 2001, 200))


def test_a_learner_may_return_its_player_and_may_stop_early():
    def brief(trial):
        trial.spend(7)
        return "greedy"

    assert steps_of(follow(brief)) == [7]
    assert steps_of(follow(lambda trial: first_legal)) == [0]


def test_stock_maskable_ppo_keeps_to_the_budget():
    stock = partial(find_learner("maskable-ppo", small()), tables=25, rollout=20, minibatch=250, epochs=1)
    assert steps_of(follow(stock)) == [500, 1000, 1500, 2000]


@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        (lambda trial: None, "gave no player"),
        (lambda trial: iter([]), "gave no player"),
        (lambda trial: 5, "5 is not a player"),
        (lambda trial: list(forever(trial)), "has not yielded a player"),
    ],
)
def test_a_learner_without_a_player_is_told(learner, cause):
    with pytest.raises(InputError, match=cause):
        follow(learner)


def test_an_illegal_move_in_training_comes_with_its_table():
    (env := Trial(small(), 0, Path()).env(8)).reset()
    actions = env.action_masks().argmax(axis=1)
    actions[5] = 510
    with pytest.raises(PlayerError, match="The learner gave no legal move") as caught:
        env.step(actions)
    assert caught.value.game.to_json() == env.game(5).to_json()
    with pytest.raises(PlayerError, match="shape"):
        env.step(np.zeros((8, 2), int))


def test_time_leaves_out_the_start_and_evaluation(monkeypatch):
    now = [0.0]

    def after(seconds, result=None):
        now[0] += seconds
        return result

    def learner(trial):
        after(50)
        for _ in range(2):
            trial.spend(1000)
            yield after(3, first_legal)

    monkeypatch.setattr(time, "process_time", lambda: now[0])
    monkeypatch.setattr(trials, "interim_score", lambda *_: after(100))
    assert [spent["cpu_seconds"] for _, spent, _ in follow(learner)] == [3, 6]
