"""One run, in a process of its own."""

import platform
import random
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rummy_agents._benchmarking.comparing.outcome import Outcome, Point
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._benchmarking.learners import find_learner
from rummy_agents._benchmarking.scores import Score, final_score
from rummy_agents._benchmarking.self_play.score import SelfPlayScore
from rummy_agents._benchmarking.trial import Trial, follow
from rummy_agents._evaluation.duel import curve_figures
from rummy_agents._jobs.worker import report_progress
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._support.csv import csv_text
from rummy_agents._support.result_files import CURVE, DEALS, LAST_WEIGHTS
from rummy_env import __version__
from rummy_env._support.files import write_atomically

_LIBRARIES = ("numpy", "torch", "stable-baselines3", "sb3-contrib")


def run(job: Job, folder: Path) -> Outcome:
    """The last player is the one that is scored: choosing the best would favour an unsteady learner."""
    for seed_with in (random.seed, np.random.seed, torch.manual_seed):
        seed_with(job.seed)
    task, rows, curve = job.task, [], []
    trial = Trial(task, job.seed, folder)
    report_progress(lambda: 1 - trial.steps_left / task.steps)
    for player, spent, evaluation in follow(trial, find_learner(job.learner, task), job.settings):
        rows.append(spent | _curve_row(evaluation))
        write_atomically(folder / CURVE, csv_text(list(rows[0]), rows))
        curve.append(Point(**spent, score=getattr(evaluation, task.metric)))
        if isinstance(player, LearnedAgent):
            player.weights.save(folder / LAST_WEIGHTS)
    final = evaluation if task.metric == "exploitability" else final_score(player, task, folder / DEALS)
    versions = {"rummy-env": __version__, "python": platform.python_version()}
    return Outcome(
        **job.identity,
        final=Point(**spent, score=getattr(final, task.metric)),
        curve=curve,
        evaluation=final.to_dict(),
        encodings=sorted(trial._encodings) or [final.encoding],
        versions=versions | {name: metadata.version(name) for name in _LIBRARIES},
    )


def _curve_row(score: Score) -> dict[str, Any]:
    """A row is from the player's side, so in self-play it has what the player nets against its attacker."""
    if not isinstance(score, SelfPlayScore):
        return {"opponent": score.opponent["name"]} | curve_figures(score)
    points, (low, high) = score.attackers_points
    return {"opponent": score.attacker, "points_per_hand": -points, "low": -high, "high": -low}
