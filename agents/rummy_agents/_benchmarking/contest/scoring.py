"""`evaluate_task`, on one of our tasks or on the user's own."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from rummy_agents._benchmarking.self_play.judging import final_self_play_score
from rummy_agents._benchmarking.self_play.score import SelfPlayScore
from rummy_agents._benchmarking.tasks import TASKS, SelfPlayTask, Task, task_named
from rummy_agents._evaluation.duel import MAX_DEALS, Duel, run_duel
from rummy_agents._evaluation.results import Evaluation
from rummy_agents._players.agent import AgentLike
from rummy_agents._support.schema import Schema
from rummy_agents._support.yaml import read_yaml
from rummy_agents._training.config import Opponents, Options, Reward
from rummy_env._support.checks import (
    one_of,
    prefixed,
    require,
    short_repr,
    spelled_keys,
    whole_number,
)
from rummy_env._support.files import PathLike, check_version
from rummy_env.games import REWARDS, make_rules, spec_of

VERSION = 1  # Of a task's file.

# The name of one of ours, or the user's own: a YAML file, a mapping with the same keys, or a `Task`.
TaskLike = Task | PathLike | Mapping[str, Any]


class _OwnTask(Schema):
    version: int = VERSION
    name: str
    rules: Options = Field({})
    reward: Reward = "points"
    opponents: Opponents = Field({"expert-v0": 1.0})
    deals: int = 2000
    seed: int = Field(0, ge=0)


def evaluate_task(
    agent: AgentLike,
    task: TaskLike,
    *,
    sample: bool = False,
    rows: PathLike | None = None,
    forfeit: bool = False,
    workers: int = 1,
    adjust_luck: bool = False,
    worst: int | None = None,
    out: PathLike | None = None,
    progress: bool = False,
) -> Evaluation | SelfPlayScore:
    """Score an agent, trained anywhere, on a task's own deals. The other arguments are those of `evaluate`.

    `task` is the name of one of ours, or your own: a YAML file, a mapping or a `Task`.
    `sample` makes a learned agent draw its moves. The task's opponents always play as they are defined.
    A self-play task gives a `SelfPlayScore`. It always samples, and takes none of the other options.
    """
    task, seed = task_and_seed(task)
    if isinstance(task, SelfPlayTask):
        options = {"rows": rows, "forfeit": forfeit, "workers": workers != 1, "adjust_luck": adjust_luck}
        given = [name for name, value in (options | {"worst": worst, "out": out}).items() if value]
        require(not given, f"{task.name} is scored by exploitability: leave out {' and '.join(given)}")
        return final_self_play_score(agent, task, progress)
    new_duel = partial(
        task_duel, agent, task, seed, sample=sample, forfeit=forfeit, workers=workers, adjust_luck=adjust_luck
    )
    return run_duel(new_duel, task.deals, rows, progress, worst, out)


def task_duel(agent: AgentLike, task: Task, seed: int, **options: Any) -> Duel:
    purpose = f"task {task.name}"
    duel = Duel(agent, task.opponents, task.rules, seed, purpose=purpose, sample_opponents=False, **options)
    duel.task = task.name
    return duel


def task_and_seed(source: TaskLike) -> tuple[Task, int]:
    if isinstance(source, str) and (source in TASKS or not _looks_like_a_file(source)):
        return task_named(source), 0
    is_file = isinstance(source, str | os.PathLike)
    usable = is_file or isinstance(source, Task | Mapping)
    require(usable, f"A task is a name, a YAML file, a mapping or a Task, not {short_repr(source)}")
    given: Any = read_yaml(source, "task") if is_file else source  # type: ignore[arg-type]
    with prefixed(f"Bad task{f' in {source}' if is_file else ''}"):
        task, seed = (given, 0) if isinstance(given, Task) else _from_values(given)
        _check(task)
    return task, seed


def _looks_like_a_file(text: str) -> bool:
    return bool(Path(text).suffix) or os.path.isfile(text)  # noqa: PTH113 - it takes any text


def _from_values(values: Mapping[str, Any]) -> tuple[Task, int]:
    check_version(spelled_keys(values, _OwnTask.model_fields).get("version", VERSION), VERSION)
    own = _OwnTask.checked(dict(values))
    opponents: Any = tuple(own.opponents.items())
    name = unicodedata.normalize("NFC", own.name)  # It chooses the deals, however its accents were saved.
    return Task(name, make_rules(**own.rules), own.reward, opponents, 0, own.deals), own.seed


def _check(task: Task) -> None:
    name = task.name
    fits = isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= 100
    require(fits, f"its name is 1 to 100 printable characters, not {short_repr(name)}")
    require(TASKS.get(name, task) == task, f"{name} is the name of a shipped task: choose another name")
    spec_of(task.rules)
    whole_number("deals", task.deals, 0 if task.metric == "exploitability" else 1, MAX_DEALS)
    one_of("reward", task.reward, REWARDS)
    require(
        task.reward == "points" or task.rules.is_match,
        "reward: win needs the rules of a match: set target_score or deals",
    )
