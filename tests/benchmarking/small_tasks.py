"""Tasks that take a moment, and runs that need no process."""

import pickle
from dataclasses import replace

from rummy_agents import TASKS
from rummy_agents._benchmarking.comparing import processes


def small(name="rummy-greedy-v0", steps=2000, deals=20):
    return replace(TASKS[name], steps=steps, deals=deals)


class _Ended:
    returncode = 0

    def poll(self):
        return self.returncode


def run_in_process(monkeypatch):
    """Each run is made at once, in this process. Gives the list of the jobs that were run."""
    from rummy_agents._benchmarking.comparing import worker

    def start(job, folder):
        jobs.append(job := pickle.loads(job))
        try:
            worker.run(job, folder).save(folder)
        except Exception as error:
            worker._save_failure(error, folder)
        return _Ended()

    jobs = []
    monkeypatch.setattr(processes, "start", start)
    monkeypatch.setattr(processes.processes, "end", lambda process: None)
    monkeypatch.setattr(processes, "_SECONDS_BETWEEN_LOOKS", 0)
    return jobs
