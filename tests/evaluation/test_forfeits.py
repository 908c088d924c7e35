"""With `forfeit`, an illegal move loses one episode and changes no other."""

import json
from pathlib import Path

import numpy as np
import pytest

from rummy_agents import evaluate, load
from rummy_agents._evaluation.results import VERSION
from rummy_env import GinRules, PlayerError, Rules

SAMPLE = Path(__file__).parents[1] / "samples" / "evaluation-v3.json"


def rows_of(agent, rules, **options):
    result = evaluate(agent, "greedy", rules, deals=8, rows="rows.csv", **options)
    return result, np.genfromtxt("rows.csv", delimiter=",", names=True)


@pytest.mark.parametrize("encoding", ["plain", "ranked"])
@pytest.mark.parametrize("rules", [Rules(max_turns=30), GinRules(max_turns=30)], ids=repr)
def test_only_the_offending_hands_change(rules, encoding):
    def lawful(observations, masks):
        return masks.argmax(axis=1)

    def sloppy(observations, masks, tables):
        actions, deals = masks.argmax(axis=1), tables // 2
        actions[deals == 1], actions[deals == 4] = masks.argmin(axis=1)[deals == 1], -1
        actions[deals == 5] = masks.shape[1]
        masks[:] = True
        return actions

    lawful.encoding = sloppy.encoding = encoding
    (_, expected), (result, rows) = rows_of(lawful, rules), rows_of(sloppy, rules, forfeit=True)
    lost = np.isin(rows["deal"], [1, 4, 5])
    assert (result.forfeits, result.hands, rows["forfeits"].tolist()) == (6, 16, (2 * lost).tolist())
    assert rows["points"].tolist() == np.where(lost, -600, expected["points"]).tolist()
    assert "forfeits" not in expected.dtype.names


def test_an_object_that_leads_a_match_loses_it_by_a_forfeit():
    class Quitter:
        def act(self, game):
            return "resign" if game.hands_played == 1 else load("expert").act(game)

    result, rows = rows_of(Quitter(), Rules(deals=3), forfeit=True)
    assert (result.forfeits, result.hands, result.match_win_rate) == (16, 32, 0)
    assert rows["hands_won"].sum() > 0
    assert (rows["points"] < -1200).all()


@pytest.mark.parametrize(
    "players",
    [
        (lambda observations, masks: 1 / 0, "greedy"),
        (lambda observations, masks: masks.argmax(axis=1)[1:], "greedy"),
        ("greedy", lambda observations, masks: masks.argmin(axis=1)),
    ],
    ids=["raises", "wrong shape", "the opponent's"],
)
def test_other_failures_still_stop_it(players):
    with pytest.raises(PlayerError):
        evaluate(*players, deals=3, forfeit=True)


def test_the_command_counts_them(rummy):
    Path("bot.py").write_text("def policy(observations, masks): return masks.argmin(axis=1)")
    words = ["eval", "bot.py:policy", "greedy-v0", "--deals", "3", "--forfeit"]
    assert json.loads(rummy(*words, "--json")[1]) == json.loads(SAMPLE.read_text()) | {"version": VERSION}
    assert rummy(*words)[1].split()[-2:] == ["forfeits", "6"]
