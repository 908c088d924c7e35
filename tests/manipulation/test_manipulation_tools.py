"""Manipulation's bots, and the tools on it. The environments have it among their own tests' cases."""

import json

import numpy as np
import pytest

from command_line import empty_folder, refusal, rummy  # noqa: F401
from manipulation_games import position
from rummy_agents import evaluate, exploit, load, resume, train
from rummy_agents._training.config import load_config
from rummy_agents._training.roster import Roster, with_versions
from rummy_env import (
    Batch,
    Game,
    InputError,
    ManipulationRules,
    PlayerError,
    manipulation_v0,
    observation_slices,
)
from rummy_env.render import render_image, render_prompt
from sample_games import bot_move, played, positions

RULES = ManipulationRules()


@pytest.mark.parametrize(
    ("hand", "rival", "greedy", "expert"),
    [
        ("7c Kd", 9, "play 7c", "draw stock"),
        ("7c 8c", 9, "play 8c", "play 8c"),
        ("2d 2s", 9, "knock", "knock"),
        ("2d 2s", 1, "knock", "draw stock"),  # Little to win, and the risk of an undercut.
    ],
)
def test_the_bots_moves(hand, rival, greedy, expert):
    game = position("4c 5c 6c", hand, others=[rival])
    assert [game.describe(bot_move(game, name)) for name in ("greedy", "expert")] == [greedy, expert]


@pytest.mark.parametrize("expert", ["expert-v0", "expert-v1"])
def test_the_expert_names_a_joker_that_no_rival_can_release(expert):
    game = position("4c 5c 6c", "Jo 7c Kd", "play Jo, end")
    assert game.describe(bot_move(game, expert)) == "name 7c"


@pytest.mark.parametrize(
    ("agent", "opponent", "least"),
    [("greedy", "random", 0), ("expert-v0", "greedy", 15), ("expert", "expert-v0", 45)],
)
def test_the_stronger_bot_wins(agent, opponent, least):
    assert evaluate(agent, opponent, RULES, deals=100).ci95[0] > least


def test_evaluation_moves_the_seats_and_checks_the_masks():
    assert evaluate("expert", "expert", RULES, deals=10).points_per_hand == 0
    with pytest.raises(PlayerError, match="starts with a draw"):
        evaluate(lambda observations, masks: np.zeros(len(masks), int), "greedy", RULES, deals=1)


def test_a_player_is_never_shown_both_sides_of_a_deal_at_once():
    tables_seen, hand = {}, observation_slices(RULES)["hand"]

    def noting(observations, masks, tables, seats, starts):
        for seen, table, seat, start in zip(observations, tables, seats, starts, strict=True):
            cards = set(seen[hand].nonzero()[0])
            assert start or (seat == tables_seen[table][0] and len(cards - tables_seen[table][1]) <= 1)
            tables_seen[table] = seat, cards
        assert len({seat for seat, _ in map(tables_seen.get, tables)}) == 1
        return masks.argmax(axis=1)

    assert evaluate(noting, "greedy", RULES, deals=6).hands == 12 and len(tables_seen) >= 6


def test_a_seats_picture_and_prompt_hold_no_hidden_card_in_any_phase():
    seen = set()
    for game in positions(ManipulationRules(players=3), seed=1):
        kind = game.phase, "end" in map(game.describe, game.legal_actions()), bool(game.melds)
        for seat in () if kind in seen else (game.player, (game.player + 1) % 3):
            world = game.resample(seat, 0)
            assert render_prompt(world, seat) == render_prompt(game, seat)
            assert np.array_equal(render_image(world, seat), render_image(game, seat))
        seen.add(kind)
    assert {phase for phase, *_ in seen} == {"draw", "play", "name"}


def test_a_headless_frame_shows_the_winning_move():
    env = manipulation_v0.env(render_mode="rgb_array")
    env.reset(options={"game": position("4c 5c 6c", "7c 8c", "play 7c")})
    before = env.render()
    env.step(env.unwrapped.game.actions.parse("play 8c"))
    assert np.array_equal(env.render(), render_image(env.unwrapped.game))
    assert env.render().std() > 10 and not np.array_equal(env.render(), before)


@pytest.mark.filterwarnings("ignore:An illegal action")
def test_a_forfeit_costs_more_than_a_hand_of_every_card():
    env = manipulation_v0.env(players=5)
    env.reset(seed=0)
    env.step(0)
    assert env.rewards["player_0"] <= -(2 * 365 + 25) / 100 and sum(env.rewards.values()) == pytest.approx(0)


def test_the_cards_encoding_is_refused_with_a_reason():
    for make in (manipulation_v0.env, lambda **keys: Batch(RULES, 1, **keys), Game(RULES).action_mask):
        with pytest.raises(InputError, match="made for one deck"):
            make(encoding="cards")


def test_the_shipped_config_trains_an_agent_that_eval_takes(rummy, refusal):  # noqa: F811
    evaluation = {"every": 512, "deals": 2, "final_deals": 2, "opponents": "greedy"}
    train("manipulation-quick", "run", overrides={"steps": 512, "tables": 16, "eval": evaluation})
    resume("run")
    status, output, _ = rummy(
        "eval", "run", "expert", "--deals", "2", "--rules", "game=manipulation", "--json"
    )
    assert (status, json.loads(output)["environment"]) == (0, "manipulation_v0")
    game = played(RULES, 5)
    assert load("run", RULES).act(game) in game.legal_actions()
    assert "for manipulation_v0, not rummy_v0" in refusal("eval", "run", "greedy", "--game", "rummy")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train manipulation-quick --set network.kind=ranked --set imitation.steps=9", "cannot imitate"),
        ("train quick --set game=manipulation --set network.kind=cards", "kind: ranked"),
    ],
)
def test_what_does_not_know_this_game_says_so(words, cause, refusal):  # noqa: F811
    assert cause in refusal(*words.split())


def test_a_run_that_began_against_the_first_expert_keeps_it():
    stored = load_config({"game": "manipulation", "versions": {"expert": "expert-v0"}})
    assert Roster(with_versions(stored)).player("expert", RULES).name == "expert-v0"
    assert with_versions(load_config({"game": "manipulation"})).versions["expert"] == "expert-v1"


@pytest.mark.long
def test_a_best_response_trains_on_from_the_champion():
    found = exploit("expert-v0", RULES, steps=10_000, deals=4, start="champion")
    assert found.start == "the weights of champion" and found.result.points_per_hand > 0


@pytest.mark.long
@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_the_champion_beats_the_expert(players):
    deals = 1000 if players == 2 else 200
    assert evaluate("champion", "expert", ManipulationRules(players), deals).ci95[0] > 0
