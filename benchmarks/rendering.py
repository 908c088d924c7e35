"""How fast pictures are drawn and the play server answers, and that a video's memory stays level.

python benchmarks/rendering.py
"""

import argparse
import http.client
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import psutil

import rummy_agents
from rummy_agents._viewing import server
from rummy_agents._viewing.session import PlaySession
from rummy_env import GinRules, Rules
from rummy_env.render import render_image
from rummy_env.rules import BaseRules

TABLES = {"2 players": Rules(deals=10), "6 players": Rules(players=6, deals=4), "Gin": GinRules(deals=15)}


def frames_a_second(rules: BaseRules) -> float:
    """A new position for every frame, in CPU time, with the caches filling as they would for a user."""
    record = rummy_agents.watch(["greedy"] * rules.players, rules=rules, show=None)
    game, start = record.start(), time.process_time()
    for action in record.actions:
        game.play(action)
        render_image(game)
    return len(record.actions) / (time.process_time() - start)


def video_cost(record: Path, out: Path) -> tuple[float, float]:
    """The CPU seconds and the peak resident megabytes of `rummy replay`, with ffmpeg if it runs."""
    command = [
        sys.executable,
        "-m",
        "rummy_agents",
        "replay",
        str(record),
        "--out",
        str(out),
        "--speed",
        "25",
    ]
    process, peak, times = psutil.Popen(command, stderr=subprocess.DEVNULL), 0, {}
    while process.poll() is None:
        try:
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            times |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
        except psutil.Error:  # It ended just now.
            pass
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return sum(times.values()), peak / 1e6


def answer_milliseconds() -> float:
    """The median wait for the state of a game, on one connection as a browser keeps it."""
    session, waits = PlaySession(["greedy"], Rules(), 0, 0, "greedy"), []
    with server.serving(session, 0, 1) as site:
        address = urlsplit(site.address)
        connection = http.client.HTTPConnection(address.netloc)
        for _ in range(100):
            start = time.perf_counter()
            connection.request("GET", f"/state?{address.query}")
            connection.getresponse().read()
            waits.append(time.perf_counter() - start)
        connection.close()
    return 1000 * statistics.median(waits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=12, help="of the long match")
    deals = parser.parse_args().deals
    print("Frames a second, 1280 x 720, one core")
    for name, rules in TABLES.items():
        print(f"  {name:10} {frames_a_second(rules):6.0f}", flush=True)

    ours = answer_milliseconds()
    with patch.object(server, "_listen", lambda port: socket.create_server(("127.0.0.1", port))):
        plain = answer_milliseconds()
    print(f"An answer of the play server: {ours:.1f} ms, and {plain:.1f} ms without TCP_NODELAY", flush=True)

    print("A match to video\n  format  deals  moves  CPU seconds  peak MB  file MB")
    with tempfile.TemporaryDirectory() as folder:
        for length in (1, deals):
            record = Path(folder, "match.json")
            moves = len(rummy_agents.watch("greedy", "greedy", rules=Rules(deals=length), out=record).actions)
            for out in (record.with_suffix(".mp4"), record.with_suffix(".gif")):
                seconds, peak = video_cost(record, out)
                size = out.stat().st_size / 1e6
                print(
                    f"  {out.suffix:6} {length:6} {moves:6,} {seconds:12.1f} {peak:8.0f} {size:8.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
