"""Starting a Ray that contacts nothing outside this machine."""

import os
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rummy_env._support.checks import require, require_extra, whole_number

SWITCHES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system: use loopback, and seek no route outside.
    "RAY_ENABLE_AUTO_CONNECT": "0",  # No call may start another Ray, with the defaults.
}


@contextmanager
def local_ray(cpus: int | None = None) -> Iterator[str]:
    """Run Ray on this machine for the length of the block, and give its address.

    By default Ray asks cloud metadata addresses where it runs, even with its dashboard and its usage
    statistics off. This one does not. Enter the block before anything imports Ray, which reads some of
    its switches only then. Within the block the home folder is a temporary one.
    """
    cpus = None if cpus is None else whole_number("cpus", cpus, 1)
    require_extra("rllib", "local_ray", "ray")
    require(
        "ray" not in sys.modules, "Ray is imported already: enter local_ray() first, and import Ray inside it"
    )
    with tempfile.TemporaryDirectory(prefix="rummy-ray-", ignore_cleanup_errors=True) as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")  # Nothing else skips the metadata look-up.
        with environment({**SWITCHES, **_kept_from_home(), "HOME": home, "USERPROFILE": home}):
            import ray

            try:
                # A TPU count of 0 skips Google's metadata server.
                context = ray.init(
                    address="local", include_dashboard=False, resources={"TPU": 0}, num_cpus=cpus
                )
                yield context.address_info["address"]
            finally:
                ray.shutdown()


def _kept_from_home() -> dict[str, str]:
    """Workers must still find the compiled engine, and packages installed with `pip install --user`."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return {"XDG_CACHE_HOME": str(cache), "PYTHONUSERBASE": site.getuserbase()}


@contextmanager
def environment(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)
