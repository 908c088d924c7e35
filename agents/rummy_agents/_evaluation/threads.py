"""Work on several threads, for players that wait on a network."""

import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Stopped(BaseException):
    """Work raises this to end early, once `stopping` is set."""


def in_threads(
    work: Callable[[Item, int], Result], items: Iterator[Item], count: int, stopping: threading.Event
) -> Iterator[Result]:
    """`work(item, number of the thread)` for each item, as the results come. One thread is the caller's own.

    An error or Ctrl-C sets `stopping`, and waits for no thread: an answer may take minutes, or never come.
    `concurrent.futures` would wait for them as Python exits.
    """
    if count == 1:
        yield from (work(item, 0) for item in items)
        return
    messages, taking = queue.SimpleQueue[tuple[str, Any]](), threading.Lock()

    def run(number: int) -> None:
        try:
            while not stopping.is_set():
                with taking:
                    item = next(items)
                messages.put(("result", work(item, number)))
        except (StopIteration, Stopped):
            messages.put(("end", None))
        except BaseException as error:
            messages.put(("error", error))

    try:
        for number in range(count):
            threading.Thread(target=run, args=(number,), daemon=True).start()
        while count:
            with suppress(queue.Empty):
                kind, content = messages.get(timeout=0.2)  # Windows hears Ctrl-C only between waits.
                if kind == "error":
                    raise content
                count -= kind == "end"
                if kind == "result":
                    yield content
    finally:
        stopping.set()
