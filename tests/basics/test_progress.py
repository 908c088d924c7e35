"""Progress never costs any work."""

import io
import sys

from rummy_agents._support import progress


class ClosedPipe(io.StringIO):
    writes = 0

    def write(self, text):
        self.writes += 1
        raise BrokenPipeError


def test_work_goes_on_when_nobody_reads_its_progress(monkeypatch):
    monkeypatch.setattr(sys, "stderr", pipe := ClosedPipe())
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", -1)
    with progress.progress_bar("Working", 3) as update:
        for done in range(3):
            update(done)
    assert pipe.writes == 1
