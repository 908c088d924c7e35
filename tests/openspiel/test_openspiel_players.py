"""Our players as OpenSpiel's bots, and its bots and policies as our players."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import evaluate_bots, ismcts, mcts
from open_spiel.python.bots.uniform_random import UniformRandomBot
from spiel_games import dealt, loaded, states

import rummy_agents
from rummy_env import GinRules, InputError, PlayerError, Rules
from rummy_env._games.episode import Episode
from rummy_env.openspiel import as_bot, as_player
from rummy_env.records import Record
from sample_games import first_legal, for_both_games
from tables_to_show import Ranking

SHORT = Rules(max_turns=4)


class Noting(policy.UniformRandomPolicy):
    def __init__(self, game):
        super().__init__(game)
        self.states = []

    def action_probabilities(self, state, player_id=None):
        self.states.append(state.clone())
        return super().action_probabilities(state, player_id)


@for_both_games
@pytest.mark.parametrize("name", ["expert", "champion"])
def test_our_agents_play_there_as_they_do_here(rules, name):
    agents, state = [rummy_agents.load(name, rules), "greedy"], dealt(rules, seed=5)
    returns = pyspiel.evaluate_bots(state, [as_bot(agent, state.get_game()) for agent in agents], 0)
    here = rummy_agents.watch(agents, rules=rules, seed=5, show=None)
    assert tuple(state.history()[8:]) == here.actions
    assert returns == pytest.approx(np.array(here.end().hand_points) / 100)


def test_a_bot_of_ours_sees_no_hidden_card_and_is_told_when_it_starts():
    class Peeking:
        def act(self, game):
            hands.append(game.hand(1))
            return game.legal_actions()[0]

    def counting(observations, masks, starts):
        firsts.append(bool(starts[0]))
        return first_legal(observations, masks)

    hands, firsts, state = [], [], dealt(SHORT)
    true_hand, bots = (
        state.game.hand(1),
        [as_bot(player, state.get_game()) for player in (Peeking(), counting)],
    )
    evaluate_bots.evaluate_bots(state, bots, np.random.RandomState(0))
    assert hands and true_hand not in hands
    assert firsts[0] and len(firsts) > 1 and not any(firsts[1:])


@pytest.mark.parametrize("rules", [Rules(3, deals=2, max_turns=6), GinRules(deals=2, max_turns=4)])
def test_a_policy_gets_its_true_information_state_and_no_hidden_card(rules):
    noting, state = Noting(loaded(rules)), dealt(rules, seed=2)
    seats = [as_player(noting, loaded(rules)), *["greedy"] * (rules.players - 1)]
    record = rummy_agents.watch(seats, rules=rules, seed=2, show=None)
    for action in record.actions:
        if state.current_player() == 0:
            shown = noting.states.pop(0)
            assert shown.information_state_string() == state.information_state_string()
            assert shown.observation_tensor() == state.observation_tensor()
            assert shown.history() == [] and shown.game.stock != state.game.stock
        state.apply_action(action)
    assert state.is_terminal() and not noting.states


def test_policies_and_bots_are_evaluated():
    game, chance = loaded(SHORT), np.random.RandomState(0)
    sources = [
        pyspiel.UniformPolicy(),
        ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, chance), 2, 3, random_state=chance),
        [UniformRandomBot(seat, chance) for seat in range(2)],
        [pyspiel.make_stateful_random_bot(game, seat, 0) for seat in range(2)],
    ]
    for source in sources:
        result = rummy_agents.evaluate(as_player(source, game), "greedy", SHORT, deals=2)
        assert result.to_dict()["deals"] == 2


def test_a_bot_that_went_there_and_back_plays_as_before():
    game = loaded(Rules())
    there_and_back = as_player(as_bot("expert", game), game)
    first, second = (rummy_agents.watch(one, "greedy", show=None) for one in ("expert", there_and_back))
    assert first.actions == second.actions


@for_both_games
def test_a_ranked_player_plays_one_game_in_every_form(rules):
    ranked, here = loaded(rules, "ranked"), rummy_agents.watch(Ranking(), Ranking(), rules=rules, show=None)
    for encoding in ("plain", "ranked"):
        state = dealt(rules, encoding=encoding)
        pyspiel.evaluate_bots(state, [as_bot(Ranking(), state.get_game()) for _ in range(2)], 0)
        assert Record(state.game).actions == here.actions
    assert rules.game != "gin" or len(state.history()) - 8 < len(here.actions)  # A knock is one step.
    back = rummy_agents.watch([as_player(as_bot(Ranking(), ranked), ranked)] * 2, rules=rules, show=None)
    assert back.actions == here.actions
    with pytest.raises(InputError, match="greedy-v0 makes moves that are not ranked actions"):
        as_bot("greedy", ranked)


def test_a_policys_moves_are_drawn_by_their_probabilities_and_the_seed():
    class Leaning:
        def action_probabilities(self, state):
            return {0: 0.8, 1: 0.2}

    player = as_player(Leaning(), loaded(Rules()))
    draws = [[player.move(dealt(Rules(), seed).game, True) for seed in range(150)] for _ in range(2)]
    assert draws[0] == draws[1] and 0.1 < np.mean(draws[0]) < 0.3


def test_mistakes_name_their_cause():
    game, chance = loaded(SHORT), np.random.RandomState(0)
    bot, uniform = as_bot("greedy", game), policy.UniformRandomPolicy(game)
    *_, ended = states(SHORT)
    in_cpp = pyspiel.ISMCTSBot(0, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, 5)
    for mistake, cause in [
        (lambda: as_bot("champion", game), r"rummy_agents.load\(name, rules\)"),
        (lambda: as_bot("greedy", pyspiel.load_game("gin_rummy")), "Expected a game such as"),
        (lambda: bot.step(ended), "The game is over"),
        (lambda: bot.step(game.new_initial_state()), "not dealt yet"),
        (lambda: bot.step(dealt(Rules())), "made for max_turns=4, but the game has max_turns=200"),
        (
            lambda: bot.step(pyspiel.load_game("kuhn_poker").new_initial_state()),
            "plays rummy, not kuhn_poker",
        ),
        (lambda: as_player("greedy", game), "neither an OpenSpiel bot nor a policy"),
        (lambda: as_player([uniform] * 3, game), "each of 2 seats, not 3"),
        (lambda: as_player(pyspiel.make_uniform_random_bot(0, 0), game), "plays one seat"),
        (lambda: as_player(in_cpp, game), "open_spiel.python.algorithms"),
        (lambda: as_player(uniform, game).move(dealt(GinRules()).game, True), "game=rummy, but .* game=gin"),
    ]:
        with pytest.raises(InputError, match=cause):
            mistake()
    with pytest.raises(PlayerError, match=r"UniformRandomBot .* cannot play seat 0"):
        rummy_agents.watch(as_player(UniformRandomBot(1, chance), game), "greedy", rules=SHORT, show=None)
    uniform.action_probabilities = lambda state: {0: 0.2}
    with pytest.raises(PlayerError, match="add up to 1"):
        as_player(uniform, game).move(dealt(SHORT).game, True)


def test_the_work_for_a_move_does_not_grow_with_the_match(monkeypatch):
    def counted(episode, latest=None):
        read.append(len(entries := all_entries(episode, latest)))
        return entries

    all_entries, per_hand = Episode.entries, []
    monkeypatch.setattr(Episode, "entries", counted)
    for deals in (3, 30):
        read, game = [], loaded(Rules(max_turns=4, deals=deals))
        player = as_player(noting := Noting(game), game)
        rummy_agents.evaluate(player, "greedy", game.rules, deals=1)
        per_hand.append(sum(read) / deals)
        assert noting.states[-1].information_state_string().count("points") == deals - 1
    assert per_hand[1] < 2 * per_hand[0]


def test_a_player_that_the_last_release_pickled_plays_as_it_did():
    sample = Path(__file__).parents[1] / "samples" / "pickles-v2" / "openspiel-player.pickle.gz"
    player = pickle.loads(gzip.decompress(sample.read_bytes()))
    assert rummy_agents.evaluate(player, "greedy", deals=2).points_per_hand == -53.5
