"""A result depends on every file of the user's that its job used, and on no other."""

import importlib
import json
import os
import py_compile
import shutil
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from rummy_agents import evaluate
from rummy_agents._jobs.record import changed, load_uses, require_unchanged, save_uses
from rummy_agents._jobs.recorder import Recorder
from rummy_agents._support.importing import import_attribute
from rummy_agents._support.neighbours import use_imports_from
from rummy_env import InputError

SAMPLE = Path(__file__).parents[1] / "samples" / "files-v1.json"
IMPORTS = "import ctypes, glob, os, sqlite3, subprocess, sys, numpy\nfrom pathlib import Path\n"
posix = pytest.mark.skipif(os.name != "posix", reason="it needs a shell, links or forks")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A project's folder, and beside it one that is on the search path."""
    for name in ("project/data", "project/out", "elsewhere"):
        Path(name).mkdir(parents=True)
    monkeypatch.chdir("project")
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    sys.path.insert(0, str(tmp_path / "elsewhere"))
    for name in ("helper.py", "data/a.txt", "data/b.txt", "data/w.onnx", ".env", "../elsewhere/far.py"):
        Path(name).write_text("VALUE = 1")
    os.utime("data/a.txt", (9, 9))
    np.save("data/w.npy", np.ones(1))
    safetensors.numpy.save_file({"w": np.ones(1)}, "data/w.safetensors")
    yield
    use_imports_from(None)
    for name in ("mine", "helper", "far"):
        sys.modules.pop(name, None)


def record(body, top=""):
    """Of a job that calls a function with this body."""
    Path("mine.py").write_text(f"{IMPORTS}{top}\ndef job():\n    " + body.replace("\n", "\n    "))
    with Recorder(Path("out")) as recorder:
        import_attribute("mine:job")()
    return recorder.uses()


def edit(name):
    """Its size and its date stay."""
    path = Path(name)
    before = path.stat() if path.exists() else None
    path.write_bytes(path.read_bytes()[:-1] + b"2" if before else b"")
    if before:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("body", "file", "named"),
    [
        ("pass", "mine.py", ""),
        ("import helper", "helper.py", ""),
        ("import far", "../elsewhere/far.py", "far.py"),
        ("import helper", "../elsewhere/helper.py", "the module helper"),
        ("try: import faster\nexcept ImportError: pass", "faster.py", "the module faster"),
        ("sys.path.append('data')\ntry: import faster\nexcept ImportError: pass", "data/faster.py", ""),
        ("open('.env').close()", ".env", ""),
        ("os.chdir('data'); Path('a.txt').read_text(); os.chdir('..')", "data/a.txt", ""),
        ("try: open('later.txt')\nexcept OSError: pass", "later.txt", ""),
        ("Path('later.txt').exists()", "later.txt", ""),
        ("os.path.isfile('later.txt')", "later.txt", ""),
        ("os.access('later.txt', os.R_OK)", "later.txt", ""),
        ("glob.glob('data/*.txt')", "data/c.txt", "data"),
        ("list(Path().rglob('*.txt'))", "data/c.txt", "data"),
        ("os.listdir()", "c.txt", "."),
        ("Path('new').mkdir(); glob.glob('new/*')", "new/c.txt", "new"),
        ("Path('new').mkdir(); Path('new/c.txt').exists()", "new/c.txt", ""),
        ("Path('c.txt').exists() or Path('c.txt').write_text('1')", "c.txt", ""),
        ("try: open('c.txt')\nexcept OSError: Path('c.txt').write_text('1')", "c.txt", ""),
        ("os.path.getmtime('data')", "data/c.txt", "data"),
        ("[entry.stat() for entry in os.scandir()]", "data/c.txt", "data"),
        ("numpy.load('data/w.npy', mmap_mode='r')", "data/w.npy", ""),
        ("numpy.fromfile('data/a.txt', 'u1')", "data/a.txt", ""),
        (
            "from safetensors.numpy import load_file; load_file('data/w.safetensors')",
            "data/w.safetensors",
            "",
        ),
        ("sqlite3.connect('file:data/a.txt?mode=ro', uri=True).close()", "data/a.txt", ""),
        ("sqlite3.connect('data/a.txt').close()", "data/a.txt", ""),
        ("'Compiled code may open it.'", "data/w.onnx", ""),
        (
            "import concurrent.futures as f\nf.ThreadPoolExecutor().submit(open, '.env').result().close()",
            ".env",
            "",
        ),
        pytest.param("subprocess.run(['sh', '-c', 'cat data/a*'])", "data/a.txt", "", marks=posix),
        pytest.param("os.system('cat ../elsewhere/far.py')", "../elsewhere/far.py", "", marks=posix),
        pytest.param("os.system('ls data')", "data/c.txt", "data", marks=posix),
        pytest.param("os.fork() or os._exit(0); os.wait()", "data/a.txt", "", marks=posix),
        pytest.param("ctypes.CDLL(None)", "data/a.txt", "", marks=posix),
    ],
)
def test_what_a_job_used_counts(body, file, named):
    uses = record(body)
    assert changed(uses) == ""
    edit(file)
    assert (named or file) in changed(uses)


@pytest.mark.parametrize(
    "body",
    [
        "import helper, json, wave, importlib.metadata as m; m.version('numpy')",
        "print(1, file=open('log.txt', 'a'))",
        "Path('log.txt').exists() or print(1, file=open('log.txt', 'a'))",
        "Path('log.txt').write_text('1'); Path('log.txt').read_text()",
        "Path('out/own.txt').exists(); os.listdir('out')",
        "import tempfile\nwith tempfile.TemporaryDirectory() as t: Path(t, 'w').touch(); os.listdir(t)",
        "import rummy_agents; rummy_agents.evaluate('champion', 'greedy', deals=2)",
    ],
)
def test_nothing_else_counts(body):
    uses = record(body)
    for name in ("log.txt", "new.py", "data/a.txt", "out/own.txt"):
        edit(name)
    os.utime("mine.py")
    assert changed(uses) == ""


@pytest.mark.parametrize("files", ["os.scandir('data')", "[Path('data/a.txt'), Path('data/b.txt')]"])
def test_a_choice_by_date_counts(files):
    uses = record(f"max({files}, key=lambda file: file.stat().st_mtime)")
    os.utime("data/a.txt")
    assert changed(uses) == "data/a.txt"


@posix
@pytest.mark.parametrize("path", ["Path('latest/a.txt')", "Path('latest').resolve() / 'a.txt'"])
def test_a_link_that_leads_elsewhere_counts(path):
    Path("latest").symlink_to("data")
    uses = record(f"({path}).read_text()")
    shutil.copytree("data", "newer")
    edit("newer/a.txt")
    Path("latest").unlink()
    Path("latest").symlink_to("newer")
    assert "latest" in changed(uses)


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="it needs Linux's folder in memory")
def test_a_file_in_memory_counts():
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
        uses = record(f"open({file.name!r}).close()")
    assert changed(uses) == file.name


def test_a_file_counts_as_it_was_when_read():
    Path("mine.py").write_text("")
    with Recorder(Path("out")) as recorder:
        Path("data/a.txt").read_text()
    edit("data/a.txt")
    assert changed(recorder.uses(), only_sure=True) == "data/a.txt"
    with recorder:
        Path("data/a.txt").read_text()
    Path("data/a.txt").write_text("VALUE = 1")
    assert changed(recorder.uses()) == "data/a.txt"


def test_a_file_that_the_job_reads_and_rewrites_counts_from_the_next_command_on():
    uses = record("path = Path('data/a.txt'); path.write_text(path.read_text() * 2)")
    assert (changed(uses, only_sure=True), changed(uses)) == ("", "data/a.txt")


def test_what_torch_and_safetensors_write_is_the_job_s_own():
    saves = "torch.save(torch.tensor(n), 'best.pt'); torch.load('best.pt'); "
    saves += "s.save_file({'w': numpy.ones(n)}, 'w'); s.load_file('w')"
    assert changed(record(f"import torch, safetensors.numpy as s\nfor n in (1, 2): {saves}")) == ""


def test_a_package_without_an_init_file_is_known_by_its_place(request):
    request.addfinalizer(lambda: [sys.modules.pop(name, None) for name in ("loose", "loose.part")])
    for folder in ("../elsewhere/loose", "../newer/loose"):
        Path(folder).mkdir(parents=True)
        Path(folder, "part.py").touch()
    uses = record("import loose.part")
    assert changed(uses) == ""
    sys.path[0] = "../newer"
    assert changed(uses) == "the module loose"


def test_a_stale_compiled_copy_is_not_run():
    py_compile.compile("helper.py")
    edit("helper.py")
    record("import helper; assert helper.VALUE == 2")


@pytest.mark.parametrize("file", ["helper.py", "data/a.txt"])
def test_modules_that_were_imported_before_count(file):
    record("pass", "from helper import VALUE\nTEXT = Path('data/a.txt').read_text()")
    with Recorder(Path("out")) as recorder:
        import_attribute("mine:job")
    assert changed(recorder.uses()) == ""
    edit(file)
    assert changed(recorder.uses()) == file


@pytest.mark.parametrize("under_a_recorder", [True, False])
def test_a_module_that_was_edited_after_its_import_never_passes_for_its_file(under_a_recorder):
    sys.path.append(str(Path.cwd()))
    record("import helper") if under_a_recorder else importlib.import_module("helper")
    Path("helper.py").write_text("VALUE = 22")
    with Recorder(Path("out")) as recorder:
        import_attribute("helper:VALUE")
    assert changed(recorder.uses()) == "helper.py"


def test_a_bot_s_neighbours_count_each_time_that_it_is_loaded():
    Path("data/bot.py").write_text("import utils\npolicy = lambda _, masks: masks.argmax(axis=1)")
    Path("data/utils.py").write_text("VALUE = 1")
    for recorder in (recorders := [Recorder(Path("out")), Recorder(Path("out"))]):
        with recorder:
            evaluate("data/bot.py:policy", "greedy", deals=1)
    for unrelated in ("data/README.md", "data/a.txt"):
        edit(unrelated)
    assert [changed(recorder.uses()) for recorder in recorders] == ["", ""]
    edit("data/utils.py")
    assert [changed(recorder.uses()) for recorder in recorders] == ["data/utils.py"] * 2


def test_a_package_that_the_user_names_counts_though_it_is_installed():
    Path("site-packages").mkdir()
    Path("site-packages/far.py").write_text("VALUE = 1")
    sys.path.insert(0, str(Path("site-packages").absolute()))
    with Recorder(Path("out")) as recorder:
        import_attribute("far:VALUE")
    edit("site-packages/far.py")
    assert changed(recorder.uses()) == "site-packages/far.py"


def test_another_thread_s_work_does_not_count():
    start = threading.Event()
    other = threading.Thread(target=lambda: start.wait() and Path("data/a.txt").read_text())
    other.start()
    with Recorder(Path("out")) as recorder:
        start.set()
        other.join()
    assert recorder.uses() == []


def test_a_project_can_be_moved(tmp_path):
    save_uses(
        Path("out"), record("import helper, far; (Path(__file__).resolve().parent / '.env').read_text()")
    )
    sys.path.remove(str(Path.cwd()))
    os.chdir(tmp_path)
    moved = Path("project").rename("moved").absolute()
    require_unchanged(moved / "out", moved)
    edit("moved/.env")
    with pytest.raises(InputError, match=r"changed since: \.env\. Restore"):
        require_unchanged(moved / "out", moved)


def test_a_stored_record_opens():
    shutil.copy(SAMPLE, "out/files.json")
    assert changed(load_uses(Path("out"))) == ""
    edit("data/a.txt")
    assert changed(load_uses(Path("out"))) == "data/a.txt"
    Path("out/files.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | {"uses": [1]}))
    with pytest.raises(InputError, match="damaged"):
        load_uses(Path("out"))
