"""The tables of the page on Gin say what the code does."""

import re
from dataclasses import fields
from pathlib import Path

from rummy_agents import load
from rummy_env import Game, GinRules, observation_slices
from rummy_env._games import GAMES

PAGE = (Path(__file__).parents[2] / "docs" / "gin.md").read_text(encoding="utf-8")


def rows(heading):
    """The cells of the first table under a heading, less its head."""
    table = re.search(r"(?:^\|.*\n)+", PAGE.partition(f"## {heading}\n")[2], re.MULTILINE)[0]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]


def names(cell):
    return re.findall(r"`([^`]+)`", cell)


def span(cell):
    numbers = [int(number) for number in re.findall(r"\d+", cell)]
    return list(range(numbers[0], numbers[-1] + 1))


def test_options():
    listed = {names(name)[0]: default for name, default, _ in rows("Options")}
    assert listed == {field.name: str(field.default) for field in fields(GinRules)}


def test_actions():
    game, listed = Game(GinRules(), 0), []
    for numbers, ends, _ in rows("Actions"):
        listed += span(numbers)
        assert [names(ends)[0], names(ends)[-1]] == [game.describe(span(numbers)[end]) for end in (0, -1)]
    assert listed == list(range(len(game.actions)))


def test_phases():
    assert tuple(names(row[0])[0] for row in rows("Phases")) == GAMES["gin"].phases


def test_observation():
    parts, listed = observation_slices(GinRules()), []
    for entries, group, _ in rows("Observation"):
        listed += names(group)
        assert span(entries) == list(range(parts[names(group)[0]].start, parts[names(group)[-1]].stop))
    assert listed == list(parts)


def test_the_model_card_names_the_shipped_weights():
    assert f"`{load('champion-v0', GinRules()).version}`" in PAGE
