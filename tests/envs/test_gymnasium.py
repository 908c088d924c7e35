"""The one-seat Gymnasium environments of every game, single and vector."""

import copy
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from rummy_env import Game, GinRules, IllegalMoveError, InputError, ManipulationRules, Rules
from rummy_env.records import Record
from sample_games import (
    DISCARD_ACE,
    any_legal,
    bot_move,
    first_legal,
    for_all_rules,
    for_both_copies,
    for_both_games,
    for_every_game,
    payoffs,
    played,
)

IDS = {
    "rummy": "rummy_env:Rummy-v0",
    "gin": "rummy_env:GinRummy-v0",
    "manipulation": "rummy_env:Manipulation-v0",
}


def make(rules, **keywords):
    return gymnasium.make(IDS[rules.game], rules=rules, **keywords)


def make_vec(rules, size, **keywords):
    return gymnasium.make_vec(IDS[rules.game], num_envs=size, rules=rules, **keywords)


@for_all_rules
@pytest.mark.filterwarnings("ignore:An illegal action")
def test_gymnasium_s_own_checks(rules):
    check_env(make(rules, opponent="expert").unwrapped, skip_render_check=True)


@for_every_game
def test_the_rules_fields_are_keywords(rules):
    for env in (gymnasium.make(IDS[rules.game], deals=3), gymnasium.make_vec(IDS[rules.game], 2, deals=3)):
        assert env.unwrapped.rules == type(rules)(deals=3)


@for_all_rules
@pytest.mark.parametrize("reward", ["points", "win"])
@pytest.mark.parametrize("opponent", [["greedy", "random"], ["expert", first_legal]], ids=["bots", "mixed"])
def test_the_single_environment_plays_as_table_0_and_is_paid_its_own_payoff(rules, reward, opponent):
    env = make(rules, opponent=opponent, reward=reward, illegal_action="raise")
    vector = make_vec(rules, 2, opponent=opponent, reward=reward, illegal_action="raise")
    (observation, info), (observations, infos) = env.reset(seed=3), vector.reset(seed=3)
    for _ in range(3):
        game, seat, total, over = env.unwrapped.game, info["seat"], 0.0, False
        while not over:
            assert game.player == seat == infos["seat"][0]
            assert np.array_equal(observation, game.observe(seat))
            for mask in (
                info["action_mask"],
                infos["action_mask"][0],
                env.get_wrapper_attr("action_masks")(),
            ):
                assert np.array_equal(mask, game.action_mask())
            action = bot_move(game)
            observation, earned, over, truncated, info = env.step(action)
            observations, rewards, ended, _, infos = vector.step([action, infos["action_mask"][1].argmax()])
            assert np.array_equal(observations[0], observation) and rewards[0] == pytest.approx(earned)
            assert (ended[0], infos["blocked"][0], truncated) == (over, info["blocked"], False)
            total += earned
        assert total == pytest.approx(payoffs(game, reward)[seat])
        observation, info = env.reset()
        observations, rewards, ended, _, infos = vector.step(infos["action_mask"].argmax(axis=1))
        assert np.array_equal(observations[0], observation) and (rewards[0], ended[0]) == (0, False)


def test_the_seat_is_random_for_each_episode_unless_it_is_given():
    rules = Rules(players=4)
    env = make_vec(rules, 2000)
    first, second = env.reset(seed=0)[1]["seat"], env.reset()[1]["seat"]
    pairs = Counter(zip(first.tolist(), second.tolist(), strict=True))
    assert len(pairs) == 16 and min(pairs.values()) > 85
    assert set(make_vec(rules, 50, seat=2).reset(seed=0)[1]["seat"]) == {2}
    assert make(rules, seat=3).reset(seed=0)[1]["seat"] == 3


def test_seats_and_bots_do_not_disturb_the_deals():
    def third_deal(**keywords):
        env = make(Rules(players=3), **keywords)
        for seed in (6, None, None):
            env.reset(seed=seed)
        return Record(env.unwrapped.game).start().stock

    assert third_deal(opponent="random", seat=2) == third_deal(opponent=["expert", "greedy"])


def test_a_table_of_a_vector_depends_on_no_other():
    small, large = (make_vec(Rules(players=3), size, opponent=["random", "expert"]) for size in (3, 20))
    infos = [env.reset(seed=1)[1] for env in (small, large)]
    for _ in range(150):
        few, many = (
            env.step(i["action_mask"].argmax(1)) for env, i in zip((small, large), infos, strict=True)
        )
        assert all(np.array_equal(few[part], many[part][:3]) for part in range(3))
        infos = few[4], many[4]


@for_every_game
def test_the_vector_form_works_under_gymnasium_s_wrappers_and_returns_fresh_arrays(rules):
    env, generator = RecordEpisodeStatistics(make_vec(rules, 8)), np.random.default_rng(0)
    result = env.reset(seed=0)
    totals, episodes = np.zeros(8), 0
    for _ in range(150):
        before, kept = result, copy.deepcopy(result)
        result = observations, rewards, ended, _, infos = env.step(
            any_legal(result[-1]["action_mask"], generator)
        )
        assert observations in env.observation_space
        assert pickle.dumps(copy.deepcopy(before)) == pickle.dumps(kept)
        totals += rewards
        if ended.any():
            assert infos["episode"]["r"][ended] == pytest.approx(totals[ended])
            totals[ended], episodes = 0, episodes + ended.sum()
    assert episodes > 8


@for_all_rules
@for_both_copies
@pytest.mark.parametrize("size", [None, 3])
def test_a_copy_made_mid_hand_goes_on_alike_and_by_itself(rules, clone, size):
    def run(env, steps):
        generator, seen = np.random.default_rng(0), []
        for _ in range(steps):
            observation, reward, over, *_ = env.step(any_legal(env.unwrapped.action_masks(), generator))
            seen.append((observation.tobytes(), np.asarray(reward).tolist()))
            if size is None and over:
                env.reset()
        return seen

    pool = ["random", "greedy"]
    env = make(rules, opponent=pool) if size is None else make_vec(rules, size, opponent=pool)
    env.reset(seed=5)
    run(env, 5)
    assert run(clone(env), 200) == run(env, 200)


@for_both_games
def test_an_illegal_action_forfeits_its_own_table(rules):
    env, vector = make(rules, seat=0), make_vec(rules, 2, seat=0, history=True, illegal_action="forfeit")
    env.reset(seed=0)
    vector.reset(seed=0)
    with pytest.warns(UserWarning, match="action_masks"):
        _, reward, over, _, info = env.step(DISCARD_ACE)
    assert (reward, over, info["illegal_action"]) == (-3, True, True)
    with pytest.warns(UserWarning, match="action_masks"):
        _, rewards, ended, _, infos = vector.step([DISCARD_ACE, 1])
    assert (rewards.tolist(), ended.tolist(), infos["illegal_action"].tolist()) == ([-3, 0], [1, 0], [1, 0])

    _, rewards, ended, _, infos = vector.step([1, infos["action_mask"][1].argmax()])
    assert (rewards[0], ended[0], infos["illegal_action"][0]) == (0, False, False)
    assert vector.finished_game(0).history(0) == []  # The ignored action is no move of the forfeited game.


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_the_mask_after_an_ending_allows_one_action(mode):
    vector = gymnasium.make_vec("rummy_env:Rummy-v0", 2, vectorization_mode=mode, max_turns=2)
    (_, infos), endings = vector.reset(seed=0), 0
    for _ in range(12):
        _, _, ended, _, infos = vector.step(infos["action_mask"].argmax(axis=1))
        assert (infos["action_mask"][ended] == (np.arange(511) == 0)).all()
        endings += ended.sum()
    assert endings > 2


def test_the_vector_form_raises_by_default():
    vector = make_vec(Rules(), 1, seat=0)
    vector.reset(seed=0)
    with pytest.raises(IllegalMoveError, match="discard Ac"):
        vector.step([DISCARD_ACE])


@pytest.mark.filterwarnings("ignore:An illegal action")
def test_a_forfeited_table_can_be_saved():
    vector = make_vec(Rules(), 1, seat=0, illegal_action="forfeit")
    vector.reset(seed=0)
    vector.step([DISCARD_ACE])
    assert Game.from_json(vector.game(0).to_json()).stock == vector.game(0).stock


@pytest.mark.parametrize(
    ("mode", "action"),
    [("raise", DISCARD_ACE), *(("forfeit", bad) for bad in (-1, 511, 1.0, np.nan, True, None))],
)
def test_a_refused_action_changes_nothing(mode, action):
    env, vector = make(Rules(), illegal_action=mode), make_vec(Rules(), 2, illegal_action=mode)
    env.reset(seed=0)
    vector.reset(seed=0)
    before = env.unwrapped.game.state(), vector.states()
    for each, given in ((env, action), (vector, [0, action])):
        with pytest.raises(IllegalMoveError):
            each.step(given)
    assert np.array_equal(env.unwrapped.game.state(), before[0]) and np.array_equal(
        vector.states(), before[1]
    )


def test_calls_out_of_order():
    env = make(Rules(max_turns=2)).unwrapped
    for call in (lambda: env.step(0), env.action_masks, lambda: make_vec(Rules(), 1).step([0])):
        with pytest.raises(InputError, match=r"call reset\(\) first"):
            call()
    env.reset(seed=0)
    while not env.step(env.action_masks().argmax())[2]:
        pass
    with pytest.raises(IllegalMoveError, match="episode is over"):
        env.step(0)


def test_an_episode_that_ends_before_the_learner_s_first_move_is_dealt_again():
    rules = Rules(players=6)
    vector = make_vec(rules, 6000, seat=5)
    _, infos = vector.reset(seed=0)
    dealt_again = np.flatnonzero(vector._tables.array.tables["episode"])
    assert len(dealt_again) > 0 and infos["action_mask"].any(axis=1).all()
    assert all(vector.game(row).player == 5 and vector.game(row).turn == 5 for row in dealt_again)


def test_redealing_is_bounded():
    lost = Game.from_position(Rules(), ["5h 6h", 3], discards="7h")
    with pytest.raises(InputError, match="100 episodes in a row ended before"):
        make(Rules(), seat=1).reset(options={"game": lost})


@pytest.mark.parametrize(
    ("keywords", "seed", "cause"),
    [
        ({"seat": 2}, 0, "seat must be from 0 to 1"),
        ({"oponent": "greedy"}, 0, "Did you mean 'opponent'"),
        ({"opponent": "exprt"}, 0, "Did you mean 'expert'"),
        ({"opponent": []}, 0, "list of opponents is empty"),
        ({}, -1, "seed must be 0 or more"),
        ({}, 1.5, "seed must be a whole number"),
    ],
)
def test_bad_input(keywords, seed, cause):
    for build in (lambda: make(Rules(), **keywords), lambda: make_vec(Rules(), 2, **keywords)):
        with pytest.raises(InputError, match=cause):
            build().reset(seed=seed)


@pytest.mark.parametrize(
    "rules", [Rules(players=3, ace_high=True), GinRules(oklahoma=True), ManipulationRules(players=4)]
)
def test_a_spec_survives_json(rules):
    spec = gymnasium.envs.registration.EnvSpec.from_json(
        gymnasium.make("Rummy-v0", rules=rules).spec.to_json()
    )
    assert gymnasium.make(spec).unwrapped.rules == rules


def test_a_vector_environment_starts_from_the_games_that_it_is_given():
    games = [played(Rules(), moves) for moves in (0, 1)]
    env = make_vec(Rules(), 2, seat=0, history=True)
    for given, expected in ((games, games), (games[1], games[1:] * 2)):
        observations, _ = env.reset(seed=1, options={"game": given})
        assert np.array_equal(observations, [game.observe(0) for game in expected])
        assert [env.game(row).history(0) for row in range(2)] == [game.history(0) for game in expected]
    assert not np.array_equal(*env.reset()[0])
    for wrong, cause in ((Game(GinRules()), "other rules"), (games * 2, "one for each of the 2 tables")):
        with pytest.raises(InputError, match=cause):
            env.reset(options={"game": wrong})
    other = make_vec(Rules(), 2, seat=1)
    other.reset(options={"game": games[0]})
    assert other.game(0).hand(1) == games[0].hand(1) and other.game(0).turn == 1
