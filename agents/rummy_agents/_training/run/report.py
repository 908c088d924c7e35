"""How a finished run does, on deals that neither training nor the choice of best weights saw."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents._evaluation.duel import Duel, Evaluation
from rummy_agents._evaluation.intervals import Ratio
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._networks.weights import Weights
from rummy_agents._support.progress import progress_bar
from rummy_agents._training.config import Config
from rummy_agents._training.run.folder import side_file
from rummy_env._support.arrays import Floats
from rummy_env._support.files import write_atomically
from rummy_env.games import spec_of
from rummy_env.players import Player

FORMAT = "rummy-env/report"
VERSION = 1
REPORT = "report.json"


@dataclass(frozen=True)
class Run:
    """A finished run. You can pass it as a player, which then uses the run's best weights."""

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


def play_duel(
    agent: Player, opponent: Player, config: Config, purpose: str, deals: int, show: Callable[[int], None]
) -> tuple[Evaluation, Floats]:
    """The result, and a figure for each deal whose mean is the points a hand, for paired comparisons."""
    opponent.seek(0)  # So that a resumed run meets it as an unbroken one does.
    duel, rows = Duel(agent, opponent, config.main_rules, config.seed, purpose=purpose), []
    for played in duel.play(deals):
        rows.append((played.points, played.hands))
        show(int(played.deal[-1]) + 1)
    result, (points, hands) = duel.result(), np.concatenate(rows, axis=1)
    return result, result.points_per_hand + (points - result.points_per_hand * hands) / hands.mean()


def make_report(
    folder: Path, config: Config, opponents: dict[str, Player], kept: dict[str, Weights], progress: bool
) -> Run:
    rules, deals = config.main_rules, config.eval.final_deals
    run = Run(folder, kept["last"].header.steps, kept["best"].header.steps, {}, {}, {})
    widest = spec_of(rules).forfeit_points(rules) * rules.players

    def play(weights: str, opponent: str) -> tuple[Evaluation, Floats]:
        agent = LearnedAgent(kept[weights], rules, weights)
        with progress_bar(f"Evaluating against {opponent}", deals, progress) as show:
            return play_duel(agent, opponents[opponent], config, "eval", deals, show)

    for name in opponents:
        run.results[name], best_points = play("best", name)
        if "start" in kept:
            run.start_results[name], start_points = play("start", name)
            gain = Ratio(-widest, widest)
            gain.add(best_points - start_points, 1)
            run.added[name] = (gain.value, *gain.ci95)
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
