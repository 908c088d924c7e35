"""What needs no Ray to be tested. tests/libraries/test_cluster.py has a real cluster."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from rummy_agents._jobs import cluster
from rummy_agents._jobs.process import Job, Limits
from rummy_agents._jobs.worker import Ending


def test_a_cluster_is_known_under_each_of_its_names():
    assert cluster._is_same("localhost:6379", "127.0.0.1:6379")
    assert not cluster._is_same("localhost:6379", "127.0.0.1:6380")


@pytest.mark.parametrize(
    ("outcome", "starts", "is_stopped"),
    [
        (MemoryError("Ray killed it"), 4, True),
        (Ending(cause="A signal", is_stopped=True), 4, True),
        (Ending(cause="It raised"), 1, False),
    ],
)
def test_a_job_that_is_killed_starts_again_three_times_and_no_more(outcome, starts, is_stopped):
    def get(task):
        if isinstance(outcome, Exception):
            raise outcome
        return outcome, {}

    started, errors = [], SimpleNamespace(RayError=MemoryError)
    ray = SimpleNamespace(wait=lambda tasks, timeout: (tasks, []), get=get, exceptions=errors)
    remote = SimpleNamespace(remote=lambda *given: started.append(given))
    ray.remote = lambda num_cpus, max_retries: max_retries == 0 and (lambda function: remote)
    task = cluster._Task(ray, Job(b"", Path(), Path(), None), Limits())
    ending = next(ending for _ in range(9) for ending in task.poll())
    assert (len(started), ending.is_stopped) == (starts, is_stopped)
