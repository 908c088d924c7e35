"""The options that several commands share."""

import tomllib
from pathlib import Path

import typer

from rummy_agents._cli import app
from rummy_agents._cli.options import parse_rules
from rummy_env import GinRules

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


def test_the_version_is_that_of_the_package(rummy):
    assert rummy("--version")[:2] == (0, f"rummy-env {PROJECT['version']}\n")


def test_every_command_that_takes_rules_takes_a_game():
    commands = typer.main.get_command(app).commands.values()
    options = [{name for option in command.params for name in option.opts} for command in commands]
    assert sum("--rules" in names for names in options) >= 6
    assert all("--game" in names for names in options if "--rules" in names)


def test_game_is_the_same_as_the_option_of_the_rules(rummy, refusal):
    assert parse_rules("Gin", ["knock_limit=5"]) == GinRules(knock_limit=5)
    command = ("eval", "greedy", "random", "--deals", "2")
    assert rummy(*command, "--game", "gin") == rummy(*command, "--rules", "game=gin")
    assert "disagree" in refusal(*command, "--game", "gin", "--rules", "game=rummy")
    assert "Did you mean 'gin'?" in refusal(*command, "--game", "jin")
