"""`rummy eval`: its output, and its answers to bad input."""

import json
from pathlib import Path

import pytest

from rummy_agents import evaluate
from rummy_env import InputError, Rules

SAMPLE = Path(__file__).parents[1] / "samples" / "evaluation-v2.json"


def test_json_names_the_rules_the_seed_and_the_players(rummy):
    words = "eval expert greedy --deals 20 --seed 3 --rules players=3 --rules target_score=50 --json"
    status, output, errors = rummy(*words.split())
    printed, rules = json.loads(output), Rules(players=3, target_score=50)
    assert (status, errors) == (0, [])
    assert printed == evaluate("expert", "greedy", rules, 20, 3).to_dict()
    assert printed.keys() >= json.loads(SAMPLE.read_text()).keys()
    assert (printed["rules"], printed["seed"], printed["environment"]) == (rules.to_dict(), 3, "rummy_v0")
    assert (printed["agent"]["version"], printed["opponent"]["version"]) == ("expert-v0", "greedy-v0")
    assert printed["ci95"][0] < printed["points_per_hand"] < printed["ci95"][1]


def test_a_notebook_shows_a_table_in_which_names_stay_text():
    def policy(observations, masks):
        return masks.argmax(axis=1)

    policy.name = "<b>"
    result = evaluate(policy, "Greedy_V0", deals=5)
    assert "<caption>&lt;b&gt; against greedy-v0, 10 hands</caption>" in result._repr_html_()
    assert f"<td>points a hand</td><td>{result.points_per_hand:+.2f}</td>" in result._repr_html_()
    assert "<b>" not in result._repr_html_()


def test_gin_is_chosen_among_the_rules(rummy):
    _, output, _ = rummy("eval", "expert", "random", "--deals", "20", "--rules", "game=gin", "--json")
    assert json.loads(output)["environment"] == "gin_rummy_v0"
    assert "match_win_rate" not in json.loads(output)


def test_one_deal_gives_an_interval_that_claims_nothing(rummy):
    status, output, _ = rummy("eval", "expert", "greedy", "--deals", "1", "--json")
    printed = json.loads(output, parse_constant=pytest.fail)
    assert (status, printed["hands"], printed["win_rate_ci95"]) == (0, 2, [0, 1])
    assert printed["ci95"] == [-300, 300]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("exprt greedy", "Did you mean 'expert'?"),
        ("expert", "Name an opponent"),
        ("search greedy --rules game=manipulation", "rummy: search does not play manipulation"),
        ("expert greedy --deals 0", "deals must be from 1"),
        ("expert greedy --deals 1.5", "Invalid value for '--deals'"),
        ("expert greedy --deals 10000000000000", "deals must be from 1"),
        ("expert greedy --seed -1", "seed must be 0 or more"),
        ("expert greedy --rules player=3", "Did you mean 'players'?"),
        ("expert greedy --rules players=7", "players must be from 2 to 6"),
        ("expert greedy --rules players", "Expected key=value"),
        ("expert greedy --dels 3", "--deals"),
        ("model.zip greedy", "There is no file or folder 'model.zip'"),
        (". greedy", "is it a run folder?"),
        ("nowhere:policy greedy", "Cannot import nowhere"),
        ("math:pi greedy", "is not a player"),
        ("expert greedy --deals 1000000000 --rows missing/rows.csv", "rows.csv"),
        ("expert greedy --deals 1000000000 --rows .", "is a folder"),
        ("expert --task rummy-greedy", "Did you mean 'rummy-greedy-v0'?"),
        ("expert greedy --task rummy-greedy-v0", "The task sets the opponent"),
        ("expert --task rummy-greedy-v0 --seed 0", "The task sets the seed"),
        ("expert --task rummy-greedy-v0 --rules players=2", "The task sets the rules"),
    ],
)
def test_a_mistake_gets_one_line(words, cause, refusal):
    assert cause in refusal("eval", *words.split())


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"opponent": []}, "opponents is empty"),
        ({"opponent": {"greedy": 0}}, "weights are all 0"),
        ({"opponent": {"greedy": float("nan")}}, "finite number"),
        ({"deals": True}, "deals must be a whole number"),
        ({"seed": 1.0}, "seed must be a whole number"),
        ({"rules": {"players": 3}}, "Expected rules"),
        ({"sample": "no"}, "sample must be true or false"),
    ],
)
def test_bad_arguments_are_refused(keywords, cause):
    with pytest.raises(InputError, match=cause):
        evaluate("greedy", **keywords)
