"""Exact best responses and equilibria, against known figures, a slow best response and real play."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import rummy_agents
from rummy_agents import exact_exploitability, solve
from rummy_env import Game, GinRules, InputError, PlayerError, Rules
from rummy_env._public_tree import public_tree
from slow_best_response import best_response

SMALL = Rules(ranks=3, suits=3, hand_size=3, max_turns=2)
ONE_SUIT = Rules(ranks=7, suits=1, hand_size=2, max_turns=2)
THREE_TURNS = Rules(ranks=8, suits=1, hand_size=2, max_turns=3)
LONG_STEPS = Rules(ranks=11, suits=1, hand_size=4, max_turns=2)  # A ranked step can be several moves here.
OPTIONS = ["--rules", "ranks=3", "--rules", "suits=3", "--rules", "hand_size=3", "--rules", "max_turns=2"]


class Softmax:
    """An arbitrary policy, which depends on every entry that it is given."""

    def __init__(self, encoding="plain"):
        self.encoding = encoding

    def __call__(self, observations, masks):
        return self.probabilities(observations, masks).argmax(axis=1)

    def probabilities(self, observations, masks):
        mixed = observations.astype(np.float64) @ np.sqrt(np.arange(observations.shape[1]) + 2)
        odds = np.exp(2 * np.sin(mixed[:, None] * (1 + np.arange(masks.shape[1])))) * masks
        return odds / odds.sum(axis=1, keepdims=True)

    def options(self, game, *more):
        view = game.observe(game.player, self.encoding)[None], game.action_mask(self.encoding)[None]
        row = self.probabilities(*view, *more)[0]
        return [(action, self.encoding, row[action]) for action in row.nonzero()[0]]


class WithHistory(Softmax):
    history_length = 5

    def __call__(self, observations, masks, last_moves):
        return self.probabilities(observations, masks, last_moves).argmax(axis=1)

    def probabilities(self, observations, masks, last_moves):
        return super().probabilities(np.hstack([observations, last_moves.reshape(len(masks), -1)]), masks)

    def options(self, game):
        return super().options(game, game.last_moves(self.history_length)[None])


def test_the_small_game_has_its_known_figures():
    levels = [level for seat in public_tree(SMALL).seats for level in seat.levels]
    assert sum((level.choice_counts > 1).sum() for level in levels) == 16_758
    uniform, solution = exact_exploitability("random", SMALL), solve(SMALL, tolerance=1e-5)
    assert (uniform.points_per_hand, uniform.self_play_value) == pytest.approx((5.0861, 0.0456), abs=5e-5)
    assert (uniform.judged, solution.value) == ("probabilities", pytest.approx(4.7619, abs=5e-5))
    judged = exact_exploitability(solution.player, SMALL)
    assert judged.points_per_hand == pytest.approx(solution.exploitability, abs=1e-6)
    assert judged.self_play_value == pytest.approx(solution.value, abs=1e-6)


@pytest.mark.parametrize(
    ("rules", "policy"),
    [
        (ONE_SUIT, WithHistory()),
        pytest.param(SMALL, Softmax(), marks=pytest.mark.long),
        pytest.param(SMALL, Softmax("ranked"), marks=pytest.mark.long),
        pytest.param(THREE_TURNS, WithHistory(), marks=pytest.mark.long),
    ],
)
def test_a_slow_best_response_agrees(rules, policy):
    slow = [best_response(rules, policy.options, seat) for seat in (0, 1)]
    assert exact_exploitability(policy, rules).by_seat == pytest.approx(slow, abs=1e-6)


@pytest.mark.parametrize(
    "agent",
    ["random", "expert", "champion", {"greedy": 1, "random": 3}],
    ids=str,
)
def test_the_best_response_nets_its_value_at_the_table(agent):
    exact = exact_exploitability(agent, SMALL)
    played = rummy_agents.evaluate(exact.best_response, agent, SMALL, deals=8000, sample=True)
    assert played.ci95[0] < exact.points_per_hand < played.ci95[1] < played.ci95[0] + 0.5


def test_a_ranked_step_of_several_moves_is_one_decision():
    exact = exact_exploitability(Softmax("ranked"), LONG_STEPS, best_moves=True)
    played = rummy_agents.evaluate(exact.best_response, Softmax("ranked"), LONG_STEPS, deals=8000)
    assert played.ci95[0] < exact.points_per_hand < played.ci95[1]


def test_a_policy_is_judged_by_its_best_moves_if_it_has_no_probabilities_or_if_asked():
    asked = exact_exploitability(Softmax("cards"), SMALL, best_moves=True)
    assert asked.by_seat != exact_exploitability(Softmax("cards"), SMALL).by_seat

    def bare(observations, masks):
        return Softmax()(observations, masks)

    bare.encoding = "cards"
    result = exact_exploitability(bare, SMALL)
    assert (result.judged, result.by_seat) == (asked.judged, asked.by_seat) and "best moves" in str(result)


@pytest.mark.filterwarnings("ignore:champion")
def test_the_best_moves_of_a_sampling_agent_are_not_drawn():
    agents = (rummy_agents.load("champion", SMALL, sample=sample) for sample in (False, True))
    assert len({exact_exploitability(agent, SMALL, best_moves=True).by_seat for agent in agents}) == 1


def test_the_solved_player_can_be_watched_and_pickled_but_plays_no_other_game():
    player = pickle.loads(pickle.dumps(solve(SMALL).player))
    rummy_agents.watch(player, "expert", rules=SMALL, out="hand.html")
    assert rummy_agents.advise(Game(SMALL, 0), player).moves[0].move.startswith("draw")
    assert exact_exploitability(player).rules == SMALL
    for rules in (Rules(), Rules(ranks=4, suits=3, hand_size=3, max_turns=2), GinRules()):
        with pytest.raises(PlayerError, match="plays only"):
            player.act(Game(rules, 0))


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (Rules(), "over [0-9,]+ decisions"),
        (Rules(ranks=5, suits=3, hand_size=3, max_turns=4), "[0-9,]+,000 decisions"),
        (Rules(ranks=4, suits=3, hand_size=3), "can be recycled"),
        (Rules(3, ranks=4, suits=4, hand_size=3, max_turns=3), "3 players"),
        (Rules(ranks=3, suits=3, hand_size=3, max_turns=2, deals=2), "a match"),
        (GinRules(), "not basic Rummy"),
    ],
)
def test_a_game_that_cannot_be_solved_is_refused_with_one_that_can(rules, cause):
    for function in (solve, lambda rules: exact_exploitability("random", rules)):
        with pytest.raises(InputError, match=f"{cause}.*ranks=4, suits=3"):
            function(rules)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda given, masks: given * 0.9, "add up to 0.9"),
        (lambda given, masks: np.full(masks.shape, 1 / masks.shape[1]), "fall on illegal moves"),
        (lambda given, masks: given * np.nan, "out of range"),
        (lambda given, masks: 9 * given - 8 * masks / masks.sum(axis=1, keepdims=True), "out of range"),
        (lambda given, masks: given[:, :5], "shape"),
    ],
)
def test_wrong_probabilities_are_refused(change, cause):
    policy = Softmax()
    policy.probabilities = lambda observations, masks: change(
        Softmax().probabilities(observations, masks), masks
    )
    with pytest.raises(PlayerError, match=cause):
        exact_exploitability(policy, SMALL)


def test_a_player_that_cannot_be_asked_in_batches_is_refused():
    for player in (
        "search",
        rummy_agents.TextPlayer(str),
        lambda observations, masks, starts: masks.argmax(1),
    ):
        with pytest.raises(InputError, match="cannot be asked in batches"):
            exact_exploitability(player, SMALL)


def test_the_result_is_that_of_the_stored_sample():
    sample = json.loads((Path(__file__).parents[1] / "samples" / "exact-exploitability-v1.json").read_text())
    result = exact_exploitability("expert-v0", SMALL).to_dict()
    assert result.pop("rules") == sample.pop("rules")
    assert result.pop("by_seat") == pytest.approx(sample.pop("by_seat")) and result == pytest.approx(sample)


def test_the_command_prints_the_same_figures(rummy, refusal):
    status, out, _ = rummy("exploit", "champion", "--exact", "--json", *OPTIONS)
    assert (status, json.loads(out)) == (0, exact_exploitability("champion", SMALL).to_dict())
    assert "judged by its best moves" in rummy("exploit", "champion", "--exact", "--best-moves", *OPTIONS)[1]
    assert "--steps" in refusal("exploit", "champion", "--exact", "--steps", "5", *OPTIONS)


class Uniform:
    """It makes its first legal move, unless it is told to sample. Only its probabilities read the log."""

    scale = 1

    def probabilities(self, observations, masks, last_moves):
        return self.scale * masks / masks.sum(axis=1, keepdims=True)

    def __call__(self, observations, masks):
        return masks.argmax(axis=1)


def test_a_sampled_policy_plays_by_the_probabilities_that_were_judged():
    rules, policy = Rules(ranks=3, suits=3, hand_size=3, max_turns=2), Uniform()
    exact = exact_exploitability(policy, rules)
    played = rummy_agents.evaluate(exact.best_response, policy, rules, deals=4000, sample=True)
    assert played.ci95[0] < exact.points_per_hand < played.ci95[1] and played.opponent["moves"] == "sampled"
    assert rummy_agents.evaluate(exact.best_response, policy, rules, deals=4000).ci95[1] < played.ci95[0]
    policy.scale = 0.5
    with pytest.raises(InputError, match=r"add up to 0\.5, not 1"):
        rummy_agents.evaluate(policy, "greedy", rules, deals=1, sample=True)
