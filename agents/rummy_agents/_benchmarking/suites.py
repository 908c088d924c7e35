"""Named sets of tasks, and the scale that makes their scores alike. A released suite never changes."""

import hashlib
from functools import cache
from types import MappingProxyType
from typing import Annotated, Any

from pydantic import BeforeValidator

from rummy_agents._benchmarking import tasks
from rummy_agents._benchmarking.scores import final_score
from rummy_agents._benchmarking.self_play.judging import untrained_score
from rummy_agents._benchmarking.tasks import SelfPlayTask, Task
from rummy_env._support.checks import one_of, require, short_repr

SUITES = MappingProxyType(
    {
        "small-v0": ("rummy-four-small-v0", "rummy-match-small-v0", "gin-small-v0"),
        "self-play-v0": ("rummy-tiny-v0", "rummy-self-play-v0", "gin-self-play-v0"),
    }
)
ANCHORS = ("random-v0", "expert-v0")  # Against bots, their scores become 0 and 1.


def _spelled(names: Any) -> str | list[str]:
    known = [*tasks.TASKS, *SUITES]
    if not isinstance(names, list | tuple):
        return one_of("task", names, known)
    require(names, "the list of tasks is empty")
    names = [one_of("task", name, known) for name in names]
    found = tasks_named(names)
    require(
        len({task.name for task in found}) == len(found), f"a task is listed twice in {short_repr(names)}"
    )
    kinds = {task.is_self_play for task in found}
    require(
        len(kinds) == 1,
        "self-play tasks cannot be listed with tasks against bots: their scores differ in kind",
    )
    return names if len(names) > 1 else names[0]


TaskNames = Annotated[str | list[str], BeforeValidator(_spelled)]  # A task, a suite, or a list of either.


def tasks_named(names: str | list[str]) -> list[Task]:
    names = [names] if isinstance(names, str) else names
    return [tasks.task_named(task) for name in names for task in SUITES.get(name, [name])]


def title_of(names: str | list[str]) -> str:
    """One name for them all, which also serves a folder."""
    found = sorted(task.name for task in tasks_named(names))
    if suite := next((suite for suite, members in SUITES.items() if sorted(members) == found), None):
        return suite
    if len(found) <= 3:
        return "+".join(found)
    return f"{len(found)}-tasks-{hashlib.sha256(' '.join(found).encode()).hexdigest()[:8]}"


@cache
def anchor_scores(task: Task) -> tuple[float, float]:
    """The scores that become 0 and 1. In self-play, those of an equilibrium and of random play."""
    if isinstance(task, SelfPlayTask):
        return 0.0, getattr(untrained_score(ANCHORS[0], task, task.deals), task.metric)
    low, high = (getattr(final_score(agent, task), task.metric) for agent in ANCHORS)
    require(low < high, f"{task.name} cannot be normalised: {ANCHORS[1]} does not beat {ANCHORS[0]} there")
    return low, high


def require_normalisable(compared: list[Task]) -> None:
    """For a check before any run. One task alone keeps its own scores."""
    for task in compared if len(compared) > 1 else ():
        anchor_scores(task)


def normalised(task: Task, score: float) -> float:
    low, high = anchor_scores(task)
    return (score - low) / (high - low)
