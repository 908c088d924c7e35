"""Tasks that take a moment."""

from dataclasses import replace

from rummy_agents import TASKS


def small(name="rummy-greedy-v0", steps=2000, deals=20):
    return replace(TASKS[name], steps=steps, deals=deals)
