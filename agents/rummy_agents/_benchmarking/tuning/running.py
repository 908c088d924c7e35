"""`tune`: run the trials that are not yet done, play off the best, and write the winners' config."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rummy_agents._benchmarking.comparing.runner import checked_workers, job_runner
from rummy_agents._benchmarking.suites import require_normalisable, title_of
from rummy_agents._benchmarking.tuning.summary import SUMMARY, Tuning
from rummy_agents._support.folders import claimed, require_empty
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.salvage import keeping
from rummy_env._support.checks import require_extra
from rummy_env._support.files import PathLike


def tune(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    learners: Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
    workers: int | None = None,
    address: str | None = None,
    progress: bool = False,
) -> Tuning:
    """Search each algorithm's settings, and write a config for `compare`. Called again, it does what is left.

    The arguments are those of `compare`. `learners` gives a function for each algorithm that names none, and
    `out` is by default `runs/tune-TASK`. A trial that fails does not raise: it is listed with its cause.
    """
    workers = checked_workers(workers, address)
    require_extra("tune", "Tuning", "optuna", "torch", "sb3_contrib")
    from rummy_agents._benchmarking.tuning.plan import plan_searches
    from rummy_agents._benchmarking.tuning.searching import play_off, search, trial_rows
    from rummy_agents._benchmarking.tuning.studies import Study, opened

    searches = plan_searches(config, learners, overrides or {})
    plan = searches[0].plan
    require_normalisable(plan.tasks)
    folder = Path("runs", f"tune-{title_of(plan.task)}") if out is None else Path(out)
    with job_runner(workers, address) as run, claimed(folder, _require_free):
        if not (folder / SUMMARY).exists():
            Tuning(folder, plan.task, [], []).save()  # From here on the folder is known for a tuning's.
        with opened(folder) as storage:
            studies = [Study(each, folder, storage) for each in searches]
            done = sum(min(len(study.trials), plan.trials) for study in studies)
            try:
                with progress_bar("Trials", plan.trials * len(studies), progress, done) as show:
                    for ended in search(studies, folder, run):
                        show(done := done + ended)
                winners = play_off(studies, folder, run, progress)
            except KeyboardInterrupt as stop:
                stop.add_note("Finished runs are kept, and the same command does the rest")
                raise
            tuning = Tuning(
                folder,
                plan.task,
                winners,
                trial_rows(studies),
                {each.name: each.learner for each in searches},
            )
        with keeping(tuning):
            tuning.write_report()
    return tuning


def _require_free(folder: Path) -> None:
    if not (folder / SUMMARY).exists():
        require_empty(folder)
