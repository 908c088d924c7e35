"""Standard error, for what is said on the side. If it is closed or full, the job goes on."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO


class SideStream:
    """A text stream whose writes never fail."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream: Any = stream

    def write(self, text: str) -> int:
        with self._forgiven():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._forgiven():
            self._stream.flush()

    def isatty(self) -> bool:
        with self._forgiven():
            return self._stream.isatty()
        return False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _forgiven(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:  # What stays in its buffer would fail again at exit, and change the status.
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
        except (OSError, ValueError, AttributeError):
            pass


def tell(text: str) -> None:
    print(text, file=SideStream(sys.stderr), flush=True)
