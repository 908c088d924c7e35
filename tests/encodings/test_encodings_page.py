"""The tables of `docs/encodings.md` say what the code does."""

import pytest

from doc_tables import names, table
from rummy_env import GinRules, Rules, action_slices, observation_slices
from rummy_env._games.one_deck.features import CARD, OUTLOOK

BOTH = Rules(), GinRules()


def size(slices):
    return max(part.stop for part in slices.values())


def span(text):
    first, *last = map(int, text.split("\N{EN DASH}"))
    return slice(first, (last or [first])[0] + 1)


def test_sizes():
    for name, *cells, _ in table("Encodings", "encodings.md"):
        encoding = name.split('"')[1]
        sizes = [
            size(slices(rules, encoding)) for slices in (observation_slices, action_slices) for rules in BOTH
        ]
        assert sizes == [int(cell.split()[0]) for cell in cells]
        assert encoding == "plain" or size(observation_slices(Rules(players=6), encoding)) == sizes[0]


@pytest.mark.parametrize("rules", BOTH, ids=["rummy", "gin"])
def test_ranked_actions(rules):
    assert {row[0]: span(row[1]) for row in table("Ranked", "encodings.md")} == action_slices(rules, "ranked")


def test_the_inputs_of_a_card():
    for entries, listed, _, scale in table("The inputs of a card", "encodings.md"):
        expected = [f"{name}_over_best" for name in OUTLOOK] if "over_best" in listed else listed.split(", ")
        assert list(CARD.items())[span(entries)] == [(name, int(scale)) for name in expected]
    assert span(entries).stop == len(CARD)


@pytest.mark.parametrize("column", [1, 2], ids=["rummy", "gin"])
def test_the_context(column):
    rules, (*named, others) = BOTH[column - 1], table("The context", "encodings.md")
    lengths = {name: part.stop - part.start for name, part in observation_slices(rules, "ranked").items()}
    assert lengths.pop("discards") == 4 * len(CARD)
    for row in named:
        assert sum(lengths.pop(name, 0) for name in names([row])) == int(row[column])
    assert sum(lengths.values()) == int(others[column]) and lengths.keys() < observation_slices(rules).keys()
