"""A review finds planted blunders, leaves good moves alone, and knows only what the mover knew."""

import gzip
import json
import pickle
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import rummy_agents
from rummy_agents import review, watch
from rummy_env import Batch, Game, GinRules, InputError, ManipulationRules, Rules
from rummy_env.records import Record
from sample_games import first_legal, for_some_rules, played

SAMPLES = Path(__file__).parents[1] / "samples"
BRIEF = 0.02  # An effort.


def after(moves, hands, rules=None, **position):
    game = Game.from_position(rules or Rules(), hands, **position)
    for move in moves.split(","):
        game.play(move)
    return game


def greedy_hand(seed=1):
    return watch("greedy", "random", rules=Rules(max_turns=8), seed=seed, show=None)


BLUNDERS = {
    "leaves the card that goes rummy": after(
        "draw stock", ["4c 5c 6c 7d 7h 7s Th Jh Qh 2d", 10], discards="9s Kh"
    ),
    "throws a card of a meld away, and a win with it": after(
        "draw stock, discard 5c", ["4c 5c 6c 7d 7h 7s", *[6] * 5], Rules(players=6), discards="9s", stock="Kd"
    ),
    "breaks up gin": after(
        "draw stock, discard 5c",
        ["4c 5c 6c 7d 7h 7s Th Jh Qh Kh", 10],
        GinRules(),
        discards="2s 9s",
        stock="Kd",
    ),
}


@pytest.mark.parametrize("reviewer", [None, "expert"])
@pytest.mark.parametrize("game", BLUNDERS.values(), ids=BLUNDERS)
def test_a_planted_blunder_is_marked(game, reviewer):
    result = review(game, reviewer, effort=0.1)
    blunder = result.moves[-1]
    assert blunder.mistake and blunder.cost - blunder.noise > 10 and blunder.preferred != blunder.played


def test_in_manipulation_a_missed_win_is_marked_and_the_order_of_play_is_not():
    hands, table = ["4h 5h 9c", 10], [(1, "6h 7h 8h"), (1, "9d 9h 9s")]
    game = after(
        "draw stock, play 4h, play 5h, play 3h, end", hands, ManipulationRules(), melds=table, stock="3h"
    )
    *plays, missed = review(game, effort=0.3).moves[1:]
    assert [(v.preferred, v.cost, v.noise, v.mistake) for v in plays] == [
        (v.played, 0, 0, False) for v in plays
    ]
    assert (missed.preferred, missed.mistake) == ("play 9c", True)
    assert missed.turns == ("end the turn", "play 9c and go out")


def test_a_turn_is_judged_once_and_at_the_move_that_went_wrong():
    moves = "draw stock, knock, discard Kd, meld 8d 8h 8s, meld 4c 5c 6c, meld Th Jh Qh, pass"
    game = after(moves, ["4c 5c 6c 7c 8d 8h 8s Th Jh Qh", 10], GinRules(), discards="2s 9s", stock="Kd")
    result = review(game, "expert", effort=BRIEF)
    (slip,) = [verdict for verdict in result.moves[1:] if verdict.worlds]
    assert (slip.played, slip.turn, slip.mistake) == ("meld 4c 5c 6c", 1, True)
    assert slip.turns == (
        "meld 4c 5c 6c, meld Th Jh Qh and stop with deadwood 7",
        "meld 4c 5c 6c 7c, meld Th Jh Qh and go gin",
    )
    assert all(words in str(slip) and words in str(result) for words in slip.turns)


def test_a_draw_is_named_with_its_card():
    (verdict,) = review(BLUNDERS["leaves the card that goes rummy"], "greedy", effort=BRIEF).moves
    assert verdict.preferred_turn.startswith("take the discard Kh, meld ")


@pytest.mark.parametrize("options", [{}, {"hollywood": True}])
def test_bonuses_that_are_only_put_off_are_not_a_cost(options):
    """Gin now wins the game. After the slip the same player often wins it in a later hand."""
    hands, rules = ["4c 5c 6c 7d 7h 7s Th Jh Qh Kh", 10], GinRules(target_score=60, **options)
    before = after("draw stock", hands, rules, discards="2s 9s", stock="Ks")
    game, worlds = before.copy(), [before.resample(0, seed) for seed in range(500)]
    game.play("discard 5c")
    verdict = review(game, "expert", effort=0.2).moves[-1]
    firsts = [np.full(500, game.actions.parse(move)) for move in ("knock", "discard 5c")]
    gains = np.subtract(*(100 * Batch.from_games(worlds).play_out("expert", one)[:, 0] for one in firsts))
    assert verdict.preferred == "knock" and verdict.mistake
    assert abs(verdict.cost - gains.mean()) < 1.5 * verdict.noise + 3 * gains.std() / 500**0.5 < 100


def test_far_from_the_target_a_cost_is_that_of_the_hand():
    hands, moves = ["4c 5c 6c 7d 7h 7s Th Jh Qh Kh", 10], "draw stock, discard 5c"
    games = [after(moves, hands, GinRules(target_score=far), discards="2s 9s") for far in (None, 5000)]
    assert len({review(game, "expert", effort=BRIEF).moves[-1] for game in games}) == 1


def test_a_cost_that_is_certain_is_exact():
    """The defender has only to put three melds down to undercut, and passes instead."""
    hands = ["4c 5c 6c 7d 7h 7s Th Jh Qh 5d", "9d Td Jd 2d 2h 2s 8s 9s Ts Ah"]
    knock = "draw stock, knock, discard Ks, meld 4c 5c 6c, meld 7d 7h 7s, meld Th Jh Qh, pass"
    game = after(f"{knock}, pass", hands, GinRules(), discards="3s Kd", stock="Ks")
    (verdict,) = review(game, "expert", seat=1, effort=BRIEF).moves
    assert game.hand_points[1] == 5 - 63
    assert (verdict.cost, verdict.noise, verdict.mistake) == (25 + 5 - 1 - game.hand_points[1], 0, True)


@pytest.mark.parametrize("hands", [1, pytest.param(4, marks=pytest.mark.long)])
def test_the_reviewers_own_moves_are_seldom_marked_and_then_rightly(hands):
    """Its best moves cannot be marked, so here it draws them, and those that differ are played out.

    This fails if noise passes for cost: more are then marked, and other worlds do not bear them out.
    """
    verdicts = []
    for seed in range(hands):
        record = watch("champion-v0", "champion-v0", seed=seed, sample=True, show=None)
        result = review(record, "champion-v0", effort=0.1)
        verdicts += result.moves
        for marked in result.mistakes:
            again = review(record, "champion-v0", seat=marked.seat, seed=1, effort=0.2).moves
            assert next(one.cost - one.noise for one in again if one.move == marked.move) > 0
    assert sum(v.mistake for v in verdicts) <= max(1, len(verdicts) / 50) <= sum(v.cost > 0 for v in verdicts)


def test_the_noise_is_honest_where_two_moves_are_worth_the_same():
    """Hearts and spades are alike here, so the true cost is 0, though the worlds' results differ."""
    game = after("draw stock, discard Ks", ["2c 3c 5d 6d 9h 9s 4h 4s Kh Ks", 10], discards="Ad", stock="7c")
    verdicts = [review(game, _Fixed("discard Kh"), seed=seed, effort=0.01).moves[-1] for seed in range(40)]
    assert all(verdict.noise > 0 and verdict.worlds >= 64 for verdict in verdicts)
    assert 1 <= sum(abs(verdict.cost) > verdict.noise / 2 for verdict in verdicts) <= 24
    assert sum(abs(verdict.cost) > verdict.noise for verdict in verdicts) <= 6
    assert not any(verdict.mistake for verdict in verdicts)


class _Fixed:
    """Makes one move where it can, and notes all that it is shown."""

    def __init__(self, move):
        self.move, self.shown = move, []

    def act(self, game):
        self.shown.append(game)
        return self.move if game.actions.parse(self.move) in game.legal_actions() else game.legal_actions()[0]


@pytest.mark.parametrize(
    ("rules", "reviewer"),
    [
        *product([Rules(), Rules(players=4), GinRules()], ["champion-v0", "random", "search:60"]),
        (ManipulationRules(), "expert"),
    ],
)
def test_a_verdict_is_the_same_whatever_the_hidden_cards_were(rules, reviewer):
    game = played(rules, 14)
    while len(game.legal_actions()) < 4:
        game.play(game.legal_actions()[0])
    seat, verdicts, hidden = game.player, set(), set()
    for seed in range(3):
        twin = game.resample(seat, seed)
        hidden.add((*twin.hand(seat - 1 if seat else 1), *twin.stock))
        twin.play(next(a for a in game.legal_actions() if game.actions[a].verb in ("discard", "play")))
        verdicts.add(tuple(review(twin, reviewer, effort=0.005).moves))
    assert len(hidden) == 3 and len(verdicts) == 1
    assert verdicts.pop()[0].noise > 0


def test_the_reviewer_plays_its_own_seat_on():
    """Taking the upcard wins at once, but only for a player that then melds."""
    game = BLUNDERS["leaves the card that goes rummy"]

    def takes_and_never_melds(observations, masks):
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)

    own, other = (review(game, one, effort=0.1) for one in (takes_and_never_melds, _Fixed("draw discard")))
    assert own.moves[0].preferred == other.moves[0].preferred == "draw discard"
    assert (own.played_on_by, own.moves[0].mistake) == ("takes_and_never_melds", False)
    assert (other.played_on_by, other.moves[0].mistake) == ("expert-v0", True)


def test_a_reviewer_with_a_memory_sees_its_seats_real_decisions_alone():
    record, actor, calls = greedy_hand(), _Fixed("draw stock"), []

    def recurrent(observations, masks, starts):
        calls.append(starts.tolist())
        return masks.argmax(axis=1)

    moves = len(review(record, actor, seat=1, effort=BRIEF).moves)
    review(record, recurrent, seat=1, effort=BRIEF)
    assert [game.player for game in actor.shown] == [1] * moves
    assert calls == [[True]] + [[False]] * (moves - 1)


def test_a_ranked_policy_reviews():
    def ranked(observations, masks):
        return first_legal(observations, masks)

    ranked.encoding = "ranked"
    result = review(greedy_hand(), ranked, effort=BRIEF)
    assert result.played_on_by == "ranked" and any(verdict.noise for verdict in result.moves)


@for_some_rules
def test_every_move_gets_a_verdict_and_a_part_gets_the_same(rules):
    game = played(rules, 150)
    history, whole = game.history(0), review(game, "expert", effort=0.005)
    assert [(v.move, v.hand - 1, v.seat, v.played) for v in whole.moves] == [
        (place, move.deal, move.player, move.text) for place, move in enumerate(history)
    ]
    assert all(bool(v.worlds) == bool(v.played_turn) <= (v.played != v.preferred) for v in whole.moves)
    last = whole.moves[-1]
    part = review(game, "expert", seat=last.seat, hand=last.hand, effort=0.005)
    assert part.moves == [v for v in whole.moves if (v.hand, v.seat) == (last.hand, last.seat)]
    assert f"Only seat {last.seat}" in str(part) and "Only" not in str(whole)


def test_progress_is_reported_and_can_stop_the_review():
    shares = []
    review(greedy_hand(), "expert", effort=BRIEF, progress=shares.append)
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1) and len(set(shares)) > 10

    def stop(share):
        if share > 0.2:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        review(greedy_hand(), "expert", effort=BRIEF, progress=stop)


@pytest.mark.parametrize("name", ["record-v1.json", "gin-record-v1.json", "game-v1.json"])
def test_released_records_are_reviewed(name):
    assert len(review(SAMPLES / name, "expert", effort=0.002).moves) == len(
        Record.load(SAMPLES / name).actions
    )


def test_the_command_lists_mistakes_and_prints_the_format_of_the_sample(rummy):
    Record(BLUNDERS["breaks up gin"], ["<b>Ann", "Bob"]).save("hand.json")
    status, output, _ = rummy("review", "hand.json", "expert", "--effort", "0.1")
    assert status == 0 and output.splitlines()[-1].split()[:4] == ["1", "1", "2", "0"]
    assert "mistake  discard 5c  knock, discard " in output
    output = rummy("review", "hand.json", "expert-v0", "--effort", "0.1", "--json")[1]
    assert json.loads(output) == json.loads((SAMPLES / "review-v2.json").read_text("utf-8"))
    named = Record(BLUNDERS["breaks up gin"], ["a\x1b[2Jb", "Bob"])
    assert "a?[2Jb" in str(review(named, "expert", effort=BRIEF))
    assert "&lt;b&gt;Ann" in review("hand.json", "expert", effort=BRIEF)._repr_html_()


def test_the_command_writes_a_page_with_the_verdicts(rummy):
    Record(BLUNDERS["breaks up gin"]).save("hand.json")
    assert rummy("review", "hand.json", "expert-v0", "--effort", "0.1", "--out", "hand.html")[0] == 0
    cost = review("hand.json", "expert-v0", effort=0.1).mistakes[0].cost
    assert f"{cost:.1f}" in Path("hand.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.json"], "missing.json"),
        (["damaged.json"], "Cannot open the record damaged.json"),
        (["new.json"], "no moves"),
        (["hand.json", "champoin"], "Did you mean 'champion'"),
        (["hand.json", Path(rummy_agents.__file__).parent / "shipped/gin/champion-v0.safetensors"], "gin"),
        (["hand.json", "mine:broken"], "ZeroDivisionError"),
        (["hand.json", "mine:broken", "--out", "hand.gif"], "end it in .html"),
        (["hand.json", "mine:broken", "--out", "no/hand.html"], "no folder"),
        (["hand.json", "--seat", "2"], "seat must be from 0 to 1"),
        (["hand.json", "--hand", "2"], "hand must be from 1 to 1"),
        (["hand.json", "--effort", "nan"], "effort must be"),
    ],
)
def test_bad_input_is_refused_with_its_cause(refusal, own_module, words, cause):
    own_module("def broken(observations, masks): return 1 / 0")
    greedy_hand().save("hand.json")
    Record(Game()).save("new.json")
    Path("damaged.json").write_text(Path("hand.json").read_text("utf-8")[:-200], "utf-8")
    assert cause in refusal("review", *words)


def test_a_review_that_the_last_release_pickled_still_prints_and_draws():
    old = pickle.loads(gzip.decompress((SAMPLES / "review-v1.pickle.gz").read_bytes()))
    stored = json.loads((SAMPLES / "review-v1.json").read_text("utf-8"))["moves"]
    assert all(
        one.items() <= now.items() for one, now in zip(stored, old.review.to_dict()["moves"], strict=True)
    )
    assert "discard 5c  knock" in str(old.review) and "{agent} would knock." in old.to_html()


def test_only_a_record_is_reviewed():
    with pytest.raises(InputError, match="takes a record"):
        review(["draw stock"])
