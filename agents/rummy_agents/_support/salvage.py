"""A job that fails or is stopped hands over what it has, as the `result` of its error."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def attach_partial_result(result: object) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        error.result = result  # type: ignore[attr-defined]
        raise
