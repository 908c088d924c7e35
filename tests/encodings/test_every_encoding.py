"""What must hold under each encoding, in every game that has it."""

import hashlib
import pickle
from dataclasses import replace
from itertools import islice

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as checkers

from rummy_env import (
    Batch,
    Game,
    GinRules,
    IllegalMoveError,
    InputError,
    ManipulationRules,
    Rules,
    action_slices,
)
from rummy_env.envs.multi_agent import RummyAECEnv, RummyParallelEnv
from rummy_env.games import spec_of
from rummy_env.sb3 import RummyVecEnv
from sample_games import ALL_RULES, any_legal, for_both_copies, payoffs, positions

for_new_encodings = pytest.mark.parametrize("encoding", ["cards", "ranked"])


def for_encodings_of(named_rules):
    cases = [
        pytest.param(rules, encoding, id=f"{name}-{encoding}")
        for name, rules in named_rules.items()
        for encoding in spec_of(rules).encodings
    ]
    return pytest.mark.parametrize(("rules", "encoding"), cases)


for_all_rules = for_encodings_of(ALL_RULES)
for_every_game = for_encodings_of({"rummy": Rules(), "gin": GinRules(), "manipulation": ManipulationRules()})


def make(rules, **keywords):
    return gymnasium.make("Rummy-v0", rules=rules, **keywords).unwrapped


def make_vec(rules, size, **keywords):
    return gymnasium.make_vec("Rummy-v0", size, rules=rules, **keywords)


@for_all_rules
def test_redealing_the_hidden_cards_changes_no_observation_mask_or_move(rules, encoding):
    env = RummyAECEnv(rules=rules, encoding=encoding)

    def shown(game, seat):
        env.reset(options={"game": game})
        moves = [game.describe(action, encoding) for action in game.legal_actions(encoding)]
        return env.observe(f"player_{seat}"), moves if seat == game.player else None

    for number, game in enumerate(islice(positions(rules, seed=1), 150)):
        for seat in {game.player, number % rules.players}:
            seen = shown(game, seat)
            assert pickle.dumps(seen) == pickle.dumps(shown(game.resample(seat, seed=number), seat))
            assert seen[0]["action_mask"].any() == (seat == game.player)
            assert np.array_equal(seen[0]["observation"], game.observe(seat, encoding))


@for_all_rules
def test_a_batch_plays_as_games_do_and_stays_in_its_space(rules, encoding):
    shorter = {} if rules.game == "manipulation" else {"max_turns": min(rules.max_turns, 50)}
    rules = replace(rules, deals=2, **shorter)
    batch = Batch(rules, 8, seed=3, history=True, encoding=encoding)
    space, step, game, ended = (
        make(rules, encoding=encoding).observation_space,
        batch.reset(),
        batch.game(0),
        0,
    )
    while not ended:
        assert step.masks.any(axis=1).all()
        assert space.low.min() <= step.observations.min() and step.observations.max() <= space.high.max()
        assert np.array_equal(step.observations[0], game.observe(game.player, encoding))
        assert np.array_equal(step.masks[0], game.action_mask(encoding))
        actions = batch.sample()
        step = batch.step(actions, final=True)
        game.play(actions[0], encoding)
        ended = step.terminated[0]
        if ended:
            assert batch.finished_game(0).to_json() == game.to_json()
            assert np.array_equal(step.final_observations[0, 1], game.observe(1, encoding))


@for_every_game
def test_threads_change_nothing(rules, encoding):
    batches = [Batch(rules, 300, threads=threads, encoding=encoding) for threads in (1, 3)]
    for _ in range(12):
        one, other = (batch.step(batch.sample()) for batch in batches)
        assert np.array_equal(one.observations, other.observations) and np.array_equal(one.masks, other.masks)


@for_encodings_of(
    {"rummy": Rules(players=3, max_turns=20), "gin": GinRules(deals=2), "manipulation": ManipulationRules(4)}
)
@pytest.mark.filterwarnings("ignore:Observation", "ignore:Action mask numpy", "ignore:An illegal action")
def test_the_libraries_own_checks(rules, encoding):
    from stable_baselines3.common.env_checker import check_env as sb3_check

    keywords = {"rules": rules, "encoding": encoding}
    checkers.api_test(RummyAECEnv(**keywords, illegal_action="raise"), num_cycles=100)
    checkers.seed_test(lambda: RummyAECEnv(**keywords), num_cycles=20)
    checkers.parallel_api_test(RummyParallelEnv(**keywords, illegal_action="raise"), num_cycles=100)
    check_env(make(**keywords), skip_render_check=True)
    sb3_check(make(**keywords))


@for_all_rules
@pytest.mark.parametrize("reward", ["points", "win"])
def test_every_seat_is_paid_its_payoff(rules, reward, encoding):
    env, chance, totals = (
        RummyAECEnv(rules=rules, reward=reward, encoding=encoding),
        np.random.default_rng(0),
        {},
    )
    env.reset(seed=4)
    for agent in env.agent_iter():
        seen, earned, over, *_ = env.last()
        totals[agent] = totals.get(agent, 0) + earned
        env.step(None if over else any_legal(seen["action_mask"], chance))
    assert [totals[agent] for agent in env.possible_agents] == pytest.approx(payoffs(env.game, reward))


@for_all_rules
def test_the_one_seat_forms_play_alike(rules, encoding):
    keywords = {"opponent": ["expert", "random"], "encoding": encoding, "illegal_action": "raise"}
    env, vector, sb3 = (
        make(rules, **keywords),
        make_vec(rules, 1, **keywords),
        RummyVecEnv(1, rules=rules, seed=3, **keywords),
    )
    (seen, info), rows, chance = (
        env.reset(seed=3),
        [vector.reset(seed=3)[0], sb3.reset()],
        np.random.default_rng(0),
    )
    for _ in range(2):
        over, total = False, 0
        while not over:
            assert all(np.array_equal(seen, row[0]) for row in rows)
            assert all(np.array_equal(info["action_mask"], one.action_masks()[0]) for one in (vector, sb3))
            action = any_legal(info["action_mask"], chance)
            seen, reward, over, _, info = env.step(action)
            steps = vector.step([action]), sb3.step([action])
            assert all((step[1][0], step[2][0]) == (pytest.approx(reward), over) for step in steps)
            rows, total = [step[0] for step in steps], total + reward
        assert total == pytest.approx(payoffs(env.game, "points")[env.seat]) == info["episode_reward"]
        assert np.array_equal(seen, rows[0][0]) and np.array_equal(
            seen, steps[1][3][0]["terminal_observation"]
        )
        (seen, info), rows[0] = env.reset(), vector.step([0])[0]


@for_every_game
@for_both_copies
def test_a_seeded_reset_keeps_the_encoding_and_a_copy_goes_on_alike(rules, clone, encoding):
    def run(env):
        chance = np.random.default_rng(0)
        return [env.step(any_legal(env.action_masks(), chance))[0].tobytes() for _ in range(60)]

    env = make_vec(rules, 3, encoding=encoding)
    env.reset(seed=5)
    first = run(env)
    assert run(clone(env)) == run(env) != first
    env.reset(seed=5)
    assert run(env) == first and env.encoding == encoding


@for_encodings_of({"rummy": Rules(), "gin": GinRules()})
def test_a_masked_action_follows_illegal_action(rules, encoding):
    masked = action_slices(rules, encoding)["discard"].start
    beyond = max(part.stop for part in action_slices(rules, encoding).values())
    for mode in ("forfeit", "raise"):
        keywords = {"encoding": encoding, "illegal_action": mode, "seat": 0}
        for env, form in ((make(rules, **keywords), int), (make_vec(rules, 1, **keywords), np.atleast_1d)):
            env.reset(seed=0)
            for wrong in (beyond, -1):
                with pytest.raises(IllegalMoveError, match=f"actions go from 0 to {beyond - 1}"):
                    env.step(form(wrong))
            if mode == "raise":
                with pytest.raises(IllegalMoveError, match=f"cannot play 'discard.*action {masked}"):
                    env.step(form(masked))
                continue
            with pytest.warns(UserWarning, match="forfeited"):
                _, reward, ended, _, info = env.step(form(masked))
            assert (reward, ended, info["illegal_action"]) == (-3, True, True)


@for_new_encodings
def test_a_refused_step_moves_no_table(encoding):
    batch = Batch(size=3, encoding=encoding)
    before = batch.states()
    with pytest.raises(IllegalMoveError, match="at table 2"):
        batch.step([0, 1, 4])
    assert np.array_equal(batch.states(), before)


@for_new_encodings
def test_a_headless_picture_shows_the_winning_move(encoding):
    env = RummyAECEnv(encoding=encoding, render_mode="rgb_array")
    env.reset(options={"game": Game.from_position(Rules(), ["7c 7d", 5], discards="7h")})
    env.step(1)
    before = env.render()
    env.step(env.observe("player_0")["action_mask"].argmax())
    assert env.game.is_over and env.game.history(0)[-1].text == "meld 7c 7d 7h"
    assert env.render().std() > 20 and not np.array_equal(env.render(), before)


@for_new_encodings
def test_an_unknown_encoding_lists_the_three(encoding):
    for call in (lambda name: Batch(encoding=name), lambda name: Game().observe(0, name)):
        with pytest.raises(InputError, match=f"Did you mean '{encoding}'. Known: plain, cards, ranked"):
            call(encoding[:-1])


PINNED = {
    ("rummy", "cards"): "fcf5d94e7dc2d048",
    ("rummy", "ranked"): "b9d8c7e67146ba08",
    ("gin", "cards"): "c0f9e600ee1d11d1",
    ("gin", "ranked"): "f0e462317c985194",
}


@for_encodings_of({"rummy": Rules(players=3, deals=2), "gin": GinRules(target_score=50)})
def test_seeded_play_never_changes(rules, encoding):
    batch, digest = Batch(rules, 16, seed=7, encoding=encoding), hashlib.sha256()
    for _ in range(200):
        step = batch.step(batch.sample())
        digest.update(step.observations.tobytes() + step.masks.tobytes() + step.rewards.tobytes())
    assert digest.hexdigest()[:16] == PINNED[rules.game, encoding]
