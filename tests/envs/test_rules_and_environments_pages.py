"""The tables in the docs say what the code does."""

import ast
import inspect
from dataclasses import fields

import pytest

from doc_tables import names, table
from rummy_env import Game, Rules, Step, actions, observation_slices, state_slices
from rummy_env._games import GAMES, REWARDS
from rummy_env.envs.settings import Settings


def defaults(rows):
    return {name: ast.literal_eval(default) for name, default, _ in rows}


def test_options_and_deal_sizes():
    assert defaults(table("Options", "rules.md")) == {field.name: field.default for field in fields(Rules)}
    sizes = [str(len(Game(Rules(players=players)).hand(0))) for players in range(2, 7)]
    assert table("The game", "rules.md")[0][1:] == sizes


def test_the_members_of_a_game_and_the_fields_of_a_step():
    assert sorted(names(table("Game"))) == [name for name in dir(Game) if not name.startswith("_")]
    assert sorted(names(table("Batch"))) == sorted(field.name for field in fields(Step))


def test_keywords():
    parameters = inspect.signature(Settings).parameters
    documented = {name: parameters[name].default for name in parameters.keys() - {"game", "options"}}
    assert defaults(table("Environments")) == documented


def test_actions():
    covered = []
    for block, first, last, move, _ in table("Actions"):
        assert getattr(actions, block) == slice(int(first), int(last) + 1)
        assert str(actions.ACTIONS[int(first)]) == move
        covered += range(int(first), int(last) + 1)
    assert covered == list(range(511))


@pytest.mark.parametrize("n", range(2, 7))
@pytest.mark.parametrize(
    ("heading", "slices"), [("Observation", observation_slices), ("State", state_slices)]
)
def test_slices(heading, slices, n):
    signs = str.maketrans("\N{MULTIPLICATION SIGN}\N{MINUS SIGN}", "*-")
    documented = [(name, eval(length.translate(signs), {"n": n})) for name, length, _ in table(heading)]
    assert documented == [(name, part.stop - part.start) for name, part in slices(Rules(players=n)).items()]


def test_rewards_and_house_bots():
    assert names(table("Rewards")) == [f'"{kind}"' for kind in REWARDS]
    assert [f"{name}-v0" for name in names(table("House bots"))] == list(GAMES["rummy"].bots)
