"""The tables on each game's pages say what the code does."""

import ast
import re
from dataclasses import fields

import pytest

from doc_tables import DOCS, names, table
from rummy_agents import load
from rummy_env import Game, GinRules, Rules, actions, make_rules, observation_slices, state_slices
from rummy_env.games import GAMES

RULES_PAGES = {"rummy": "rules.md", "gin": "gin.md", "manipulation": "manipulation.md"}
PAGES = RULES_PAGES | {"rummy": "spaces.md"}
SIGNS = str.maketrans("\N{MULTIPLICATION SIGN}\N{MINUS SIGN}", "*-")

for_every_game = pytest.mark.parametrize("game", GAMES)


def numbers(*cells):
    return [int(number) for cell in cells for number in re.findall(r"\d+", cell)]


def lengths(rows, players):
    return [(name, eval(row[1].translate(SIGNS), {"n": players})) for row in rows for name in names([row])]


def lengths_of(slices):
    return [(name, part.stop - part.start) for name, part in slices.items()]


@for_every_game
def test_options(game):
    listed = {name: ast.literal_eval(default) for name, default, _ in table("Options", RULES_PAGES[game])}
    assert listed == {field.name: field.default for field in fields(GAMES[game].rules_type)}


@for_every_game
def test_actions(game):
    """A row has the first and the last number of a block, and then the first move."""
    moves, covered = GAMES[game].actions, []
    for row in table("Actions", PAGES[game]):
        *span, texts = row[game == "rummy" : -1]
        first, last = numbers(*span)[0], numbers(*span)[-1]
        assert texts in (str(moves[first]), f"{moves[first]}, {moves[last]}")
        assert game != "rummy" or getattr(actions, row[0]) == slice(first, last + 1)
        covered += [(number, moves[first].verb) for number in range(first, last + 1)]
    assert covered == [(number, move.verb) for number, move in enumerate(moves)]


@pytest.mark.parametrize("players", [2, 3, 5])
@pytest.mark.parametrize("game", ["rummy", "manipulation"])
def test_observations_of_any_table_size(game, players):
    slices = observation_slices(make_rules(game, players=players))
    assert lengths(table("Observation", PAGES[game]), players) == lengths_of(slices)
    size, more = {"rummy": (703, 161), "manipulation": (409, 6)}[game]
    assert max(part.stop for part in slices.values()) == size + more * (players - 2)
    assert lengths(table("State", "spaces.md"), players) == lengths_of(state_slices(Rules(players)))


@for_every_game
def test_the_entries_of_each_slice_at_two_players(game):
    rows = table("Observation", PAGES[game])
    listed = [(row[1], numbers(row[0])) if game == "gin" else (row[0], numbers(row[2])) for row in rows]
    slices = [(name, slice(entries[0], entries[-1] + 1)) for name, entries in listed]
    assert slices == list(observation_slices(make_rules(game)).items())


def test_gins_phases():
    assert tuple(names(table("Phases", "gin.md"))) == GAMES["gin"].phases


@pytest.mark.parametrize(
    ("game", "heading", "page"),
    [("rummy", "House bots", "agents.md"), ("manipulation", "Agents", "manipulation.md")],
)
def test_house_bots(game, heading, page):
    listed = [name if "-v" in name else f"{name}-v0" for name in names(table(heading, page))]
    assert tuple(name for name in listed if not name.startswith("champion")) == GAMES[game].bots


def test_deal_sizes():
    sizes = [str(len(Game(Rules(players=players)).hand(0))) for players in range(2, 7)]
    assert table("The game", "rules.md")[0][1:] == sizes


def test_gins_model_card_names_the_shipped_weights():
    assert f"`{load('champion-v0', GinRules()).version}`" in (DOCS / "results/agents.md").read_text("utf-8")
