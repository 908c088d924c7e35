"""Manipulation's `ranked` encoding, and `expert-v1`, which chooses among the same turns."""

import functools
import hashlib
import itertools
import pickle
import random

import numpy as np
import pytest

from doc_tables import names, table
from manipulation_games import after, position, without_a_stock
from rummy_agents import advise, load, review
from rummy_agents._viewing.advice import Option
from rummy_agents._viewing.answers import _hinted
from rummy_agents._viewing.session import PlaySession
from rummy_env import Batch, Game, IllegalMoveError, ManipulationRules, action_slices, observation_slices
from rummy_env._games.manipulation import locks, ranked
from rummy_env.cards import DECK
from sample_games import bot_move

RULES = ManipulationRules()
ACTIONS = action_slices(RULES, "ranked")
FINISH, END, PLAY_ALL, FIRST_LOCK, FIRST_BAND, PLAY_LITTLE, DRAW = (part.start for part in ACTIONS.values())

for_each_table_size = pytest.mark.parametrize("players", [2, 3, 4, 5])


@functools.cache
def endings(players, hands=3):
    """Positions near and after the stock's end, in mid-turn too, of hoarders that often slip."""
    found, chance = [], random.Random(players)
    for seed in range(hands):
        game = Game(ManipulationRules(players, ace_high=seed != 1), seed)
        while not game.is_over:
            is_ending = len(game.stock) < 3
            found += [game.copy()] * is_ending
            is_random = is_ending and chance.random() < 0.3
            game.play(chance.choice(game.legal_actions()) if is_random else bot_move(game, "expert"))
    return found[:: 1 if players == 2 else 6]


def turn_inputs(game, action):
    rows = game.observe(game.player, "ranked")[observation_slices(RULES, "ranked")["turns"]]
    return dict(zip(ranked.TURN, rows.reshape(-1, len(ranked.TURN))[action - END], strict=True))


def finding(game, name):
    return game.observe(game.player)[observation_slices(game.rules)[name]][0]


def played_on(game, action):
    (later := game.copy()).play(action, "ranked")  # A `Game` checks each of the moves.
    return later


@for_each_table_size
def test_every_action_is_a_whole_legal_turn_and_a_win_can_be_taken(players):
    seen = set()
    for game in endings(players):
        actions = game.legal_actions("ranked")
        assert actions and (FINISH in actions) == bool(finding(game, "can_finish"))
        for action in actions:
            later = played_on(game, action)
            assert action == DRAW or later.is_over or later.player != game.player
            if action == FINISH:
                count = sum(int(locks.POINTS[card.id]) for card in later.hand(game.player))
                assert later.is_over and count == round(6 * finding(game, "least_left"))
        seen.update(actions)
    assert seen >= {FINISH, END, PLAY_ALL, FIRST_BAND + 1, PLAY_LITTLE, DRAW}
    assert (FIRST_LOCK in seen) == (players == 2)


@for_each_table_size
def test_hidden_cards_change_nothing_in_the_ending(players):
    def shown(game):
        moves = [game.describe(action, "ranked") for action in game.legal_actions("ranked")]
        return game.observe(game.player, "ranked").tolist(), moves, bot_move(game.copy(), "expert")

    redealt = 0
    for number, game in enumerate(endings(players)[::3]):
        world, waiting = game.resample(game.player, number), (game.player + 1) % players
        assert shown(world) == shown(game)
        assert np.array_equal(
            game.resample(waiting, number).observe(waiting, "ranked"), game.observe(waiting, "ranked")
        )
        redealt += world.hand(waiting) != game.hand(waiting)
    assert redealt or players == 2


def test_the_risk_that_a_turn_shows_is_what_the_rival_then_finds():
    risks = []
    for game in endings(2):
        for action in set(game.legal_actions("ranked")) - {FINISH, DRAW} if not game.stock else ():
            if not (later := played_on(game, action)).is_over:
                risks.append(turn_inputs(game, action)["risk"])
                assert risks[-1] == finding(later, "can_finish")
    assert set(risks) == {0, 1}


def most_points(game):
    """By trying every set of cards that the mask allows."""
    best = 0 if {"end", "draw stock"} & set(map(game.describe, game.legal_actions())) else -1000
    for move in (move for move in game.legal_actions() if game.actions[move].verb == "play"):
        later = after(game.copy(), game.describe(move))
        best = max(best, int(locks.POINTS[move]) + most_points(later))
    return best


@pytest.mark.parametrize(
    ("melds", "hand", "players"),
    [
        ("7c 7d 7h 7s", "5c 6c 8d 9d Kd", 2),  # The set can spare only one card.
        ("4c 5c Jo=6c", "6c Kh Qh 2s 2d 9s", 2),
        ("4c 5c 6c", "Jo 3d 4d Kh Ks 9s", 2),
        ("4c 5c 6c | 4c 5c 6c", "7c 7c 3c Kd", 3),
    ],
)
def test_playing_all_plays_the_most_points(melds, hand, players):
    game = position(melds, hand, players=players)
    before, later = (
        sum(locks.POINTS[card.id] for card in one.hand(0)) for one in (game, played_on(game, PLAY_ALL))
    )
    assert before - later == most_points(game) > 0


@pytest.mark.parametrize("ace_high", [False, True])
def test_the_quick_guess_finds_just_the_cards_of_melds_of_three(ace_high):
    def is_meld(cards):
        ranks = sorted(card.rank for card in cards)
        in_a_row = ranks == list(range(ranks[0], ranks[0] + 3)) or (ace_high and ranks == [0, 11, 12])
        return len(set(ranks)) == 1 or (in_a_row and len({card.suit for card in cards}) == 1)

    for seed in range(30):
        cards = random.Random(seed).sample(DECK, 22)
        melded = {card for three in itertools.combinations(cards, 3) if is_meld(three) for card in three}
        faces = [sum(1 << card.id for card in some) for some in (cards, melded)]
        assert locks.in_melds(faces[0], ace_high) == faces[1]


def test_the_expert_sheds_many_cards_and_keeps_the_rival_from_finishing():
    shed, lost_by_playing_all = [], 0
    for game in endings(2):
        if game.stock or finding(game, "has_played") or finding(game, "can_finish"):
            continue
        later = game.copy()
        while later.player == game.player and not later.is_over:
            later.play(bot_move(later, "expert"))
        if not later.is_over and not finding(later, "can_finish") and finding(game, "playable_cards"):
            shed.append(len(game.hand(game.player)) - len(later.hand(game.player)))
            lost_by_playing_all += finding(played_on(game, PLAY_ALL), "can_finish")
    assert max(shed) > 5 and lost_by_playing_all > len(shed) / 2


@pytest.mark.parametrize("players", [2, 4])
def test_the_expert_plays_alike_whether_or_not_it_was_asked_before(players):
    game, mid_turn = Game(ManipulationRules(players), 1), 0
    while not game.is_over:
        move = bot_move(game, "expert")
        if not game.stock:
            assert bot_move(Game.from_json(game.to_json()), "expert") == move
            mid_turn += finding(game, "has_played")
        game.play(move)
    assert mid_turn > 10


def test_a_huge_hand_that_must_keep_much_can_still_play():
    game = without_a_stock(ManipulationRules(3), ["Ac 2c 3c " + "Kc Kd Jc Jd 9c 9d 7c 7d Qh Qs Th Ts " * 2])
    assert game.describe(PLAY_ALL, "ranked") == "play 3c, play 2c, play Ac, end"


def test_a_masked_action_is_refused_by_name():
    with pytest.raises(IllegalMoveError, match=r"'play all that fits' \(ranked action 2\).*only \[11\]"):
        Game(RULES).play(PLAY_ALL, "ranked")


@pytest.mark.filterwarnings("ignore:.*was not trained with")
def test_a_hint_is_the_whole_turn_that_the_agent_would_play():
    champion, turns = load("champion", RULES), 0
    for game in endings(2)[::4]:
        action = champion(game.observe(game.player, "ranked")[None], game.action_mask("ranked")[None])[0]
        advice = advise(game)
        assert ", ".join([advice.moves[0].move, *advice.then]) == game.describe(action, "ranked")
        turns += len(advice.then) > 1
    assert turns and advice.agent == "champion-v0" and advice.value is not None


def test_a_hint_gives_no_whole_turn_the_probability_of_its_first_card():
    game = Game.from_position(RULES, ["4c 5c 6c 2d", 10], stock="9h")
    game.play("draw stock")
    option = Option("play 4c", 0.25)
    assert "%" not in _hinted(game, option, ["play 5c", "play 6c", "end"])
    assert _hinted(game, option, None) == "start with 4c (25.0%)"


def test_a_hint_that_is_followed_in_another_order_stands_and_is_no_mistake():
    session, longest = PlaySession(["expert"], RULES, 0, 5, "champion"), 0
    while not session.game.is_over:
        turn = [session.hint().moves[0].move, *session.hint().then]
        plays = [move for move in turn if move.startswith("play")]
        for move in reversed(plays):
            session.play(move)
        for move in turn[len(plays) :]:
            assert session.hint().moves[0].move == move
            session.play(move)
        longest = max(longest, len(plays))
    verdicts = review(session.record(), seat=0, effort=0.01).moves
    assert longest > 5 and all(verdict.played == verdict.preferred for verdict in verdicts)


@pytest.mark.parametrize(("players", "pinned"), [(2, "be7df64f1dd1574f"), (5, "b98291fa0b7b8a35")])
def test_seeded_play_never_changes(players, pinned):
    batch = Batch(ManipulationRules(players), 4, seed=7, encoding="ranked")
    step, digest = batch.reset(), hashlib.sha256()
    for _ in range(200):
        step = batch.step(np.where(step.masks[:, DRAW], DRAW, batch.sample()))
        digest.update(step.observations.tobytes() + step.masks.tobytes() + step.rewards.tobytes())
    assert digest.hexdigest()[:16] == pinned
    assert pickle.loads(pickle.dumps(batch)).sample().tolist() == batch.sample().tolist()


def test_the_docs_list_every_slice_and_input():
    def lengths(slices):
        return [(name, part.stop - part.start) for name, part in slices.items()]

    actions = [(row[0], int(row[2])) for row in table("The actions of `ranked`", "manipulation.md")]
    assert actions == lengths(ACTIONS)
    *context, short, turns = table("The observation of `ranked`", "manipulation.md")
    found, listed = lengths(observation_slices(RULES, "ranked")), [(row[0], int(row[1])) for row in context]
    assert found[: len(listed)] == listed and found[-1] == (turns[0], int(turns[1]))
    assert sum(length for _, length in found[len(listed) : -1]) == int(short[1])
    assert tuple(names(table("The inputs of a turn", "manipulation.md"))) == ranked.TURN
