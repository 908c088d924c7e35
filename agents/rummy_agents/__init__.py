"""Players that learn or search, and the tools around them. Each command of `rummy` is a function here.

Public are the names in `__all__`, and the modules `cardnet`, `export`, `rllib`, `tianshou` and `torchrl`.
The names are imported on first use, so that playing needs no torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

from rummy_env._support.moved import serve_moved

if TYPE_CHECKING:
    from rummy_agents._benchmarking.comparing.running import compare as compare
    from rummy_agents._benchmarking.comparing.summary import Comparison as Comparison
    from rummy_agents._benchmarking.contest.running import leaderboard as leaderboard
    from rummy_agents._benchmarking.contest.scoring import evaluate_task as evaluate_task
    from rummy_agents._benchmarking.contest.standings import Leaderboard as Leaderboard
    from rummy_agents._benchmarking.exploiting import Exploit as Exploit
    from rummy_agents._benchmarking.exploiting import exploit as exploit
    from rummy_agents._benchmarking.plotting import plot as plot
    from rummy_agents._benchmarking.tasks import TASKS as TASKS
    from rummy_agents._benchmarking.tasks import Task as Task
    from rummy_agents._benchmarking.tournaments import Tournament as Tournament
    from rummy_agents._benchmarking.tournaments import tournament as tournament
    from rummy_agents._benchmarking.trial import Trial as Trial
    from rummy_agents._benchmarking.tuning.running import tune as tune
    from rummy_agents._benchmarking.tuning.summary import Tuning as Tuning
    from rummy_agents._evaluation import Evaluation as Evaluation
    from rummy_agents._evaluation import evaluate as evaluate
    from rummy_agents._players.loading import load as load
    from rummy_agents._reviewing import Review as Review
    from rummy_agents._reviewing import review as review
    from rummy_agents._search import Search as Search
    from rummy_agents._training import Run as Run
    from rummy_agents._training import resume as resume
    from rummy_agents._training import train as train
    from rummy_agents._viewing import advise as advise
    from rummy_agents._viewing import play as play
    from rummy_agents._viewing import replay as replay
    from rummy_agents._viewing import watch as watch

_HOMES = {
    "_benchmarking.comparing.running": ("compare",),
    "_benchmarking.comparing.summary": ("Comparison",),
    "_benchmarking.contest.running": ("leaderboard",),
    "_benchmarking.contest.scoring": ("evaluate_task",),
    "_benchmarking.contest.standings": ("Leaderboard",),
    "_benchmarking.exploiting": ("Exploit", "exploit"),
    "_benchmarking.plotting": ("plot",),
    "_benchmarking.tasks": ("TASKS", "Task"),
    "_benchmarking.tournaments": ("Tournament", "tournament"),
    "_benchmarking.trial": ("Trial",),
    "_benchmarking.tuning.running": ("tune",),
    "_benchmarking.tuning.summary": ("Tuning",),
    "_evaluation": ("Evaluation", "evaluate"),
    "_players.loading": ("load",),
    "_reviewing": ("Review", "review"),
    "_search": ("Search",),
    "_training": ("Run", "resume", "train"),
    "_viewing": ("advise", "play", "replay", "watch"),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}

__all__ = sorted(_HOME_OF)

serve_moved(
    {
        "rummy_agents._foreign:Foreign": "rummy_agents._players.external:ExternalAgent",
        "rummy_agents._foreign:_DrawnMoves": "rummy_agents._players.external:_DrawnMoves",
        "rummy_agents._loading:load": "rummy_agents:load",
        # An agent makes its encoder anew, so these two need only hold their attributes.
        "rummy_agents._networks.encoding:CardEncoder": "types:SimpleNamespace",
        "rummy_agents._networks.encoding:PlainEncoder": "types:SimpleNamespace",
        "rummy_agents._networks.features:Offsets": "rummy_env._games.one_deck.features:Offsets",
        "rummy_agents._training.report:Run": "rummy_agents:Run",
        "rummy_agents._training.starting:resume": "rummy_agents:resume",
        "rummy_agents._training.starting:train": "rummy_agents:train",
    }
)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
