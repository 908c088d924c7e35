"""How a finished run does, on deals that neither training nor the choice of best weights saw."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rummy_agents._evaluation.duel import Duel, Evaluation
from rummy_agents._evaluation.intervals import Ratio
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.weights import Weights
from rummy_agents._training.config import Config
from rummy_agents._training.roster import Roster
from rummy_agents._training.run.folder import side_file
from rummy_env._games import spec_of
from rummy_env._support.files import write_atomically

FORMAT = "rummy-env/report"
VERSION = 1
REPORT = "report.json"


@dataclass(frozen=True)
class Run:
    """A finished run. It stands for its best weights wherever a spec is taken."""

    path: Path
    steps: int
    best_steps: int
    results: dict[str, Evaluation]  # Of the best weights, by opponent.
    start_results: dict[str, Evaluation]  # Of the weights after imitation, if the run had any.
    added: dict[str, tuple[float, float, float]]  # Points a hand from start to best, with its interval.

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        lines = [f"{self.path}: {self.steps:,} steps; the best weights are from step {self.best_steps:,}."]
        for opponent, result in self.results.items():
            lines += ["", str(result)]
            if opponent in self.added:
                gain, low, high = self.added[opponent]
                lines.append(
                    f"  imitation alone netted {self.start_results[opponent].points_per_hand:+.2f}; "
                    f"reinforcement learning added {gain:+.2f} ({low:+.2f} to {high:+.2f})"
                )
        return "\n".join(lines)


def make_report(folder: Path, config: Config, roster: Roster, steps: int, kept: dict[str, Weights]) -> Run:
    rules = config.main_rules
    run = Run(folder, steps, kept["best"].header.steps, {}, {}, {})
    widest = spec_of(rules).forfeit_points(rules) * rules.players
    for opponent in config.eval.opponents:
        points = {}
        for name, results in (("best", run.results), ("start", run.start_results)):
            if name in kept:
                duel = Duel(
                    LearnedAgent(kept[name], rules, name), roster.source(opponent), rules, config.seed
                )
                points[name] = duel.points_a_hand(config.eval.final_deals)
                results[opponent] = duel.result()
        if "start" in points:
            gain = Ratio(-widest, widest)
            gain.add(points["best"] - points["start"], 1)
            run.added[opponent] = (gain.value, *gain.ci95)
    with side_file(folder / REPORT):
        write_atomically(folder / REPORT, json.dumps(_document(run), indent=2) + "\n")
    return run


def _document(run: Run) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "steps": run.steps,
        "best_steps": run.best_steps,
        "results": {opponent: result.to_dict() for opponent, result in run.results.items()},
        "start_results": {opponent: result.to_dict() for opponent, result in run.start_results.items()},
        "added": {name: {"points_per_hand": gain, "ci95": ends} for name, (gain, *ends) in run.added.items()},
    }
