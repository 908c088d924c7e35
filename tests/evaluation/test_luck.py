"""Taking the luck of the draws out of a score adds no bias, and narrows the interval."""

import json

import numpy as np
import pytest

from rummy_agents import evaluate
from rummy_agents._evaluation.intervals import RatioWithoutLuck
from rummy_agents._evaluation.luck import judge_for, luck_of
from rummy_env import DECK, Game, GinRules, ManipulationRules, Rules
from rummy_env._tables import TableArray
from rummy_env._tables.draws import hidden_draws
from rummy_env.game import episode_of

both_games = pytest.mark.parametrize("rules", [Rules(), GinRules()], ids=["rummy", "gin"])


def logged(games):
    array = TableArray(games[0].rules, len(games), history=True)
    array.copy_games(games)
    for row, game in enumerate(games):
        array.log.write(row, episode_of(game))
    return array


def rows_of(agent, rules, deals):
    result = evaluate(agent, "expert", rules, deals, seed=5, adjust_luck=True, rows="rows.csv")
    return result, np.genfromtxt("rows.csv", delimiter=",", names=True)


def without_luck(points, hands, luck):
    score = RatioWithoutLuck(-300, 300)
    score.add(np.arange(len(points)), points, hands, luck)
    return score.ratio()


@pytest.mark.parametrize("share_used", [0, 0.4, 1])
def test_it_is_unbiased_and_no_wider_however_much_of_its_luck_a_player_uses(share_used):
    luck, noise = 20 * (np.random.default_rng(0).exponential(size=(2, 1500, 100)) - 1)
    points = 6 + share_used * luck + noise
    scores = [without_luck(one, 2, own) for one, own in zip(points, luck, strict=True)]
    values = np.array([score.value for score in scores])
    assert abs(values.mean() - 3) < 3 * values.std() / len(values) ** 0.5
    assert values.var() < 1.1 * (noise.mean(axis=1) / 2).var()
    assert 0.92 < np.mean([score.ci95[0] < 3 < score.ci95[1] for score in scores]) < 0.97


@both_games
def test_over_all_the_cards_that_could_come_the_luck_is_zero_and_going_out_is_the_luckiest(rules):
    hands = ["4c 5c 6c 7d 7h 7s Th Jh Qh 9s", "2d 2h 3s 4d 5s 6h 8c Tc Qs Kc"]
    stock = [card for card in DECK if card not in " ".join([*hands, "Kd"])]
    games = [Game.from_position(rules, hands, discards="Kd", stock=[card]) for card in stock]
    for game in games:
        for move in ["pass", "pass"] * (rules.game == "gin") + ["draw stock"]:
            game.play(move)
    own, other = (luck_of(judge_for(rules), logged(games), np.full(len(games), seat)) for seat in (0, 1))
    assert abs(own.mean()) < 1 / 16 and own.tolist() == (-other).tolist()
    assert stock[own.argmax()] in ("3c", "7c", "9h", "Kh") and own.max() > 10


@pytest.mark.parametrize("recycle", ["turn", "shuffle"])
def test_a_draw_counts_unless_its_card_could_be_known(recycle):
    game = Game(Rules(recycle=recycle), 0)
    for _ in range(40):
        game.play("draw stock")
        game.play(game.legal_actions()[-1])
    sizes = [len(draws.tables) for draws in hidden_draws(logged([game]), np.array([0]))]
    assert sizes == [*range(31, 0, -1), *([] if recycle == "turn" else range(31, 22, -1))]


def test_the_plain_score_stays_and_the_rows_give_the_adjusted_one(rummy):
    rules = Rules(3, deals=2)
    result, rows = rows_of("greedy", rules, 3)
    assert result.points_per_hand == evaluate("greedy", "expert", rules, 3, seed=5).points_per_hand
    assert result.luck_adjusted == without_luck(rows["points"], rows["hands"], rows["luck"]).value
    assert rows["luck"].all()
    printed = json.loads(rummy("eval", "greedy", "expert", "--deals", "2", "--adjust-luck", "--json")[1])
    assert printed["luck_judge"] == "champion-v1" and len(printed["luck_adjusted_ci95"]) == 2


def test_a_game_without_a_judge_is_refused():
    with pytest.raises(ValueError, match="not in manipulation"):
        evaluate("greedy", "greedy", ManipulationRules(), adjust_luck=True)


@pytest.mark.long
@both_games
@pytest.mark.parametrize(("agent", "most_variance"), [("champion", 0.55), ("random", 1)])
def test_it_is_unbiased_and_its_interval_covers(rules, agent, most_variance):
    result, rows = rows_of(agent, rules, 3000 if agent == "champion" else 1000)
    truth = evaluate(agent, "expert", rules, 30_000, seed=6).points_per_hand
    whole = without_luck(rows["points"], 2, rows["luck"])
    variance = (np.ptp(whole.ci95) / np.ptp(result.ci95)) ** 2
    samples = np.random.default_rng(0).choice(rows, (2000, 50))
    intervals = [without_luck(sample["points"], 2, sample["luck"]).ci95 for sample in samples]
    covered = np.mean([low < truth < high for low, high in intervals])
    error = rows["luck"].std() / len(rows) ** 0.5
    print(rules.game, agent, rows["luck"].mean() / 2, error / 2, variance, covered)
    assert abs(rows["luck"].mean()) < 3 * error and variance < most_variance and covered > 0.92
