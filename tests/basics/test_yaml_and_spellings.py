"""Settings mean what was typed, and what we save reads back the same."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rummy_agents._cli.options import parse_rules
from rummy_agents._support.yaml import parse_setting, parse_yaml, yaml_text
from rummy_agents._training.config import Config
from rummy_env import GinRules, InputError, Rules


def test_each_alias_is_a_copy():
    values = parse_yaml("a: &s {inner: {epochs: 1}}\nb: *s\nc: {<<: *s}")
    values["a"]["inner"]["epochs"] = 7
    assert values["b"] == values["c"] == {"inner": {"epochs": 1}}


def test_merges_can_be_chained_but_a_key_cannot_come_twice():
    values = parse_yaml("a: &a {x: 1, y: 1}\nb: {deep: &b {<<: *a, x: 2}}\nc: {<<: *b, y: 3}")
    assert (values["b"]["deep"], values["c"]) == ({"x": 2, "y": 1}, {"x": 2, "y": 3})
    with pytest.raises(InputError, match="'x' appears twice"):
        parse_yaml("a: {<<: {x: 1, x: 2}}")


@pytest.mark.parametrize("text", ["runs/try #2", "#2", "&more runs", "a\N{NO-BREAK SPACE}b", "--- a"])
def test_the_text_of_a_setting_stays_as_typed(text):
    assert parse_setting(f"start_from={text}") == ("start_from", text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[a #1, b]", ["a #1", "b"]),
        ("{try #2: 3}", {"try #2": 3}),
        ("'3e-4'", "3e-4"),
        ("3e-4", 3e-4),
        ("", None),
    ],
)
def test_other_settings_are_yaml(text, value):
    assert parse_setting(f"key={text}") == ("key", value)


@given(st.text("0123456789eE.-+_:x#<~ \n\xa0") | st.floats(allow_nan=False, allow_infinity=False))
def test_what_is_saved_reads_back_the_same(value):
    values = {"a": [value, "3e-4", "1e6", "09", "no"], str(value): None}
    assert parse_yaml(yaml_text(values)) == values


def test_case_and_hyphens_do_not_matter_in_our_own_names():
    assert parse_rules(None, ["Game=GIN", "knock-limit=5", "Knock_Limit=7"]) == GinRules(knock_limit=7)
    assert Rules(recycle="Turn").recycle == "turn"
    config = Config.checked({"PPO": {"learning-rate": 0.5}, "Reward": "Win", "opponents": "My-Run"})
    assert (config.ppo.learning_rate, config.reward, config.opponents) == (0.5, "win", {"My-Run": 1})
    with pytest.raises(InputError, match="'steps' appears twice"):
        Config.checked({"steps": 1, "Steps": 2})


def test_a_key_in_the_wrong_place_is_pointed_to_the_right_one(refusal):
    assert "Did you mean 'ppo.minibatch'?" in refusal("train", "quick", "--set", "minibatch=256")
    assert "it needs game=gin" in refusal("eval", "greedy", "greedy", "--rules", "oklahoma=true")
