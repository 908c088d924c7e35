"""A path that the user names is written through. In a folder of ours, no link is followed."""

import os
import stat
import threading
from pathlib import Path

import pytest

from rummy_agents._support.folders import locked
from rummy_env._support.files import replacing, write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="it needs links, modes and pipes")
ROWS = ["eval", "greedy", "greedy", "--deals", "2", "--rows"]


@posix
def test_a_link_leads_to_the_new_content_and_the_mode_stays(rummy):
    Path("target.csv").touch(0o600)
    Path("link.csv").symlink_to("target.csv")
    assert rummy(*ROWS, "link.csv")[0] == 0
    assert Path("target.csv").read_text().startswith("deal,hands")
    assert Path("link.csv").samefile("target.csv")
    assert stat.S_IMODE(Path("target.csv").stat().st_mode) == 0o600


@posix
def test_a_pipe_gets_the_rows(rummy):
    os.mkfifo("rows.csv")
    lines = []
    reader = threading.Thread(
        target=lambda: lines.extend(Path("rows.csv").read_text().splitlines()), daemon=True
    )
    reader.start()
    assert rummy(*ROWS, "rows.csv")[0] == 0
    reader.join()
    assert (len(lines), Path("rows.csv").is_fifo()) == (3, True)


@posix
def test_a_link_in_a_run_folder_is_not_followed():
    Path("run/inner").mkdir(parents=True)
    Path("precious").write_text("kept")
    Path("run/inner/log.csv").symlink_to(Path("precious").absolute())
    with locked(Path("run")):
        write_atomically("run/inner/log.csv", "new")
    assert (Path("precious").read_text(), Path("run/inner/log.csv").read_text()) == ("kept", "new")


def test_only_leftovers_of_the_folders_own_are_cleared():
    Path("run/other").mkdir(parents=True)
    for name in (".partial-0123abcd.csv", ".partial-notes"):
        Path("run", name).touch()
    other, run = locked(Path("run/other")), locked(Path("run"))
    with (
        replacing("run/rows.csv", follow_links=True) as named,
        other,
        replacing("run/other/a") as nested,
        run,
    ):
        assert named.exists()
        assert nested.exists()
    assert [path.name for path in Path("run").glob(".partial*")] == [".partial-notes"]


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else():
    write_atomically("progress.csv", "old")
    with pytest.raises(KeyboardInterrupt), replacing("progress.csv") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("progress.csv", "old")]
