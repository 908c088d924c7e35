"""Scoring a player on a self-play task, as the stochastic policy that it is."""

from dataclasses import replace
from typing import Any

from rummy_agents._benchmarking.self_play.score import SelfPlayScore
from rummy_agents._benchmarking.tasks import SelfPlayTask
from rummy_agents._evaluation.duel import Duel
from rummy_agents._exact.exploitability import all_judged, exact_exploitability
from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import describe, resolve, shipped_names
from rummy_agents._support.generators import seeded_generators
from rummy_agents._support.progress import progress_bar
from rummy_env._support.checks import require_extra
from rummy_env.games import spec_of
from rummy_env.players import Mixture, Player

_BESIDE_SHARE = 5  # Against each shipped agent, a player has this many times fewer deals than the task.


def final_self_play_score(agent: AgentLike, task: SelfPlayTask, progress: bool = False) -> SelfPlayScore:
    if (exploiter := task.exploiter) is None:
        return _exact_score(agent, task, progress)
    require_extra("train", "Training the task's exploiter", "torch")
    from rummy_agents._benchmarking.self_play.exploiter import trained_against

    with seeded_generators(0), progress_bar("Exploiting", exploiter.steps, progress) as show:
        attacker: AgentLike = exploiter.start
        if exploiter.steps:
            attacker = trained_against(stochastic(agent, task), exploiter, task.rules, show)
        score = attacked_by(attacker, agent, task, task.deals, f"task {task.name}")
        names = shipped_names(task.rules)
        return replace(score, against={name: _against(name, agent, task) for name in names})


def untrained_score(agent: AgentLike, task: SelfPlayTask, deals: int) -> SelfPlayScore:
    """For a curve. Training the exploiter at each point would take too long, so it attacks as it starts."""
    if task.exploiter is None:
        return _exact_score(agent, task)
    return attacked_by(task.exploiter.start, agent, task, deals, f"curve {task.name}")


def attacked_by(
    attacker: AgentLike, agent: AgentLike, task: SelfPlayTask, deals: int, purpose: str
) -> SelfPlayScore:
    result = Duel(attacker, stochastic(agent, task), task.rules, 0, purpose=purpose).finish(deals)
    figures = {"exploiter_points": result.points_per_hand, "exploiter_points_ci95": result.ci95}
    return _score(agent, task, result.agent["name"], **figures)


def stochastic(agent: AgentLike, task: SelfPlayTask) -> Player:
    """The player that draws its moves from the agent's probabilities, where it has them."""
    return resolve(agent, task.rules, sample=True)


def _exact_score(agent: AgentLike, task: SelfPlayTask, progress: bool = False) -> SelfPlayScore:
    with seeded_generators(0):
        found = exact_exploitability([(agent, 1)], task.rules, progress=progress)
    return _score(agent, task, "a best response", exploitability=found.points_per_hand)


def _against(opponent: str, agent: AgentLike, task: SelfPlayTask) -> dict[str, Any]:
    duel = Duel(stochastic(agent, task), opponent, task.rules, 0, purpose=f"task {task.name}")
    result = duel.finish(max(1, task.deals // _BESIDE_SHARE))
    return {"points_per_hand": result.points_per_hand, "ci95": list(result.ci95)}


def _score(agent: AgentLike, task: SelfPlayTask, attacker: str, **figures: Any) -> SelfPlayScore:
    player = stochastic(agent, task)
    judged = all_judged(
        "probabilities" if member.sample or member.name == "random-v0" else "moves"
        for member in Mixture([(player, 1)]).members
    )
    environment = spec_of(task.rules).version
    return SelfPlayScore(
        describe(player), task.name, environment, player.encoding, judged, attacker, {}, **figures
    )
