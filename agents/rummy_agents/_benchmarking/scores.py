"""A player's score on a task of either kind: at the end of a run, and on the way."""

from dataclasses import replace

from rummy_agents._benchmarking.self_play.judging import final_self_play_score, untrained_score
from rummy_agents._benchmarking.self_play.score import SelfPlayScore
from rummy_agents._benchmarking.tasks import SelfPlayTask, Task
from rummy_agents._evaluation.duel import Duel, Evaluation, run_duel
from rummy_agents._players.agent import AgentLike
from rummy_env._support.files import PathLike

Score = Evaluation | SelfPlayScore


def final_score(agent: AgentLike, task: Task, rows: PathLike | None = None) -> Score:
    if isinstance(task, SelfPlayTask):
        return final_self_play_score(agent, task)
    duel = Duel(agent, task.opponents, task.rules, 0, purpose=f"task {task.name}")
    return replace(run_duel(lambda: duel, task.deals, rows, progress=False, can_go_on=False), task=task.name)


def interim_score(agent: AgentLike, task: Task, deals: int) -> Score:
    """On other deals than the final score's, so that watching a curve gives nothing away."""
    if isinstance(task, SelfPlayTask):
        return untrained_score(agent, task, deals)
    return Duel(agent, task.opponents, task.rules, 0, purpose=f"curve {task.name}").finish(deals)
