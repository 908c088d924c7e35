"""Named tasks. A released task never changes: any change gets a new name."""

from dataclasses import dataclass, replace
from types import MappingProxyType

from rummy_agents._evaluation.duel import Duel, Evaluation, run_duel
from rummy_agents._players.agent import AgentLike
from rummy_env._support.checks import one_of
from rummy_env._support.files import PathLike
from rummy_env.rules import BaseRules, GinRules, ManipulationRules, Rules


@dataclass(frozen=True)
class Task:
    """What a learner trains on, for how long, and how it is scored."""

    name: str
    rules: BaseRules
    reward: str
    opponents: tuple[AgentLike, ...]  # One is drawn for each other seat, in training and in evaluation alike.
    steps: int  # The budget, in decisions of the learner.
    deals: int  # Evaluation plays each of these deals, or matches, from every seat.

    @property
    def metric(self) -> str:
        """The field of an `Evaluation` that is the task's score."""
        return "points_per_hand" if self.reward == "points" else "match_win_rate"


_TASKS = (
    Task("rummy-random-v0", Rules(), "points", ("random-v0",), 100_000, 2_000),
    Task("rummy-greedy-v0", Rules(), "points", ("greedy-v0",), 500_000, 10_000),
    Task("rummy-expert-v0", Rules(), "points", ("expert-v0",), 10_000_000, 20_000),
    Task("rummy-four-v0", Rules(players=4), "points", ("expert-v0",), 10_000_000, 10_000),
    Task("rummy-match-v0", Rules(target_score=150), "win", ("expert-v0",), 20_000_000, 5_000),
    Task("rummy-champion-v0", Rules(), "points", ("champion-v0",), 50_000_000, 20_000),
    Task("gin-greedy-v0", GinRules(), "points", ("greedy-v0",), 500_000, 10_000),
    Task("gin-expert-v0", GinRules(), "points", ("expert-v0",), 10_000_000, 20_000),
    Task("rummy-four-small-v0", Rules(players=4), "points", ("greedy-v0",), 200_000, 1_000),
    Task("rummy-match-small-v0", Rules(target_score=50), "win", ("greedy-v0",), 200_000, 500),
    Task("gin-small-v0", GinRules(), "points", ("greedy-v0",), 200_000, 2_000),
    Task("manipulation-greedy-v0", ManipulationRules(), "points", ("greedy-v0",), 500_000, 5_000),
)
TASKS = MappingProxyType({task.name: task for task in _TASKS})


def task_named(name: str) -> Task:
    """Only the full name will do, so that a command means the same after a new version comes."""
    return TASKS[one_of("task", name, TASKS)]


def final_score(
    agent: AgentLike, task: Task, sample: bool = False, rows: PathLike | None = None, progress: bool = False
) -> Evaluation:
    duel = Duel(agent, task.opponents, task.rules, 0, sample, f"task {task.name}", sample_opponents=False)
    return replace(run_duel(duel, task.deals, rows, progress), task=task.name)


def interim_score(agent: AgentLike, task: Task, deals: int) -> Evaluation:
    """On other deals than the final score's, so that watching a curve gives nothing away."""
    return Duel(agent, task.opponents, task.rules, 0, purpose=f"curve {task.name}").finish(deals)
