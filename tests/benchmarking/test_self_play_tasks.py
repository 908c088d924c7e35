"""The self-play tasks: their budget, what they refuse, their scores, and the tools that take them."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import optuna
import pytest
from small_tasks import TINIEST, run_in_process, small

from doc_tables import table
from rummy_agents import (
    TASKS,
    Trial,
    compare,
    evaluate_task,
    exact_exploitability,
    leaderboard,
    load,
    plot,
    tune,
)
from rummy_agents._benchmarking import tasks
from rummy_agents._benchmarking.comparing import report
from rummy_agents._benchmarking.scores import interim_score
from rummy_agents._benchmarking.tasks import Exploiter
from rummy_agents._benchmarking.trial import follow
from rummy_env import GinRules, InputError, Rules

SAMPLES = Path(__file__).parents[1] / "samples"
FULL = replace(small("rummy-self-play-v0", deals=10), exploiter=Exploiter("champion-v1", 0))
UNIFORM = 5.0861  # The exploitability of uniform play in the three-rank game.


def first_legal(observations, masks):
    return masks.argmax(axis=1)


def eager(observations, masks):
    return np.where(masks[:, 2], 2, masks.argmax(axis=1))


eager.encoding = "ranked"


class Uniform:
    """Its probabilities are uniform, though it answers with its first legal move."""

    def __call__(self, observations, masks):
        return masks.argmax(axis=1)

    def probabilities(self, observations, masks):
        return masks / masks.sum(axis=1, keepdims=True)


def playing(player):
    def learn(trial):
        while trial.steps_left:
            trial.spend(trial.task.steps // 2)
            yield player

    return learn


@pytest.fixture
def jobs(monkeypatch):
    monkeypatch.setattr(tasks, "TASKS", TASKS | {task.name: task for task in (TINIEST, FULL)})
    return run_in_process(monkeypatch)


def test_the_released_tasks_have_not_changed_and_the_docs_define_them():
    own = [task for task in TASKS.values() if task.is_self_play]
    assert [(task.name, task.rules, task.steps, task.deals, task.exploiter) for task in own] == [
        ("rummy-tiny-v0", Rules(ranks=4, suits=3, hand_size=3, max_turns=3), 1_000_000, 0, None),
        ("rummy-self-play-v0", Rules(), 2_000_000, 5000, ("champion-v1", 1_000_000)),
        ("gin-self-play-v0", GinRules(), 2_000_000, 5000, ("champion-v1", 1_000_000)),
    ]
    assert [[row[0], *row[2:]] for row in table("Self-play tasks", "tasks.md")] == [
        [task.name, task.metric, f"{task.steps:,}", f"{task.deals:,}"] for task in own
    ]


def test_every_seats_decisions_count():
    def counting(observations, masks):
        asked.append(len(masks))
        return masks.argmax(axis=1)

    asked, trial = [], Trial(FULL, 0, Path())
    tracker = trial.tracker(10)
    tracker.step(tracker.batch.sample())
    tracker.batch.step(tracker.batch.sample())
    assert trial.steps_left == FULL.steps - 20
    env = trial.env(7, "ranked", counting)
    env.reset()
    for _ in range(5):
        env.step(env.action_masks().argmax(axis=1))
    assert trial.steps_left == FULL.steps - 20 - 35 - sum(asked) < FULL.steps - 80


def test_an_opponents_move_beyond_the_budget_ends_the_run():
    def learn(trial):
        env = trial.env(50, opponent=first_legal)
        env.reset()
        while True:
            env.step(env.action_masks().argmax(axis=1))
            yield eager

    *_, (player, spent, _) = follow(Trial(FULL, 0, Path()), learn, {})
    assert player is eager
    assert FULL.steps - 300 < spent["steps"] <= FULL.steps


@pytest.mark.parametrize(
    "learner",
    [
        lambda trial: trial.env(),
        lambda trial: trial.opponents(),
        lambda trial: trial.env(opponent="random"),
        lambda trial: trial.env(opponent="champion"),
        lambda trial: trial.env(opponent=load("champion-v0")),
        lambda trial: trial.env(opponent=[first_legal, load("search")]),
        lambda trial: trial.env(opponent=first_legal).set_opponents({first_legal: 9, "expert": 1}),
        lambda trial: trial.env(opponent=first_legal).env_method("set_opponents", "greedy"),
        lambda trial: trial.tracker().batch.ask("expert"),
        lambda trial: "expert",
        lambda trial: {first_legal: 1, load("champion"): 1},
    ],
)
def test_no_bot_or_shipped_agent_is_given(learner):
    with pytest.raises(InputError, match=r"rummy-self-play-v0 is a self-play task.*trial\.tracker"):
        list(follow(Trial(FULL, 0, Path()), learner, {}))


def test_rollouts_that_no_budget_counts_are_refused():
    with pytest.raises(InputError, match="cannot count the steps of play_out"):
        Trial(FULL, 0, Path()).tracker().batch.play_out(first_legal)


def test_a_policy_is_judged_by_its_probabilities_where_it_has_them():
    exact = replace(TINIEST, name="mine")
    drawn, pure = (evaluate_task(player, exact) for player in (Uniform(), first_legal))
    assert (drawn.judged, drawn.exploitability) == ("probabilities", pytest.approx(UNIFORM, abs=1e-4))
    assert pure.exploitability == exact_exploitability(first_legal, exact.rules).points_per_hand
    assert "judged by its moves, since it gives no probabilities" in str(pure)
    assert evaluate_task({Uniform(): 1, first_legal: 1}, exact).judged == "probabilities and moves"

    # `first_legal` never melds, so it never goes out. Uniform play melds, and is left with fewer points.
    uniform, bot, never = (interim_score(one, FULL, 300) for one in (Uniform(), "random", first_legal))
    low, high = bot.exploiter_points_ci95
    assert 2 * low - high < uniform.exploiter_points < 2 * high - low
    assert uniform.exploiter_points != never.exploiter_points
    assert uniform == interim_score(Uniform(), FULL, 300)


def test_the_exploiter_learns_a_weakness_that_its_start_does_not_know():
    mine = replace(TINIEST, name="mine", deals=2000, exploiter=Exploiter("champion-v1", 0))
    with pytest.warns(UserWarning, match="was not trained with"):
        before, after = (
            evaluate_task("greedy", replace(mine, exploiter=Exploiter("champion-v1", steps)))
            for steps in (0, 40_000)
        )
    exact = exact_exploitability("greedy", mine.rules).points_per_hand
    assert before.exploiter_points_ci95[1] < after.exploiter_points_ci95[0] < exact
    assert after.against["greedy-v0"]["points_per_hand"] == 0


def test_eval_prints_the_score_and_refuses_the_options_of_a_duel(rummy, refusal, jobs):
    status, output, _ = rummy("eval", "expert", "--task", "rummy-self-play-v0", "--json")
    printed, sample = (
        json.loads(text, parse_float=lambda number: round(float(number), 6))
        for text in (output, (SAMPLES / "self-play-score-v1.json").read_text())
    )
    assert (status, printed) == (0, sample)
    assert "lower is better" in rummy("eval", "expert", "--task", "rummy-tiny-v0")[1]
    assert "leave out rows" in refusal("eval", "expert", "--task", "rummy-tiny-v0", "--rows", "rows.csv")
    with pytest.raises(InputError, match="has no opponent"):
        leaderboard(["greedy"], "rummy-tiny-v0")


def test_a_comparison_puts_the_lowest_first_and_says_so(jobs):
    learners = {"uniform": playing(Uniform()), "eager": playing(eager)}
    config = {"task": ["rummy-tiny-v0", "rummy-self-play-v0"], "seeds": 2}
    result = compare(config, "c", learners=learners)
    assert [(row["algorithm"], row["judged"]) for row in result.algorithms] == [
        ("eager", "moves"),
        ("uniform", "probabilities"),
    ]
    assert [(row["algorithm"], row["chance"]) for row in result.improvements] == [("eager", 1)]
    exact = {row["algorithm"]: row for row in result.tasks if row["task"] == "rummy-tiny-v0"}
    assert exact["uniform"]["normalised"] == pytest.approx(1)
    assert exact["eager"]["score"] == exact_exploitability(eager, TINIEST.rules).points_per_hand
    for folder in (Path("c"), Path("c/rummy-tiny-v0"), Path("c/rummy-self-play-v0")):
        assert "(lower is better)" in (folder / "algorithms.tex").read_text()
        assert "gives no probabilities is judged by the moves" in (folder / "report.md").read_text()
    with Path("c/rummy-self-play-v0/against.csv").open() as file:
        assert {"random-v0", "expert-v0", "champion-v1"} < {row["opponent"] for row in csv.DictReader(file)}
    (panel,) = plot("c/rummy-tiny-v0").axes
    assert panel.get_title() == "against a best response"
    assert min(line.get_ydata()[0] for line in panel.lines) == pytest.approx(-UNIFORM, abs=1e-4)

    jobs.clear()
    assert (compare(config, "c", learners=learners), jobs) == (result, [])


def test_tuning_seeks_the_lowest_score(jobs):
    def learn(trial, share):
        return {eager: share, Uniform(): 1 - share}

    config = {"task": "rummy-tiny-v0", "trials": 3, "algorithms": {"mine": {"space": {"share": [0, 0.5, 1]}}}}
    result = tune(config, "t", learners={"mine": learn})
    assert result.winners[0]["settings"] == {"share": 1}
    assert "lower is better" in str(result)
    assert optuna.load_study(study_name="mine", storage="sqlite:///t/studies.db").best_params == {"share": 1}


def test_our_ppo_of_self_play_is_stored_and_reused(jobs, monkeypatch):
    monkeypatch.setattr(report, "save_figure", lambda figure, path: None)
    config = {"task": "rummy-tiny-v0", "seeds": 1, "algorithms": {"ppo": {"settings": {"tables": 50}}}}
    (run,) = compare(config, "c").runs
    assert compare(config, "c").runs == [run]
    assert len(jobs) == 1
    assert exact_exploitability("c/ppo-seed-0").points_per_hand == run["score"]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (
            {"task": "rummy-tiny-v0", "algorithms": ["dqn"]},
            "only in tasks against bots.* ppo, mmd, nfsp, psro",
        ),
        ({"task": "gin-small-v0", "algorithms": ["mmd"]}, "only in tasks of self-play"),
        ({"task": ["gin-small-v0", "rummy-tiny-v0"], "algorithms": ["ppo"]}, "cannot be listed with"),
        (
            {"task": "rummy-tiny-v0", "algorithms": {"ppo": {"settings": {"start_from": "champion"}}}},
            "start_from",
        ),
    ],
)
def test_the_two_kinds_of_task_do_not_mix(config, cause):
    with pytest.raises(InputError, match=cause):
        compare(config, "c")
