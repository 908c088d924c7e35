"""Changing opponents, results by opponent, and each seat's own transitions."""

from collections import defaultdict

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from rummy_env import Batch, GinRules, InputError, Rules, SeatTracker
from rummy_env.envs.multi_agent import RummyAECEnv
from rummy_env.sb3 import RummyVecEnv, SelfPlayCallback
from sample_games import ALL_RULES, SOME_RULES, first_legal

SHORT = Rules(players=3, max_turns=9)


class Counting:
    """A policy that notes each table at which it moves."""

    def __init__(self):
        self.tables = set()

    def __call__(self, observations, masks, tables):
        self.tables |= set(tables.tolist())
        return masks.argmax(axis=1)


def one_seat(form, opponent):
    """An environment of this form, and a function that steps it and gives the infos of finished episodes."""
    if form == "sb3":
        env = RummyVecEnv(1, opponent, rules=SHORT, seed=0)
        env.reset()
        return env, lambda: [info for info in env.step(env.action_masks().argmax(1))[3] if info]
    keywords = {"rules": SHORT, "opponent": opponent}
    env = (
        gymnasium.make("Rummy-v0", **keywords).unwrapped
        if form == "single"
        else gymnasium.make_vec("Rummy-v0", **keywords)
    )
    env.reset(seed=0)

    def step():
        *_, ended, _, info = env.step(env.action_masks().argmax(-1))
        if ended and form == "single":
            env.reset()
        return [{"opponents": np.ravel(info["opponents"])}] if ended else []

    return env, step


def finish(step):
    while not (infos := step()):
        pass
    return infos[0]["opponents"].tolist()


for_each_form = pytest.mark.parametrize("form", ["single", "vector", "sb3"])


@for_each_form
def test_new_opponents_come_with_the_next_episode(form):
    old, new = Counting(), Counting()
    env, step = one_seat(form, old)
    step()
    env.set_opponents([("greedy", 0), (new, 1)])
    old.tables.clear()
    step(), step()
    assert old.tables and not new.tables
    assert finish(step) == [-1, -1]
    old.tables.clear()
    assert finish(step) == [1, 1]
    assert new.tables and not old.tables and env.opponents == [("greedy", 0), (new, 1)]
    env.set_opponents("greedy")
    env.set_opponents("greedy")
    assert len((env._opponents if form == "single" else env._tables.opponents).players) == 2


@for_each_form
def test_an_opponent_that_stays_in_the_pool_is_reported_at_its_new_place(form):
    env, step = one_seat(form, first_legal)
    step()
    env.set_opponents({"random": 1, first_legal: 0})
    assert (finish(step), finish(step)) == ([1, 1], [0, 0])


@for_each_form
def test_a_method_that_stays_in_the_pool_keeps_its_place(form):
    policy = Counting()
    env, step = one_seat(form, policy.__call__)
    step()
    env.set_opponents([("random", 0), (policy.__call__, 1)])
    assert finish(step) == [1, 1]


def test_an_actor_that_is_set_again_is_copied_afresh_for_each_table_s_next_episode():
    versions = []

    class Actor:
        def act(self, game):
            versions.append(self.version)
            return game.legal_actions()[0]

    actor = Actor()
    actor.version = 1
    envs = gymnasium.make_vec("Rummy-v0", 4, opponent=actor, seat=1)
    envs.reset(seed=0)
    actor.version = 2
    envs.set_opponents([("greedy", 0), (actor, 1)])
    versions.clear()
    for _ in range(8):
        info = envs.step(envs.action_masks().argmax(1))[4]
    assert set(versions) == {1, 2} and info["opponents"].tolist() == [[1]] * 4
    versions.clear()
    envs.reset()
    assert set(versions) == {2}


@pytest.mark.parametrize("seat", [0, 1])
def test_an_episode_that_starts_within_a_match_is_not_paid_its_earlier_hands(seat):
    batch = Batch(Rules(deals=3), 1, seed=1)
    while not batch.step(batch.ask("greedy")).rewards.any():
        pass
    envs = gymnasium.make_vec("Rummy-v0", 2, rules=batch.rules, seat=seat)
    envs.reset(seed=0, options={"game": batch.game(0)})
    assert envs.step(np.zeros(2, int))[1].tolist() == [0, 0]


def test_a_batch_keeps_track_of_every_player_that_it_asks():
    firsts = []

    class Recurrent:
        def policy(self, observations, masks, starts):
            firsts.append(int(starts.sum()))
            return masks.argmax(axis=1)

    batch, mine = Batch(size=4), Recurrent()
    for _ in range(8):
        batch.ask("expert")
        batch.step(batch.ask(mine.policy))
    assert firsts[0] == 4 and sum(firsts) == 8


@for_each_form
def test_a_bad_pool_changes_nothing(form):
    env, step = one_seat(form, "greedy")
    for pool, cause in (([], "empty"), ("gredy", "greedy"), ({"expert": -1}, "weight")):
        with pytest.raises(InputError, match=cause):
            env.set_opponents(pool)
    assert finish(step) == [0, 0] and env.opponents == [("greedy", 1)]


def test_a_new_opponent_that_reads_the_history_gets_it():
    class Reader:
        def act(self, game):
            assert len(game.history(game.player)) >= 2 * game.turn
            turns.append(game.turn)
            return game.legal_actions()[0]

    turns, (env, step) = [], one_seat("sb3", "greedy")
    env.set_opponents(Reader())
    finish(step), finish(step)
    assert max(turns) > 5


def test_results_by_opponent_tell_the_weak_from_the_strong():
    env, totals = RummyVecEnv(100, ["random", "expert"], seed=0, max_turns=40), defaultdict(list)
    env.reset()
    for _ in range(60):
        for info in filter(None, env.step(env.action_masks().argmax(1))[3]):
            totals[int(info["opponents"][0])].append(info["episode"]["r"])
    assert np.mean(totals[1]) < -0.1 < np.mean(totals[0])


@pytest.mark.parametrize("batched", [True, False])
def test_the_callback_adds_frozen_snapshots(batched):
    keywords = {"opponent": {"greedy": 3, "random": 1}, "rules": SHORT, "encoding": "ranked"}
    env = (
        RummyVecEnv(2, **keywords)
        if batched
        else DummyVecEnv([lambda: gymnasium.make("Rummy-v0", **keywords)] * 2)
    )
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=16, n_epochs=1, seed=0)
    model.learn(96, callback=SelfPlayCallback(every=32, keep=2, share=0.6))
    players, weights = zip(*env.get_attr("opponents")[0], strict=True)
    assert [getattr(player, "name", player) for player in players] == [
        "greedy",
        "random",
        "self at step 32",
        "self at step 64",
    ]
    assert weights == pytest.approx([0.3, 0.1, 0.3, 0.3])
    networks = [players[2].network, players[3].network, model.policy]
    assert len({network.action_net.bias.detach().numpy().tobytes() for network in networks}) == 3


@pytest.mark.parametrize("keywords", [{"every": 0}, {"keep": 1.5}, {"share": 0}, {"share": "1"}])
def test_the_callback_checks_its_settings(keywords):
    with pytest.raises(InputError, match=next(iter(keywords))):
        SelfPlayCallback(**keywords)


def pettingzoo_transitions(rules, seed, actions, **keywords):
    """Each agent's transitions in the usual loop, for these actions over as many episodes as they fill."""
    env, actions, waiting, found = RummyAECEnv(rules=rules, **keywords), iter(actions), {}, defaultdict(list)
    env.reset(seed=seed)
    while True:
        for agent in env.agent_iter():
            seen, reward, ended, *_ = env.last()
            if agent in waiting:
                found[int(agent[-1])].append(
                    (*waiting.pop(agent), round(reward, 4), ended, seen["observation"].tobytes())
                )
            if not ended:
                if (action := next(actions, None)) is None:
                    return found
                waiting[agent] = seen["observation"].tobytes(), seen["action_mask"].tobytes(), action
            env.step(None if ended else action)
        env.reset()


CASES = [(rules, "ranked", "points") for rules in SOME_RULES.values()]
CASES += [(Rules(players=5, deals=2, max_turns=25), "plain", "win"), (GinRules(), "cards", "points")]
CASES += [(ALL_RULES["manipulation-match"], "plain", "points")]


@pytest.mark.parametrize(("rules", "encoding", "reward"), CASES)
def test_each_seat_s_transitions_are_those_of_the_pettingzoo_loop(rules, encoding, reward):
    batch = Batch(rules, 3, seed=6, reward=reward, encoding=encoding)
    tracker, step, played, found = SeatTracker(batch, final=True), batch.reset(), [], defaultdict(list)
    for time in range(700):
        actions = (
            batch.ask("greedy")
            if encoding != "ranked"
            else np.where(step.masks[:, 2], 2, step.masks.argmax(1))
        )
        played.append(int(actions[0]))
        step, done = tracker.step(actions, time=np.full(3, time), copies=np.tile(actions, (2, 1)).T)
        assert np.array_equal(done.extras["copies"][:, 1], done.actions) and (
            time < 60 or len(done.tables) == 3
        )
        if 0 in done.tables:
            assert played[done.extras["time"][0]] == done.actions[0]
            move = done.observations[0].tobytes(), done.masks[0].tobytes(), done.actions[0]
            outcome = (
                round(float(done.rewards[0]), 4),
                done.terminated[0],
                done.next_observations[0].tobytes(),
            )
            found[done.seats[0]].append((*move, *outcome))
    expected = pettingzoo_transitions(rules, 6, played, reward=reward, encoding=encoding)
    for seat in range(rules.players):
        assert (
            len(expected[seat]) - len(found[seat]) in (0, 1)
            and found[seat] == expected[seat][: len(found[seat])]
        )
    assert any(transition[3] for transition in found[0]) and any(transition[4] for transition in found[0])


def test_without_final_the_next_observation_is_the_step_s_own():
    batch = Batch(SHORT, 4)
    tracker = SeatTracker(batch)
    for _ in range(40):
        step, done = tracker.step(batch.sample())
        assert np.array_equal(done.next_observations, step.observations[done.tables])
        assert np.array_equal(done.next_masks, step.masks[done.tables])


def test_a_tracker_refuses_what_would_mix_up_its_accounts():
    batch = Batch(size=2)
    tracker = SeatTracker(batch)
    tracker.step([0, 0], value=[1.0, 2.0])
    before = batch.states()
    for extras, cause in (
        ({}, "same extras"),
        ({"value": [1, 2]}, "same extras"),
        ({"value": [1.0]}, "a row for each"),
    ):
        with pytest.raises(InputError, match=cause):
            tracker.step(batch.sample(), **extras)
    with pytest.raises(InputError, match="cannot play"):
        tracker.step([0, 0], value=[1.0, 2.0])
    assert np.array_equal(batch.states(), before)
    batch.step(batch.sample())
    with pytest.raises(InputError, match="moved without this SeatTracker"):
        tracker.step(batch.sample(), value=[1.0, 2.0])
