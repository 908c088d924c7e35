"""Released tasks are frozen. If a test here fails, undo the change and add a task with a new name."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from small_tasks import small

from rummy_agents import TASKS, Trial, evaluate, evaluate_task, load
from rummy_agents._benchmarking.learners import find_learner
from rummy_agents._benchmarking.scores import final_score, interim_score
from rummy_env import PlayerError, observation_slices
from rummy_env.players import LearnerTables

ROOT = Path(__file__).parents[2]
RELEASED = json.loads((ROOT / "tests" / "samples" / "tasks.json").read_text())
AGAINST_BOTS = {name: task for name, task in TASKS.items() if not task.is_self_play}


def definition(task):
    """With the first hand that the task deals, which stands for all its deals."""
    with pytest.raises(PlayerError) as caught:
        evaluate_task(lambda observations, masks: None, task.name)
    hand = " ".join(map(str, caught.value.game.hand(0)))
    return vars(task) | {"rules": task.rules.to_dict(), "opponents": list(task.opponents), "first_hand": hand}


def test_no_released_task_has_changed():
    assert [definition(task) for task in AGAINST_BOTS.values()] == RELEASED


@pytest.mark.parametrize("task", AGAINST_BOTS.values(), ids=AGAINST_BOTS)
def test_opponents_are_versioned_and_the_docs_define_the_task(task):
    for opponent in task.opponents:
        assert re.search(r"-v\d+$", opponent)
        assert load(opponent, task.rules).name == opponent
    page = (ROOT / "docs" / "tasks.md").read_text("utf-8")
    row = next(line for line in page.splitlines() if line.startswith(f"| `{task.name}`"))
    assert row.endswith(f"| `{task.reward}` | `{task.opponents[0]}` | {task.steps:,} | {task.deals:,} |")


@pytest.mark.parametrize("name", ["rummy-greedy-v0", "gin-greedy-v0"])
def test_an_agent_is_scored_with_a_row_for_each_deal(name, rummy):
    status, output, _ = rummy("eval", "expert", "--task", name, "--rows", "rows.csv", "--json")
    printed, rows = json.loads(output), np.genfromtxt("rows.csv", delimiter=",", names=True)
    assert (status, printed["task"], printed["opponent"]["name"]) == (0, name, "greedy-v0")
    assert (rows["deal"] == np.arange(10_000)).all()
    assert rows["points"].sum() / 20_000 == printed["points_per_hand"] > 0


def test_sampling_leaves_the_tasks_opponent_alone():
    result = evaluate_task("champion", replace(small("rummy-champion-v0"), name="mine"), sample=True)
    assert (result.agent["moves"], result.opponent["moves"]) == ("sampled", "best")


def test_evaluation_deals_occur_nowhere_else(monkeypatch):
    """A fresh hand is ten given cards of 52, so two deals share one by chance about once in 10**10."""
    task, part = small("rummy-greedy-v0", steps=5000, deals=200), observation_slices()["hand"]

    def hands_seen_by(play):
        hands = set()

        def watcher(observations, masks):
            hands.update(row.tobytes() for row in observations[:, part] if row.sum() >= 10)
            return masks.argmax(axis=1)

        play(watcher)
        assert len(hands) > 200
        return hands

    def train_with(name):
        def play(watcher):
            with monkeypatch.context() as patch:
                patch.setattr(LearnerTables, "step", watched(LearnerTables.step, watcher))
                list(find_learner(name, task)(Trial(task, 0, Path())))

        return play

    def watched(step, watcher):
        def watched_step(tables, *arguments):
            watcher(*tables.array.view(tables.array.rows, tables.array.movers(tables.array.rows)))
            return step(tables, *arguments)

        return watched_step

    def own_learner(trial):
        (env := trial.env(500)).seed(0)  # As Stable-Baselines3 does, with the run's seed.
        env.reset()
        yield env.step(env.action_masks().argmax(axis=1))

    final = hands_seen_by(lambda player: final_score(player, task))
    assert final == hands_seen_by(lambda player: final_score(player, task))
    assert not final & hands_seen_by(lambda player: interim_score(player, task, 200))
    assert not final & hands_seen_by(lambda player: evaluate(player, "greedy", deals=200))
    for learner in ("ppo", "dqn", "dmc", own_learner):
        assert not final & hands_seen_by(train_with(learner))
