"""The tables of the page on Manipulation say what the code does."""

from dataclasses import fields

import pytest

from doc_tables import names, table
from rummy_env import ManipulationRules, observation_slices
from rummy_env._games import GAMES
from rummy_env.actions import MANIPULATION_ACTIONS

PAGE = "manipulation.md"


def test_options():
    listed = {name: default for name, default, _ in table("Options", PAGE)}
    assert listed == {field.name: str(field.default) for field in fields(ManipulationRules)}


def test_actions():
    covered = []
    for first, last, move, _ in table("Actions", PAGE):
        assert str(MANIPULATION_ACTIONS[int(first)]) == move
        covered += [move.split()[0]] * (int(last) + 1 - int(first))
    assert covered == [action.verb for action in MANIPULATION_ACTIONS]


@pytest.mark.parametrize("n", [2, 5])
def test_observation(n):
    rows, parts = table("Observation", PAGE), observation_slices(ManipulationRules(n))
    listed = [(name, n if row[1] == "n" else int(row[1])) for row in rows for name in names([row])]
    assert listed == [(name, part.stop - part.start) for name, part in parts.items()]
    assert parts["deals"].stop == 6 * n + 397


def test_bots():
    assert tuple(f"{name}-v0" for name in names(table("Agents", PAGE))) == GAMES["manipulation"].bots
