"""A user's own player is shown nothing unfair, keeps its memory, and scores the same every time."""

import json
import random
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from rummy_agents import evaluate, load, tournament
from rummy_agents._support.neighbours import use_imports_from
from rummy_env import GinRules, PlayerError, Rules, observation_slices

NOISY = """
    import os, random
    import numpy as np, torch

    print("loading")
    TASTE = np.random.rand(511)

    def play(observations, masks):
        print("thinking")
        os.write(1, b"from a library")
        dice = np.random.rand(*masks.shape) + torch.rand(masks.shape).numpy() + random.random() * TASTE
        return (dice * masks).argmax(axis=1)
"""
NEIGHBOURLY = """
    import os, sys

    sys.path.append(os.path.dirname(__file__))
    {}

    def policy(observations, masks):
        {}
        return utils.choose(masks)
"""


@pytest.mark.parametrize("rules", [Rules(players=3, max_turns=9), GinRules(max_turns=9)], ids=repr)
@pytest.mark.parametrize("as_opponent", [False, True])
def test_two_plays_of_a_deal_are_never_under_way_at_once(rules, as_opponent):
    calls = []

    def policy(observations, masks, tables):
        calls.append(tables)
        return masks.argmax(axis=1)

    evaluate(*[policy, "greedy"][:: -1 if as_opponent else 1], rules, deals=5)
    for deal in range(5):
        plays = [table for tables in calls for table in tables if table // rules.players == deal]
        assert plays == sorted(plays)
        assert len(set(plays)) == rules.players
    assert all(len(set(tables // rules.players)) == len(tables) for tables in calls)


def test_a_policy_is_not_shown_the_hand_of_a_rows_opponent():
    hand, first_calls = observation_slices()["hand"], []

    def policy(observations, masks, starts):
        if starts.all():
            first_calls.append({row.tobytes() for row in observations[:, hand]})
        return masks.argmax(axis=1)

    evaluate(policy, "greedy", Rules(max_turns=4), deals=20)
    assert [len(hands) for hands in first_calls] == [20, 20]


@pytest.mark.parametrize(
    "score",
    [
        lambda bot, rules: evaluate(bot, "greedy", rules, deals=6),
        lambda bot, rules: evaluate("champion", bot, rules, deals=6),
        lambda bot, rules: tournament(["greedy", bot], rules, deals=6),
    ],
)
@pytest.mark.filterwarnings("ignore:.* was not trained with")
def test_an_object_finds_at_the_discard_what_it_noted_at_the_draw(score):
    class Noting:
        def act(self, game):
            hand = set(game.hand(game.player))
            if game.action_mask()[0]:
                self.noted = hand
                return "draw stock"
            kept.append(self.noted < hand)
            return game.legal_actions()[-1]

    kept = []
    score(Noting(), Rules(max_turns=6))
    assert kept == [True] * 36


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("rules", [Rules(players=3, max_turns=3), GinRules(max_turns=3)], ids=repr)
def test_no_copy_of_a_player_with_memory_meets_a_deal_twice(rules, workers):
    class Actor:
        def __init__(self):
            self.seen = []

        def act(self, game):
            if game.turn <= game.player and game.player not in [move.player for move in game.history(0)]:
                self.meet(game.observe(game.player))
            return game.legal_actions()[0]

        def meet(self, observation):
            deal = deal_of.get(observation[hand].tobytes())
            met.append(deal is not None and deal not in self.seen)
            self.seen.append(deal)

    class Policy:
        __init__, meet = Actor.__init__, Actor.meet

        def __call__(self, observations, masks, starts):
            for observation in observations[starts]:
                self.meet(observation)
            return masks.argmax(axis=1)

    def dealt(observations, masks, tables, starts):
        for row in starts.nonzero()[0]:
            deal_of[observations[row, hand].tobytes()] = tables[row] // rules.players
        return masks.argmax(axis=1)

    hand, deal_of, met = observation_slices(rules)["hand"], {}, []
    evaluate(dealt, dealt, rules, deals=4)
    for player in (Actor(), Policy()):
        for _ in range(2):
            evaluate(player, player, rules, deals=4, workers=workers)
    assert met == [True] * 16 * rules.players**2


def test_a_function_in_a_file_has_the_files_globals_to_itself_in_each_seat():
    Path("bot.py").write_text(
        "SEATS = set()\n"
        "def policy(observations, masks, seats):\n"
        "    SEATS.update(seats)\n"
        "    assert len(SEATS) == 1\n"
        "    return masks.argmax(axis=1)"
    )
    assert evaluate("bot.py:policy", "greedy", Rules(max_turns=4), deals=2).hands == 4


def test_a_player_that_cannot_be_copied_is_refused_unless_its_class_is_named(own_module):
    own_module("""
        import threading

        class Bot:
            def __init__(self):
                self.client = threading.Lock()

            def act(self, game):
                return game.legal_actions()[0]

        bot = Bot()
    """)
    assert evaluate("mine:Bot", "greedy", Rules(max_turns=4), deals=1).hands == 2
    with pytest.raises(PlayerError, match=r"cannot be copied.*has_memory = False"):
        evaluate("mine:bot", "greedy")


def test_a_noisy_player_repeats_under_a_seed_and_leaves_the_json_whole(own_module, capfd):
    from rummy_agents._cli import main

    outputs = []
    for state in (1, 2):
        own_module(NOISY)
        sys.modules.pop("mine", None)
        np.random.seed(state)
        with pytest.raises(SystemExit):
            main(["eval", "mine:play", "greedy", "--deals", "20", "--rules", "max_turns=30", "--json"])
        output, errors = capfd.readouterr()
        outputs.append(json.loads(output))
        assert "loading\nthinking\nfrom a library" in errors
    assert outputs[0] == outputs[1]


def test_the_callers_generators_are_left_as_they_were(own_module):
    import torch

    def draws():
        return random.random(), np.random.rand(), torch.rand(1).item()

    own_module(NOISY)
    player, results, after = load("mine:play"), [], []
    for state, plays in ((1, True), (2, True), (2, False)):
        for seed_with in (random.seed, np.random.seed, torch.manual_seed):
            seed_with(state)
        results += [evaluate(player, "greedy", Rules(max_turns=30), deals=10)] if plays else []
        after.append(draws())
    assert results[0] == results[1]
    assert after[0] != after[1] == after[2]


@pytest.mark.parametrize("imports", [("import utils", ""), ("", "import utils")], ids=["at once", "in play"])
def test_bots_in_two_folders_each_get_their_own_utils(imports, request):
    request.addfinalizer(
        lambda: [use_imports_from(None), *(sys.modules.pop(n, 0) for n in ("a", "b", "a.bot", "b.bot"))]
    )
    choices = {"a": "masks.argmax(axis=1)", "b": "510 - masks[:, ::-1].argmax(axis=1)"}
    for folder, choice in choices.items():
        Path(folder).mkdir()
        Path(folder, "bot.py").write_text(textwrap.dedent(NEIGHBOURLY).format(*imports))
        Path(folder, "utils.py").write_text(f"def choose(masks): return {choice}")
    rules = Rules(max_turns=30)
    live = {f"{name}.bot:policy": eval(f"lambda _, masks: {choice}") for name, choice in choices.items()}
    expected = tournament({"greedy": "greedy"} | live, rules, deals=6).pairs
    assert tournament(["greedy", *live], rules, deals=6).pairs == expected
    assert expected[0]["points_per_hand"] != expected[2]["points_per_hand"]


@pytest.mark.parametrize("opponent_imports", [("import helper", "pass"), ("", "import helper")])
@pytest.mark.parametrize(
    ("own", "setup"),
    [
        ("a/src", "os.chdir(HERE); sys.path.insert(0, '.')"),
        ("a/src/lib", "sys.path.insert(0, f'{HERE}/lib')"),
        ("a", "sys.path.insert(0, os.path.dirname(HERE))"),
    ],
)
def test_a_bot_and_its_opponent_never_get_each_others_helper(own, setup, opponent_imports, request):
    request.addfinalizer(lambda: [use_imports_from(None), sys.modules.pop("helper", None)])
    policy = "{}\ndef policy(_, masks):\n    {}\n    assert helper.OWNER == {!r}\n    return masks.argmax(1)"
    Path("a/src/lib").mkdir(parents=True)
    Path("helper.py").write_text("OWNER = 'opponent'")
    Path("opp.py").write_text(policy.format(*opponent_imports, "opponent"))
    Path(own, "helper.py").write_text("OWNER = 'bot'")
    top = f"import os, sys\nHERE = os.path.dirname(__file__)\n{setup}\nimport helper"
    Path("a/src/bot.py").write_text(policy.format(top, "pass", "bot"))
    assert evaluate("a/src/bot.py:policy", "opp.py:policy", Rules(max_turns=4), deals=1).hands == 2


def test_a_function_that_says_it_has_a_memory_is_refused():
    def policy(observations, masks):
        return masks.argmax(axis=1)

    policy.has_memory = True
    with pytest.raises(PlayerError, match=r"cannot be copied \(it is a function\)"):
        evaluate(policy, "greedy", deals=1)
