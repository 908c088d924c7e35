"""In a self-play task, every player must be the learner's own."""

from functools import cache

from rummy_agents._benchmarking.tasks import Task
from rummy_agents._players.agent import AgentPool
from rummy_agents._players.loading import load, resolve_opponents, shipped_names
from rummy_agents._search import Search
from rummy_env._support.checks import require
from rummy_env.games import make_rules
from rummy_env.players import Mixture

ADVICE = "Play every seat with trial.tracker(), or pass your own players to trial.env(opponent=...)"


def require_own(players: AgentPool, task: Task) -> None:
    """This catches a mistake. It cannot see a bot that the learner's own function calls."""
    for player in Mixture(resolve_opponents(players, task.rules, 0)).members if task.is_self_play else ():
        is_bot = player.is_house_bot or isinstance(player, Search)
        require(
            not is_bot and str(player.version) not in _shipped_versions(task.rules.game),
            f"{task.name} is a self-play task, so a learner gets no house bot or shipped agent, "
            f"such as {player.name}. {ADVICE}",
        )


@cache
def _shipped_versions(game: str) -> set[str]:
    rules = make_rules(game)
    return {load(name, rules).version for name in shipped_names(rules)}
