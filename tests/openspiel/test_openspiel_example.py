"""The example runs, and leaves weights that the commands take."""

import runpy
from pathlib import Path

import pytest
import typer

from command_line import empty_folder, rummy  # noqa: F401
from rummy_agents import load
from rummy_env import GinRules

EXAMPLE = Path(__file__).parents[2] / "examples" / "openspiel_policy_gradient.py"


def test_the_policy_gradient_example_trains_and_overwrites_nothing(rummy):  # noqa: F811
    main = runpy.run_path(str(EXAMPLE))["main"]
    versions = []
    main.__globals__["evaluate"] = lambda out, *_, **__: versions.append(load(out, GinRules()).version)
    main(steps=400, game="gin")
    assert len(set(versions)) == 2
    assert rummy("eval", "openspiel.safetensors", "greedy", "--deals", "2", "--rules", "game=gin")[0] == 0
    with pytest.raises(typer.BadParameter, match="must name a new file"):
        main()
