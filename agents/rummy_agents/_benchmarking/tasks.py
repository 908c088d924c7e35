"""Named tasks. A released task never changes: any change gets a new name."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from rummy_agents._players.agent import AgentLike
from rummy_env._support.checks import one_of
from rummy_env.rules import BaseRules, GinRules, ManipulationRules, Rules


class Exploiter(NamedTuple):
    """The attack on a self-play task's player: PPO, from the weights of a shipped agent."""

    start: str
    steps: int


@dataclass(frozen=True)
class Task:
    """What a learner trains on, for how long, and how it is scored. A self-play task has no `opponents`."""

    name: str
    rules: BaseRules
    reward: str
    opponents: tuple[AgentLike, ...]  # One is drawn for each other seat, in training and in evaluation alike.
    steps: int  # The budget, in decisions of the learner. In self-play it has every seat.
    deals: int  # Evaluation plays each of these deals, or matches, from every seat.

    curve_points = 10

    @property
    def is_self_play(self) -> bool:
        """Whether the learner has every seat."""
        return isinstance(self, SelfPlayTask)

    @property
    def sign(self) -> int:
        """1 where a higher score is better, and -1 where a lower one is."""
        return -1 if self.is_self_play else 1

    @property
    def metric(self) -> str:
        """The field of `evaluate_task`'s result that is the task's score."""
        return "points_per_hand" if self.reward == "points" else "match_win_rate"


@dataclass(frozen=True)
class SelfPlayTask(Task):
    """Its score is what its `exploiter` nets, or if it has none, the exact exploitability."""

    exploiter: Exploiter | None = None
    curve_points: int = 10

    @property
    def metric(self) -> str:
        return "exploiter_points" if self.exploiter else "exploitability"


_TINY = Rules(ranks=4, suits=3, hand_size=3, max_turns=3)
_EXPLOITER = Exploiter("champion-v1", 1_000_000)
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
    Task("manipulation-expert-v0", ManipulationRules(), "points", ("expert-v1",), 100_000, 500),
    SelfPlayTask("rummy-tiny-v0", _TINY, "points", (), 1_000_000, 0),
    SelfPlayTask("rummy-self-play-v0", Rules(), "points", (), 2_000_000, 5_000, _EXPLOITER),
    SelfPlayTask("gin-self-play-v0", GinRules(), "points", (), 2_000_000, 5_000, _EXPLOITER),
)
TASKS = MappingProxyType({task.name: task for task in _TASKS})


def task_named(name: str) -> Task:
    """Only the full name will do, so that a command means the same after a new version comes."""
    return TASKS[one_of("task", name, TASKS)]
