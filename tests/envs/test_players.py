"""Every kind of player in an opponent's seat, and how strong and how honest the house bots are."""

import functools
import pickle
import threading
from collections import Counter
from itertools import islice

import gymnasium
import numpy as np
import pytest

from rummy_agents import evaluate
from rummy_env import Batch, IllegalMoveError, InputError, PlayerError, Rules, observation_slices
from rummy_env.games import spec_of
from rummy_env.players import HouseBot
from sample_games import (
    bot_move,
    first_legal,
    for_all_rules,
    for_every_game,
    played,
    positions,
)

THREE = Rules(players=3, max_turns=12)


def run(opponent, rules=THREE, size=4, steps=30, **keywords):
    """The observations of a learner who takes its first legal action."""
    env = gymnasium.make_vec("rummy_env:Rummy-v0", size, rules=rules, opponent=opponent, **keywords)
    (_, infos), seen = env.reset(seed=0), []
    for _ in range(steps):
        observations, *_, infos = env.step(infos["action_mask"].argmax(axis=1))
        seen.append(observations)
    return np.array(seen)


class Actor:
    def __init__(self, answer=lambda game: game.legal_actions()[0]):
        self.answer = answer

    def act(self, game):
        return self.answer(game)


@for_every_game
def test_one_behaviour_plays_alike_in_every_form(rules):
    as_text = Actor(lambda game: game.describe(game.legal_actions()[0]))
    expected = run(first_legal, rules)
    for form in (Actor(), as_text, [first_legal, Actor()], lambda _, masks: masks.argmax(axis=1).tolist()):
        assert np.array_equal(run(form, rules), expected)
    assert not np.array_equal(run("greedy", rules), expected)


@for_every_game
def test_a_bot_plays_alike_by_each_name_and_with_history(rules):
    expected = run("expert", rules)
    assert np.array_equal(run("expert-v0", rules), expected)
    assert np.array_equal(run(HouseBot("expert", rules), rules, history=True), expected)


def test_an_actor_gets_a_resampled_copy_with_the_history():
    env, handed = None, []

    def answer(game):
        handed.append((game.copy(), env.unwrapped.game.copy()))
        game.play(action := game.legal_actions()[0])  # It is a copy, so this does no harm.
        return action

    env = gymnasium.make("rummy_env:Rummy-v0", opponent=Actor(answer), seat=0).unwrapped
    env.reset(seed=0)
    for _ in range(12):
        env.step(env.action_masks().argmax())
    assert len(handed) > 6
    for copy, true in handed:
        assert copy.hand(1) == true.hand(1) and copy.history(1) == true.history(1)
        assert copy.hand(0) != true.hand(0) and copy.stock != true.stock


def test_an_actor_at_many_tables_also_gets_the_history():
    def answer(game):
        assert sum(move.text.startswith("discard") for move in game.history(game.player)) == game.turn
        return game.legal_actions()[0]

    run(Actor(answer))


def test_a_policy_with_memory_is_told_tables_seats_and_starts():
    parts, calls = observation_slices(THREE), Counter()

    def policy(observations, masks, tables, seats, starts):
        turns = np.rint(observations[:, parts["turn"]][:, 0] * THREE.max_turns)
        drawing = observations[:, parts["phase"]][:, 0] == 1
        assert (seats == turns % 3).all() and (starts == (drawing & (turns < 3))).all()
        calls.update(tables[starts].tolist())
        return masks.argmax(axis=1)

    run(policy)
    assert sorted(calls) == [0, 1, 2, 3] and min(calls.values()) > 4
    env = gymnasium.make("rummy_env:Rummy-v0", rules=THREE, opponent=policy, seat=2)
    calls.clear()
    env.reset(seed=0)
    env.reset()
    assert calls == {0: 4}


@pytest.mark.parametrize("form", [list, dict])
def test_opponents_are_drawn_by_weight_for_each_seat_and_episode(form):
    drawn = np.full((2, 3000, 2), -1)

    def named(number):
        def policy(observations, masks, tables, seats):
            drawn[episode, tables, seats] = number
            return masks.argmax(axis=1)

        return policy

    pool = form([(named(0), 3), (named(1), 1.0), (named(2), 0)])
    env = gymnasium.make_vec("rummy_env:Rummy-v0", 3000, players=3, seat=2, opponent=pool)
    for episode in range(2):
        env.reset(seed=None if episode else 0)
    assert set(drawn.ravel()) == {0, 1} and drawn.mean() == pytest.approx(1 / 4, abs=0.02)
    assert drawn.prod(axis=0).mean() == pytest.approx(1 / 16, abs=0.015)
    assert drawn.prod(axis=2).mean() == pytest.approx(1 / 16, abs=0.015)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64, np.uint8])
def test_weights_may_be_numpy_numbers(kind):
    env = gymnasium.make_vec("rummy_env:Rummy-v0", 2)
    env.set_opponents(dict(zip(["greedy", "expert"], np.array([200, 100], kind), strict=True)))
    assert env.opponents == [("greedy", 200), ("expert", 100)]


@pytest.mark.parametrize(
    ("opponent", "cause"),
    [
        (None, "None is not a player"),
        (Actor, "is a class"),
        ("champion", "rummy_agents.load"),
        ({}, "empty"),
        ([("greedy", 0)], "all 0"),
        *(([("greedy", weight)], "weight must be") for weight in (-1, np.nan, np.inf, 10**400, True, "1")),
    ],
)
def test_what_is_no_opponent_is_refused(opponent, cause):
    with pytest.raises(InputError, match=cause):
        run(opponent)


@pytest.mark.parametrize(
    ("opponent", "cause", "is_illegal"),
    [
        (lambda _, masks: masks.argmin(axis=1), "cannot play 'meld Ac Ad Ah'", True),
        (lambda _, masks: np.full(len(masks), 600), "600 is out of range", True),
        (lambda _, masks: np.zeros(len(masks)), "whole numbers", True),
        (lambda _, masks: masks, "shape", True),
        (lambda _, masks: 1 / 0, "raised ZeroDivisionError", False),
        (Actor(lambda game: "discard Ac"), "cannot play 'discard Ac'", True),
        (Actor(lambda game: "fold"), "gave no legal move. Unknown move 'fold'", True),
        (Actor(lambda game: None), "whole number", True),
        (Actor(lambda game: 1 / 0), "Actor raised ZeroDivisionError", False),
    ],
)
def test_a_failing_player_is_named_with_its_position(opponent, cause, is_illegal):
    with pytest.raises(PlayerError, match=f"^The player .*{cause}") as caught:
        run(opponent, seat=2)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.game.player, error.game.turn) == (0, 0)
    assert isinstance(error, IllegalMoveError) == is_illegal


@pytest.mark.parametrize("size", [None, 2])
def test_a_step_that_an_opponent_cut_short_needs_a_reset(size):
    failures = [KeyboardInterrupt]

    def policy(observations, masks):
        if failures:
            raise failures.pop()
        return masks.argmax(axis=1)

    make = gymnasium.make if size is None else functools.partial(gymnasium.make_vec, num_envs=size)
    env = make("rummy_env:Rummy-v0", opponent=policy, seat=0).unwrapped

    def take_turns():
        for _ in range(10):
            env.step(env.action_masks().argmax(axis=-1))

    env.reset(seed=0)
    with pytest.raises(KeyboardInterrupt):
        take_turns()
    with pytest.raises(InputError, match=r"call reset\(\)"):
        take_turns()  # Otherwise the learner's action would be played in the opponent's seat.
    env.reset()
    take_turns()


@for_all_rules
def test_no_house_bot_s_move_depends_on_hidden_cards(rules):
    names, moves = spec_of(rules).bots, set()
    bots, twins = ([HouseBot(name, rules, seed=1) for name in names] for _ in range(2))
    for seed in range(4):
        for number, game in enumerate(islice(positions(rules, seed), 250)):
            other = game.resample(game.player, seed=number)
            chosen = [bot.act(game) for bot in bots]
            assert chosen == [bot.act(other) for bot in twins]
            moves.update(game.actions[action].verb for action in chosen)
    assert moves >= (
        {"draw", "play", "name"} if rules.game == "manipulation" else {"draw", "meld", "discard"}
    )


def test_a_bot_has_no_move_in_a_finished_game():
    with pytest.raises(InputError, match="game is over"):
        HouseBot("greedy", THREE).act(played(THREE, 10**6))


@pytest.mark.parametrize(("opponent", "least"), [("greedy", 7), ("holder", 0), ("timed", 0)])
def test_expert_is_the_yardstick(opponent, least):
    assert evaluate("expert", opponent, deals=1000).ci95[0] > least


class Remembering:
    """Notes its hand at the draw, and looks for it again at its next move."""

    def __init__(self, log):
        self.noted, self.log = None, log

    def act(self, game):
        hand = set(game.hand(game.player))
        if self.noted is not None:
            self.log(self.noted < hand)
        self.noted = hand if game.phase == "draw" else None
        return game.legal_actions()[0]


def test_an_actor_s_memory_is_of_its_own_table():
    found = []
    run(Remembering(found.append))  # A copy keeps a built-in method as it is.
    assert len(found) > 50 and all(found)
    found.clear()
    shared = Remembering(found.append)
    shared.has_memory = False
    run(shared)
    assert not all(found)


class Peeking:
    """Tells whether it was shown another seat's cards in the turn before."""

    def __init__(self, log):
        self.seat, self.turn, self.log = None, None, log

    def act(self, game):
        if self.seat is not None and 0 < game.turn - self.turn < game.rules.players:
            self.log(self.seat != game.player)
        self.seat, self.turn = game.player, game.turn
        return game.legal_actions()[0]


def play_single(opponent):
    env = gymnasium.make("rummy_env:Rummy-v0", rules=THREE, opponent=opponent)
    _, info = env.reset(seed=0)
    for _ in range(5):
        *_, info = env.step(info["action_mask"].argmax())


def play_batch(player):
    batch = Batch(Rules(), 1, history=True)
    batch.reset(seed=0)
    for _ in range(8):
        batch.step(batch.ask(player))


@pytest.mark.parametrize(
    "play",
    [play_single, play_batch, lambda actor: run(actor, steps=5), lambda actor: run([{actor: 1}], steps=5)],
    ids=["single", "batch", "vector", "mixture"],
)
def test_no_object_with_memory_sees_two_hands_of_a_deal(play):
    peeks = []
    play(Peeking(peeks.append))
    assert not any(peeks)
    shared = Peeking(peeks.append)
    shared.has_memory = False
    play(shared)
    assert any(peeks)


def test_an_actor_that_cannot_be_copied_may_have_several_tables_but_only_one_seat():
    actor = Actor()
    actor.lock = threading.Lock()
    with pytest.warns(UserWarning, match="cannot be copied.*has_memory = False"):
        assert np.array_equal(run(actor, Rules()), run(first_legal, Rules()))
    for play in (run, play_single, play_batch):
        with pytest.raises(InputError, match=r"cannot be copied.*two hands.*has_memory = False"):
            play(actor)


@for_every_game
def test_a_batch_can_ask_any_player(rules):
    def starting(observations, masks, starts):
        seen.append(bool(starts[0]))
        return masks.argmax(axis=1)

    batch, seen = Batch(rules, 3), []
    for _ in range(8):
        assert batch.ask("expert").tolist() == [bot_move(batch.game(row), "expert") for row in range(3)]
        assert batch.ask(Actor()).tolist() == batch.ask(first_legal).tolist()
        batch.step(batch.sample())
    for _ in range(12):
        batch.step(batch.ask(starting))
    assert sum(seen) == 2 and pickle.loads(pickle.dumps(batch)).size == 3
