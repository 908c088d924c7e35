"""Settings for every test."""

import os
import signal

import pytest
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # Tests run side by side, and their networks are tiny.

signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background would ignore it.

pytest.register_assert_rewrite("lockstep", "reference_rummy")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
