"""Options that several commands take."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from rummy_agents._yaml import parse_setting
from rummy_env import make_rules
from rummy_env.rules import BaseRules

RulesOption = Annotated[
    list[str] | None,
    typer.Option("--rules", metavar="KEY=VALUE", help="An option of the rules; repeat for more."),
]


def parse_rules(settings: Sequence[str] | None, **defaults: Any) -> BaseRules:
    return make_rules(**defaults | dict(map(parse_setting, settings or ())))
