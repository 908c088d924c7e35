"""One run, in a process of its own."""

import pickle
import platform
import random
import sys
import traceback
from importlib import metadata
from pathlib import Path

import numpy as np
import torch

from rummy_agents._benchmarking.comparing.outcome import Outcome, Point
from rummy_agents._benchmarking.comparing.plan import Job
from rummy_agents._benchmarking.comparing.processes import ERROR, POSITION
from rummy_agents._benchmarking.curves import CurveLog
from rummy_agents._benchmarking.learners import find_learner
from rummy_agents._benchmarking.tasks import final_score
from rummy_agents._benchmarking.trial import Trial, follow
from rummy_agents._networks.agent import LearnedAgent
from rummy_agents._support.result_files import LAST_WEIGHTS
from rummy_env import __version__
from rummy_env._support.checks import FAILURES, InputError, what_and_where
from rummy_env._support.files import owning, write_atomically

_LIBRARIES = ("numpy", "torch", "stable-baselines3", "sb3-contrib")


def main(job: bytes, folder: Path) -> None:
    with owning(folder):
        try:
            run(pickle.loads(job), folder).save(folder)
        except FAILURES as error:
            traceback.print_exc()
            _save_failure(error, folder)
            sys.exit(1)


def _save_failure(error: BaseException, folder: Path) -> None:
    message = str(error) if isinstance(error, InputError) else what_and_where(error)
    if game := getattr(error, "game", None):
        write_atomically(folder / POSITION, game.to_json())
        message = f"{message.rstrip('.')}. The position is saved in {folder / POSITION}"
    write_atomically(folder / ERROR, " ".join(message.split()) + "\n")


def run(job: Job, folder: Path) -> Outcome:
    """The last player is the one that is scored: choosing the best would favour an unsteady learner."""
    for seed_with in (random.seed, np.random.seed, torch.manual_seed):
        seed_with(job.seed)
    task, log, curve = job.task, CurveLog(folder), []
    trial = Trial(task, job.seed, folder)
    for player, spent, evaluation in follow(trial, find_learner(job.learner), job.settings):
        log.add(spent, evaluation)
        curve.append(Point(**spent, score=getattr(evaluation, task.metric)))
        if isinstance(player, LearnedAgent):
            player.weights.save(folder / LAST_WEIGHTS)
    final = final_score(player, task, rows=folder / "deals.csv")
    versions = {"rummy-env": __version__, "python": platform.python_version()}
    return Outcome(
        **job.identity,
        final=Point(**spent, score=getattr(final, task.metric)),
        curve=curve,
        evaluation=final.to_dict(),
        encodings=sorted(trial._encodings) or [final.encoding],
        versions=versions | {name: metadata.version(name) for name in _LIBRARIES},
    )
