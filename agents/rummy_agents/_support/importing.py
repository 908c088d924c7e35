"""From `module:attribute` to the object."""

import importlib
import re
import sys
from pathlib import Path
from typing import Any

from rummy_agents._support.neighbours import folder_of, use_imports_from
from rummy_env._support.checks import FAILURES, InputError, require, short_repr, unknown, what_and_where


def import_attribute(spec: str) -> Any:
    """The current folder is searched last, so that no file in it takes the place of a library."""
    module, _, attribute = spec.partition(":")
    require(
        re.fullmatch(r"\w[\w.-]*:[\w.]+", spec) and not module.endswith(".py"),
        f"{short_repr(spec)} is not module:attribute. For `play` in bots/mine.py, write bots.mine:play",
    )
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    if not module.startswith("rummy_agents."):
        use_imports_from(folder_of(module))
    sys.audit("rummy.named_module", module)  # For the record of files, even if it is imported already.
    importlib.invalidate_caches()
    try:
        found = importlib.import_module(module)
    except FAILURES as error:
        raise InputError(f"Cannot import {module}: {what_and_where(error)}") from error
    own, imported = Path(f"{module}.py"), getattr(found, "__file__", None) or ""
    is_hidden = own.is_file() and own.resolve() != Path(imported).resolve()
    try:
        return attribute_of(found, attribute, module)
    except InputError:
        require(not is_hidden, f"An installed module is also named {module}, and hides {own}: rename yours")
        raise


def attribute_of(found: Any, attribute: str, module: str) -> Any:
    for part in attribute.split("."):
        if not hasattr(found, part):
            names = [name for name in dir(found) if name[0] != "_"]
            raise unknown(f"attribute of {module}:", part, names[:30])
        found = getattr(found, part)
    return found
