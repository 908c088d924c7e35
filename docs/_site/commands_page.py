"""The command reference, made from what `rummy COMMAND --help` prints."""

import re
from typing import Any

import typer
from sphinx.util import logging

from rummy_agents._cli import app

logger = logging.getLogger(__name__)


def commands() -> str:
    group: Any = typer.main.get_command(app)
    return "".join(_section(name, command) for name, command in group.commands.items())


def _section(name: str, command: Any) -> str:
    context = command.make_context(f"rummy {name}", [], resilient_parsing=True)
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    lines = [f"\n## rummy {name}\n", f"```text\n{usage}\n```\n", f"{_plain(command.help)}\n"]
    if command.params:
        lines += ["| Argument or option | Meaning |", "|---|---|"]
    for parameter in command.params:
        if not parameter.help:
            logger.warning(f"rummy {name}: {parameter.opts[0]} has no help")
        spelling, meaning = parameter.get_help_record(context)
        lines.append(f"| `{spelling}` | {_plain(meaning)} |")
    return "\n".join(lines) + "\n"


def _plain(text: str) -> str:
    """Help is not Markdown, but for its backticks."""
    return re.sub(r"([*_|<\[])", r"\\\1", text)
