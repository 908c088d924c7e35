"""The tables in the docs say what the code does."""

import ast
import inspect
from dataclasses import fields

from doc_tables import names, table
from rummy_env import Game, Step
from rummy_env.envs.settings import Settings
from rummy_env.games import REWARDS


def defaults(rows):
    return {name: ast.literal_eval(default) for name, default, _ in rows}


def test_the_members_of_a_game_and_the_fields_of_a_step():
    members = names(row[1:] for row in table("Game"))
    assert sorted(members) == [name for name in dir(Game) if not name.startswith("_")]
    assert sorted(names(table("Batch"))) == sorted(field.name for field in fields(Step))


def test_keywords():
    parameters = inspect.signature(Settings).parameters
    documented = {name: parameters[name].default for name in parameters.keys() - {"game", "options"}}
    assert defaults(table("Environments")) == documented


def test_rewards():
    assert names(table("Rewards", "spaces.md")) == [f'"{kind}"' for kind in REWARDS]
