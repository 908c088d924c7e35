"""Our games under OpenSpiel's own checks and algorithms, and what their states give away."""

import copy
import pickle
import random
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts
from open_spiel.python.observation import make_observation
from spiel_games import dealt, loaded, states

from rummy_env import Game, GinRules, IllegalMoveError, InputError, Rules
from rummy_env.render._view import CARD_IN_TEXT
from sample_games import for_all_rules, for_both_games, for_every_game, payoffs


def sampler(seed):
    return pyspiel.UniformProbabilitySampler(seed, 0.0, 1.0)


def all_that_is_shown(state, seat):
    strings = state.information_state_string(seat), state.observation_string(seat)
    return *strings, state.observation_tensor(seat), state.legal_actions(seat), state.returns()


@pytest.mark.parametrize(
    "name",
    [
        "rummy_v0(max_turns=10)",
        pytest.param("rummy_v0", marks=pytest.mark.long),
        pytest.param("gin_rummy_v0", marks=pytest.mark.long),
        "rummy_v0(encoding=cards,max_turns=4)",
        "gin_rummy_v0(encoding=ranked,max_turns=10)",
        "rummy_v0(players=4,deals=2,max_turns=8)",
        "gin_rummy_v0(deals=2,max_turns=6)",
        "manipulation_v0",
    ],
)
def test_openspiels_own_checks_pass(name):
    pyspiel.random_sim_test(pyspiel.load_game(name), num_sims=1, serialize=True, verbose=False)


@for_all_rules
def test_the_parameters_are_the_fields_of_the_rules(rules):
    game = loaded(rules)
    assert game.rules == rules == pyspiel.load_game(str(game)).rules
    assert set(game.get_type().parameter_specification) == {
        "encoding",
        *(field.name for field in fields(rules)),
    }
    assert game.get_type().max_num_players == {"rummy": 6, "gin": 2, "manipulation": 5}[rules.game]
    assert not game.get_type().provides_information_state_tensor


@for_all_rules
def test_a_state_follows_the_game_of_its_seed(rules):
    ours = Game(rules, seed=258)
    for state in states(rules, seed=258):
        for action in state.history()[8 + len(ours.history(0)) :]:
            ours.play(action)
        assert state.legal_actions() == ours.legal_actions()
        assert np.array_equal(state.observation_tensor(1), ours.observe(1))
        assert state.is_terminal() or (state.current_player() == ours.player and not any(state.returns()))
    assert ours.is_over and state.returns() == pytest.approx(payoffs(ours, "points"))
    assert len(state.history()) <= state.get_game().max_history_length()


@pytest.mark.parametrize("name", ["rummy_v0", "gin_rummy_v0"])
def test_a_seeded_rl_environment_repeats_itself(name):
    def episode(seed):
        env = rl_environment.Environment(name, max_turns=10)
        env.seed(seed)
        steps = [env.reset()]
        while not steps[-1].last():
            steps.append(env.step([steps[-1].observations["legal_actions"][steps[-1].current_player()][0]]))
        return [step.observations["info_state"] for step in steps]

    assert episode(1) == episode(1) != episode(2)


@pytest.mark.parametrize("use_observation_string", [False, True])
@pytest.mark.parametrize("rules", [Rules(max_turns=3, deals=2), GinRules(max_turns=3, deals=2)])
def test_ismcts_plays_a_match(rules, use_observation_string):
    state, chance = loaded(rules).new_initial_state(), np.random.RandomState(0)
    evaluator = mcts.RandomRolloutEvaluator(1, chance)
    bot = ismcts.ISMCTSBot(
        state.get_game(), evaluator, 2, 6, random_state=chance, use_observation_string=use_observation_string
    )
    pyspiel.evaluate_bots(state, [bot, bot], 0)
    assert state.game.hands_played == 2


@for_all_rules
def test_a_resampled_state_shows_its_seat_the_same_and_holds_other_cards(rules):
    differed = set()
    for number, state in enumerate(states(rules)):
        seat = number % rules.players
        if number % 3 and state.game.phase not in ("meld", "layoff"):
            continue
        world = state.resample_from_infostate(seat, sampler(number))
        assert all_that_is_shown(world, seat) == all_that_is_shown(state, seat)
        assert world.history() == []
        differed.add(world.game.hand(seat - 1 if seat else 1) != state.game.hand(seat - 1 if seat else 1))
    assert True in differed


@for_every_game
def test_nothing_of_the_true_cards_is_left_in_a_resampled_state(rules):
    """Two worlds that differ only in hidden cards give the same bytes, so neither can be told from them."""
    *_, state = states(rules, moves=9)
    twin = state.resample_from_infostate(0, sampler(1))
    assert twin.game.hand(1) != state.game.hand(1)
    first, second = (one.resample_from_infostate(0, sampler(2)) for one in (state, twin))
    assert first.serialize() == second.serialize()
    assert first.information_state_string(1) == second.information_state_string(1)


@for_both_games
def test_a_seats_string_names_exactly_the_cards_that_it_saw(rules):
    seen = set()
    for state in states(rules, seed=3):
        game = state.game
        seen |= {
            *game.hand(0),
            *game.shown(1),
            *game.discards,
            *(c for meld in game.melds for c in meld.cards),
        }
        assert set(CARD_IN_TEXT.findall(state.information_state_string(0))) == seen
    assert game.melds and len(seen) < 52


@for_all_rules
def test_a_seat_forgets_nothing_even_after_a_resample(rules):
    before, hands = "", 0
    for state in states(rules):
        string = state.information_state_string(1)
        assert string.startswith(before) and string != before
        if not before or (state.game.hands_played > hands and not state.is_terminal()):
            hand, pile = " ".join(state.game.hand(1)), " ".join(state.game.discards)
            assert string.endswith(f"hand {hand}, discards {pile}")
        before, hands = string, state.game.hands_played
    *_, state = states(rules, moves=5)
    world = state.resample_from_infostate(1, sampler(0))
    world.apply_action(world.legal_actions()[0])
    again = world.resample_from_infostate(1, sampler(1))
    assert again.information_state_string(1).startswith(state.information_state_string(1) + "\n")
    assert " ".join(again.game.hand(0)) in again.information_state_string(0)


def test_resampling_before_the_deal_keeps_no_byte_of_the_seed():
    state = loaded(Rules()).new_initial_state()
    for _ in range(7):
        state.apply_action(7)
    world = state.resample_from_infostate(0, sampler(0))
    assert world.is_chance_node() and len(world.history()) == 7 and world.history() != state.history()
    assert world.information_state_string(0) == state.information_state_string(0)


@pytest.mark.parametrize(
    "clone", [lambda s: s.clone(), copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]
)
@pytest.mark.parametrize("resampled", [False, True])
def test_a_copy_is_exact_and_independent(clone, resampled):
    *_, state = states(Rules(deals=2, max_turns=4), moves=3)
    state = state.resample_from_infostate(0, sampler(0)) if resampled else state
    other, text, chance = clone(state), str(state), random.Random(0)
    while not other.is_terminal():
        other.apply_action(chance.choice(other.legal_actions()))
    assert str(state) == text
    for action in other.history()[len(state.history()) :]:
        state.apply_action(action)
    assert all_that_is_shown(state, 0) == all_that_is_shown(other, 0)


def test_a_pickle_opens_in_a_process_that_has_not_registered_the_games_and_it_exits_cleanly():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).rules.players)"
    done = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps(loaded(Rules(3))), capture_output=True
    )
    assert (done.returncode, done.stdout.strip()) == (0, b"3"), done.stderr


def test_bad_input_names_its_cause_and_changes_nothing():
    with pytest.raises(pyspiel.SpielError, match="Unknown parameter 'oklahoma'"):
        pyspiel.load_game("rummy_v0(oklahoma=True)")
    with pytest.raises(InputError, match="players must be from 2 to 6"):
        pyspiel.load_game("rummy_v0", {"players": 0})
    with pytest.raises(InputError, match="plain, cards, ranked"):
        pyspiel.load_game("rummy_v0(encoding=sorted)")
    with pytest.raises(InputError, match="deals must be from 1"):
        pyspiel.load_game("gin_rummy_v0", {"deals": -1})
    state, new = dealt(Rules()), loaded(Rules()).new_initial_state()
    before = state.serialize(), new.serialize()
    for mistake, error, cause in [
        (lambda: state.apply_action(459), IllegalMoveError, "a turn starts with a draw"),
        (lambda: state.apply_action(600), IllegalMoveError, "out of range"),
        (lambda: state.resample_from_infostate(2, sampler(0)), InputError, "player must be from 0 to 1"),
        (lambda: state.information_state_string(2), pyspiel.SpielError, "player"),
        (lambda: new.apply_action(256), InputError, "chance outcome must be from 0 to 255"),
        (lambda: new.game, InputError, "not dealt yet"),
    ]:
        with pytest.raises(error, match=cause):
            mistake()
    assert (state.serialize(), new.serialize()) == before
    *_, ended = states(Rules(max_turns=2))
    with pytest.raises(IllegalMoveError, match="the game is over"):
        ended.apply_action(0)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delitem(sys.modules, "rummy_env.openspiel")
    with pytest.raises(ImportError, match="extra `openspiel`"):
        import rummy_env.openspiel  # noqa: F401


def test_an_observer_that_it_lacks_is_none_so_a_playthrough_can_be_made():
    from open_spiel.python.algorithms.generate_playthrough import playthrough

    name = "rummy_v0(max_turns=2)"
    public = pyspiel.IIGObservationType(perfect_recall=False, private_info=pyspiel.PrivateInfoType.NONE)
    assert make_observation(pyspiel.load_game(name), public) is None
    assert "IsTerminal() = True" in playthrough(name, None, seed=0)
