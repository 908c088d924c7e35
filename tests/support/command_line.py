"""Fixtures that use the `rummy` command as a person would: in an empty folder, beside their own code."""

import os
import sys
import textwrap

import pytest

from rummy_agents._cli import main


@pytest.fixture(autouse=True)
def empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())


@pytest.fixture
def own_module(tmp_path):
    """Writes `mine.py` in the current folder."""
    yield lambda source: (tmp_path / "mine.py").write_text(textwrap.dedent(source), "utf-8")
    sys.modules.pop("mine", None)


@pytest.fixture
def rummy(capsys):
    """Runs a command, and gives its exit status, output and errors, less any notice of progress."""

    def run(*words):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([os.fspath(word) for word in words])
        output, errors = capsys.readouterr()
        return stop.value.code, output, [line for line in errors.splitlines() if line.startswith("rummy: ")]

    return run


@pytest.fixture
def refusal(rummy):
    """Runs a command that must be refused, and gives its one line."""

    def run(*words):
        status, output, errors = rummy(*words)
        assert (status, output, len(errors)) == (2, "", 1), errors
        return errors[0]

    return run
