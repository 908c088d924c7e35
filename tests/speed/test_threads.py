"""Threads change no result."""

import hashlib
import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rummy_env import Batch, GinRules, Rules
from rummy_env._jit.row_claims import ROWS_AT_ONCE
from rummy_env._jit.threads import run_shared
from rummy_env.batch import _arrays

SHORT_HANDS = Rules(max_turns=6)


def digest_of_play(batch, steps=30):
    digest, step, finished = hashlib.sha256(), batch.reset(), 0
    for number in range(steps):
        actions = batch.sample()
        step = batch.step(actions, out=step if number % 2 else None, final=True)
        finished += len(step.final_observations)
        for array in (actions, *_arrays(step), step.final_observations):
            digest.update(array)
    assert finished >= batch.size
    return digest.hexdigest()


def helpers():
    return sum(thread.name == "rummy-env" for thread in threading.enumerate())


@pytest.mark.parametrize("rules", [SHORT_HANDS, GinRules(max_turns=6)])
@pytest.mark.parametrize("size", [1, ROWS_AT_ONCE, ROWS_AT_ONCE + 1, 1000])
def test_every_number_of_threads_plays_the_same_games(rules, size):
    assert len({digest_of_play(Batch(rules, size, threads=threads)) for threads in (1, 2, 7)}) == 1


def test_batches_in_threads_of_their_own_can_share_the_helpers():
    def play(seed, threads=2):
        return digest_of_play(Batch(SHORT_HANDS, 1000, seed, threads))

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(play, range(3))) == [play(seed, threads=1) for seed in range(3)]


def test_new_batches_start_no_more_threads():
    digest_of_play(Batch(SHORT_HANDS, 1000, threads=3))
    before = helpers()
    digest_of_play(Batch(SHORT_HANDS, 1000, threads=3))
    assert helpers() == before >= 2


def play_in_child(batch, results):
    results.put((digest_of_play(batch), helpers()))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_a_threaded_batch_goes_on_in_a_child_process(method):
    batch = Batch(SHORT_HANDS, 1000, threads=3)
    digest_of_play(batch)
    context = multiprocessing.get_context(method)
    results = context.Queue()
    child = context.Process(target=play_in_child, args=(batch, results), daemon=True)
    child.start()
    assert results.get(timeout=600) == (digest_of_play(batch), 2)
    child.join()


def test_the_caller_waits_for_a_helper_that_has_rows():
    caller, waited, done = threading.current_thread(), threading.Event(), threading.Event()

    def kernel(progress):
        finished = done.is_set()
        if threading.current_thread() is caller:
            waited.set()
        elif waited.wait(600):
            done.set()
        return finished

    run_shared(kernel, 2)
    assert done.is_set()


def test_ctrl_c_lets_the_rows_be_finished_first():
    caller, answers = threading.current_thread(), [True, False, KeyboardInterrupt]

    def kernel(progress):
        answer = answers.pop() if threading.current_thread() is caller else False
        if answer is KeyboardInterrupt:
            raise answer
        return answer

    with pytest.raises(KeyboardInterrupt):
        run_shared(kernel, 2)
    assert answers == []


def test_a_helpers_error_reaches_the_caller():
    caller = threading.current_thread()

    def kernel(progress):
        if threading.current_thread() is not caller:
            raise IndexError("in a helper")
        return False

    with pytest.raises(IndexError, match="in a helper"):
        run_shared(kernel, 2)


def test_batches_of_many_sizes_share_their_helpers():
    def step_with(threads):
        batch = Batch(size=threads * ROWS_AT_ONCE, threads=32)
        batch.step(batch.sample())
        batch.sample()

    step_with(12)
    before = threading.active_count()
    for threads in range(2, 12):
        step_with(threads)
    assert threading.active_count() == before
