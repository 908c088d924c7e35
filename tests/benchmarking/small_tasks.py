"""Tasks that take a moment, and runs that need no process."""

import pickle
from dataclasses import replace

from rummy_agents import TASKS
from rummy_agents._benchmarking.comparing import runner
from rummy_agents._jobs import pool, worker
from rummy_agents._jobs.recorder import Recorder
from rummy_env import Rules

TINIEST = replace(TASKS["rummy-tiny-v0"], rules=Rules(ranks=3, suits=3, hand_size=3, max_turns=2), steps=2000)


def small(name="rummy-greedy-v0", steps=2000, deals=20):
    return replace(TASKS[name], steps=steps, deals=deals)


def run_in_process(monkeypatch):
    """Each run is made at once, in this process. Gives the list of the jobs that were run."""

    class InProcess:
        def __init__(self, job, limits):
            function, arguments = pickle.loads(job.call)
            jobs.append(arguments[0])
            try:
                with Recorder(job.folder, job.results) as recorder:
                    self.ending = worker.Ending(function(job.folder, *arguments), recorder.uses())
            except Exception as error:
                self.ending = worker.failure(error)

        def poll(self):
            yield self.ending

        def close(self):
            pass

    jobs = []
    monkeypatch.setattr(runner, "Pool", lambda workers, limits: pool.Pool(workers, limits, InProcess))
    monkeypatch.setattr(pool, "_SECONDS_BETWEEN_LOOKS", 0)
    return jobs
