"""`tune`: run the trials that are not yet done, play off the best, and write the winners' config."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rummy_agents._benchmarking.comparing.runner import run_pool
from rummy_agents._benchmarking.suites import require_normalisable, title_of
from rummy_agents._benchmarking.tuning.summary import FORMAT, SUMMARY, VERSION, Tuning
from rummy_agents._support.folders import claimed, require_empty
from rummy_agents._support.salvage import attach_partial_result
from rummy_env._support.checks import require_extra
from rummy_env._support.files import PathLike, read_document


def tune(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    learners: Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
    workers: int | None = None,
    address: str | None = None,
    progress: bool = False,
    time_limit: float = math.inf,
    memory_limit: float = math.inf,
) -> Tuning:
    """Search each algorithm's settings, and write a config for `compare`. Called again, it does what is left.

    The arguments are those of `compare`. `learners` gives a function for each algorithm that names none, and
    `out` is by default `runs/tune-TASK`. A trial that fails does not raise: it is listed with its cause.
    """
    require_extra("tune", "Tuning", "optuna", "torch", "sb3_contrib")
    from rummy_agents._benchmarking.tuning.plan import plan_searches
    from rummy_agents._benchmarking.tuning.searching import play_off, search, trial_rows
    from rummy_agents._benchmarking.tuning.studies import Study, opened

    searches = plan_searches(config, learners, overrides or {})
    plan = searches[0].plan
    require_normalisable(plan.tasks)
    folder = Path("runs", f"tune-{title_of(plan.task)}") if out is None else Path(out)
    with run_pool(folder, workers, address, time_limit, memory_limit) as pool, claimed(folder, _require_free):
        if not (folder / SUMMARY).exists():
            Tuning(folder, plan.task, [], []).save()  # From here on the folder is known for a tuning's.
        with opened(folder) as storage:
            studies = [Study(each, folder, storage) for each in searches]
            search(studies, folder, pool, progress)
            winners = play_off(studies, folder, pool, progress)
            specs = {each.name: each.first.learner for each in searches}
            tuning = Tuning(folder, plan.task, winners, trial_rows(studies), specs)
        with attach_partial_result(tuning):
            tuning.write_report()
    return tuning


def _require_free(folder: Path) -> None:
    if (folder / SUMMARY).exists():
        read_document(folder / SUMMARY, FORMAT, VERSION, 2**28)  # A file of the user's may have that name.
    else:
        require_empty(folder)
