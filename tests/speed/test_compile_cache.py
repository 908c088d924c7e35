"""The compile cache, as new processes meet it. They use a copy of the package, and one small kernel."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import rummy_env
from rummy_env import Rules
from rummy_env._engine import kernels
from rummy_env._jit import cache, compiling, linking
from rummy_env.games import spec_of

NOTICE = "rummy-env: compiling the engine; later runs load it from a cache.\n"
ANSWER = "0\n"  # Before the deal, the first action is illegal.

SCRIPT = """
import numpy as np
from rummy_env import Rules
from rummy_env.games import spec_of
from rummy_env._engine import kernels

spec, zero = spec_of(Rules()), np.zeros(1, np.int64)
print(spec.kernel(kernels.first_illegal)(spec.new_tables(Rules(), 1), zero, zero, 0))
"""


class Install:
    def __init__(self, folder):
        self.package, self.home = folder / "site" / "rummy_env", folder / "home"
        source = Path(rummy_env.__file__).parent
        shutil.copytree(source, self.package, ignore=shutil.ignore_patterns("__pycache__"))
        roots = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA")
        self.variables = {name: value for name, value in os.environ.items() if name not in roots}
        self.variables |= {"HOME": str(self.home), "USERPROFILE": str(self.home)}

    def start(self, first=""):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-B", "-c", first + SCRIPT]
        return subprocess.Popen(command, cwd=self.package.parent, env=self.variables, **pipes)

    def run(self):
        return self.start().communicate(timeout=600)

    def set_modes(self, mode):
        for path in (self.package, *self.package.rglob("*")):
            path.chmod(mode)


@pytest.fixture
def install(tmp_path):
    install = Install(tmp_path)
    yield install
    install.set_modes(0o755)


def test_a_read_only_package_compiles_once_and_says_so_once(install):
    files = sorted(install.package.rglob("*"))
    install.set_modes(0o555)
    assert install.run() == (ANSWER, NOTICE)
    assert install.run() == (ANSWER, "")
    assert sorted(install.package.rglob("*")) == files  # Modes alone would not stop root.


def test_processes_that_start_at_once_leave_a_whole_cache_which_notices_edits(install):
    processes = [install.start() for _ in range(2)]
    results = [process.communicate(timeout=600) for process in processes]
    assert set(results) <= {(ANSWER, NOTICE), (ANSWER, "")}
    assert install.run() == (ANSWER, "")
    assert sorted(path.suffix for path in install.home.rglob("*") if path.is_file()) == [".bin"]

    # An edit to a callee in another file takes effect.
    with (install.package / "_engine" / "table.py").open("a") as source:
        source.write("\n@compiled\ndef is_legal(table, action):\n    return True\n")
    assert install.run() == ("-1\n", NOTICE)


def test_an_edit_in_any_folder_of_compiled_code_gives_a_new_cache(install):
    folders = [path for name in ("_jit", "_engine", "_games") for path in (install.package / name).glob("**")]
    files = [min(folder.glob("[a-z]*.py"), default=folder / "__init__.py") for folder in folders] + [
        install.package / "cards.py"
    ]
    assert {"one_deck", "basic", "gin", "bots"} <= {folder.name for folder in folders}
    edits = f"""
from rummy_env._jit.cache import cache_folder
names = {{cache_folder.__wrapped__("")}}
for file in {list(map(str, files))}:
    with open(file, "a") as source:
        source.write("# An edit.")
    names.add(cache_folder.__wrapped__(""))
raise SystemExit(str(len(names)))
"""
    assert install.start(first=edits).communicate(timeout=600)[1] == f"{len(files) + 1}\n"


def test_all_compiled_code_of_the_package_is_among_the_cached_sources():
    package = Path(rummy_env.__file__).parent
    compiled = [
        path for path in package.rglob("*.py") if re.search(r"_jit\.compiling|numba", path.read_text())
    ]
    assert {path.relative_to(package).parts[0] for path in compiled} == {"_jit", "_engine", "_games"}


def test_a_source_folder_that_has_moved_is_an_error(monkeypatch):
    monkeypatch.setattr(cache, "SOURCES", (*cache.SOURCES, "engine"))
    with pytest.raises(FileNotFoundError, match="engine"):
        cache.cache_folder.__wrapped__("")


@pytest.mark.parametrize("setting", ["OPT", "BOUNDSCHECK"])
def test_other_compiler_settings_have_a_cache_of_their_own(monkeypatch, tmp_path, setting):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    usual = cache.cache_folder.__wrapped__("")
    monkeypatch.setattr(numba.config, setting, 2)
    assert cache.cache_folder.__wrapped__("") != usual


def test_the_package_runs_from_a_zip_archive(install):
    archive = shutil.make_archive(install.home, "zip", install.package.parent)
    shutil.rmtree(install.package)
    first = (
        f"import sys; sys.path.insert(0, {archive!r}); import rummy_env; assert '.zip' in rummy_env.__file__"
    )
    assert install.start(first).communicate(timeout=600) == (ANSWER, NOTICE)
    install.package.mkdir()


def test_a_disabled_compiler_is_named(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    with pytest.raises(rummy_env.InputError, match="NUMBA_DISABLE_JIT"):
        compiling.kernel.__wrapped__(double)


def double(number):
    return 2 * number


@pytest.fixture
def new_kernel(tmp_path, monkeypatch):
    """Gives `double` as a new process would get it, with its cache in `tmp_path`."""
    (tmp_path / "cache").mkdir()
    monkeypatch.setattr(cache, "cache_folder", lambda package: tmp_path / "cache")
    return lambda: compiling.kernel.__wrapped__(double)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:40], lambda data: data[:1000] + bytes(500) + data[1500:]],
    ids=["empty", "cut short", "zeroed"],
)
def test_a_damaged_cache_file_is_made_again(new_kernel, tmp_path, damage):
    new_kernel()(1)
    (path,) = tmp_path.rglob("*.bin")
    path.write_bytes(damage(path.read_bytes()))
    mending, later = new_kernel(), new_kernel()
    assert (mending(21), later(21)) == (42, 42)
    assert (len(mending.stats.cache_hits), len(later.stats.cache_hits)) == (0, 1)


def test_a_cache_that_cannot_be_written_is_an_error_that_names_the_remedy(new_kernel, tmp_path):
    (tmp_path / "cache").rmdir()
    (tmp_path / "cache").write_text("a file, so that nobody can make a folder here")
    with pytest.raises(rummy_env.InputError, match=r"Cannot write .*cache.* Set NUMBA_CACHE_DIR"):
        new_kernel()(21)


def test_a_cache_that_has_the_kernel_need_not_be_writable(new_kernel, monkeypatch):
    new_kernel()(1)
    monkeypatch.setattr(cache, "_require_writable", pytest.fail)
    assert new_kernel()(21) == 42


def test_a_kernels_parts_have_internal_linkage():
    """Or the two games could come out of the cache with each other's parts."""
    kernel = numba.njit(pipeline_class=linking.KernelCompiler, **compiling._OPTIONS)(kernels.resume)
    kernel.compile((numba.typeof(spec_of(Rules()).new_tables(Rules(), 1)),))
    (compiled,) = kernel.overloads.values()
    parts = [part for part in compiled.library.get_defined_functions() if "6resume" not in part.name]
    assert {part.linkage.name for part in parts} == {"internal"}


@compiling.compiled
def triple(number):
    return 3 * number


def test_a_part_is_compiled_once_for_all_kinds_of_integer_and_gets_no_machine_code():
    def sum_of_triples(small):
        return triple(small[0]) + triple(len(small)) + triple(5)

    kernel = numba.njit(pipeline_class=linking.KernelCompiler, **compiling._OPTIONS)(sum_of_triples)
    assert kernel(np.int8([100, 0])) == 321
    (compiled,) = compiling._part(triple).overloads.values()
    assert compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name) == 0
