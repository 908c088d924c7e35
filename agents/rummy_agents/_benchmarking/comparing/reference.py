"""Runs of the baselines that ship with the package, so that a comparison need not make them again."""

from pathlib import Path

from rummy_agents._benchmarking.comparing.outcome import Outcome
from rummy_agents._benchmarking.comparing.plan import Job, shipped_in
from rummy_env._support.checks import require


def reference_folder() -> Path:
    """It has a file for each task, with a run's `result.json` on each line."""
    return shipped_in("comparisons")["baselines"].parent / "reference"


def reference_runs(task: str) -> list[Outcome]:
    files = {path.stem: path for path in sorted(reference_folder().glob("*.jsonl"))}
    require(task in files, f"No reference runs ship for {task}, only for {', '.join(files)}")
    return [Outcome.parse(line) for line in files[task].read_text("utf-8").splitlines()]


def with_reference(jobs: list[Job]) -> tuple[list[Job], list[Outcome]]:
    """The jobs of the algorithms that do not ship, and the shipped runs, renamed where names clash."""
    tasks = dict.fromkeys(job.task.name for job in jobs)
    runs = [run for task in tasks for run in reference_runs(task)]
    shipped = {run.algorithm: (run.learner, run.settings) for run in runs}
    rest = [job for job in jobs if shipped.get(job.algorithm) != (job.learner, job.identity["settings"])]
    taken = {job.algorithm for job in rest}
    for place, run in enumerate(runs):
        name = run.algorithm
        while name in taken:
            name += " (reference)"
        runs[place] = run.model_copy(update={"algorithm": name})
    return rest, runs
