"""Options that several commands take."""

import json
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from rummy_agents._support.yaml import parse_setting
from rummy_env import make_rules
from rummy_env.rules import BaseRules

RulesOption = Annotated[
    list[str] | None,
    typer.Option("--rules", metavar="KEY=VALUE", help="An option of the rules; repeat for more."),
]
AgentArgument = Annotated[
    str, typer.Argument(help="A name, run folder, weights file, .zip or module:attribute.")
]
SampleOption = Annotated[bool, typer.Option("--sample", help="Learned agents draw their moves.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def parse_rules(settings: Sequence[str] | None, **defaults: Any) -> BaseRules:
    return make_rules(**defaults | dict(map(parse_setting, settings or ())))


def print_result(result: Any, as_json: bool) -> None:
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)
