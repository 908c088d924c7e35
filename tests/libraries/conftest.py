import re
import socket
from pathlib import Path

import pytest


def attempts_to_leave():
    """The kernel counts each connection or packet for which it has no route: here, all but loopback."""
    names, values = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    version_6 = Path("/proc/net/snmp6")
    found = re.search(r"Ip6OutNoRoutes\s+(\d+)", version_6.read_text()) if version_6.exists() else None
    return int(values[names.index("OutNoRoutes")]) + (int(found[1]) if found else 0)


@pytest.fixture
def loopback_only():
    interfaces = [name for _, name in socket.if_nameindex()]
    assert interfaces == ["lo"], "Ray may start only under tests/libraries/loopback_only.sh"
    before = attempts_to_leave()
    yield
    assert attempts_to_leave() == before
