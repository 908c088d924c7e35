"""Reading YAML that anyone may have written, and writing YAML that reads back the same."""

import re
from typing import Any

import yaml

from rummy_env._support.checks import InputError, prefixed, require, short_repr
from rummy_env._support.files import PathLike, read_text

MAX_BYTES = 65_536
MAX_DEPTH = 10
MAX_VALUES = 10_000  # With aliases written out.

_DIGITS = r"[0-9][0-9_]{0,99}"
_HASH = "\U0010fffd"  # Stands for `#` in a setting while it is parsed, since a command line has no comments.


class _Loader(yaml.SafeLoader):
    """Numbers read as people mean them (`3e-4`, `1e6`, `010`), and no key may come twice."""

    def compose_mapping_node(self, anchor: Any) -> Any:
        """Keys are counted as they were written, before `<<` has merged others in."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            require(key not in seen, f"the key {short_repr(key)} appears twice")
            seen.add(key)
        return node

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        """Each alias gets a copy, so that a change to one place changes no other."""
        self.constructed_objects.pop(node, None)
        return super().construct_object(node, deep)

    def construct_number(self, node: Any) -> Any:
        text = node.value.replace("_", "")
        if re.fullmatch(f"[-+]?{_DIGITS}", text):
            return int(text)
        try:
            number = float(text)
        except ValueError:
            return node.value
        return int(number) if "e" in text.lower() and number.is_integer() else number


class _SettingLoader(_Loader):
    def construct_scalar(self, node: Any) -> Any:
        return super().construct_scalar(node).replace(_HASH, "#")


class _Dumper(yaml.SafeDumper):
    """It quotes any text that our loader would take for a number."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


for _user in (_Loader, _Dumper):
    _user.add_implicit_resolver(
        "tag:yaml.org,2002:float",
        re.compile(rf"[-+]?({_DIGITS}\.?[0-9_]*|\.{_DIGITS})([eE][-+]?[0-9]+)?$"),
        list("-+.0123456789"),
    )
for _tag in ("int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_number)


def parse_yaml(text: str, loader: type[_Loader] = _Loader) -> Any:
    require(len(text) <= MAX_BYTES, f"it is larger than the limit of {MAX_BYTES:,} bytes")
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # As text pasted from a web page has them.
    try:
        depth = 0
        for event in yaml.parse(text, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            require(depth <= MAX_DEPTH, f"it is nested deeper than the limit of {MAX_DEPTH}")
        root = yaml.compose(text, _Loader)
        _require_few_values(root)
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"it is not valid YAML{line}: {error.problem or error.context}") from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"it is not valid YAML: {' '.join(str(error).split())}") from None


def yaml_text(values: Any) -> str:
    text = yaml.dump(values, Dumper=_Dumper, sort_keys=False)
    with prefixed("This config could not be read again once it is saved"):
        parse_yaml(text)
    return text


def read_yaml(path: PathLike, what: str) -> dict[str, Any]:
    text = read_text(path, what, MAX_BYTES)
    with prefixed(f"Cannot read the {what} {path}"):
        values = parse_yaml(text)
        require(isinstance(values, dict), "it must be a mapping of keys to values")
    return values


def parse_setting(setting: str) -> tuple[str, Any]:
    """`key=value` from a command line, as YAML. `None` works for `null`, and text stays as typed."""
    key, equals, text = setting.partition("=")
    require(equals and key.strip(), f"Expected key=value, not {short_repr(setting)}")
    if text.strip().lower() == "none":
        return key.strip(), None
    with prefixed(f"Cannot read the value of {short_repr(key)}"):
        value = parse_yaml(text.replace("#", _HASH), _SettingLoader)
    is_bare_text = isinstance(value, str) and text.strip()[:1] not in "'\"!"
    return key.strip(), text.strip() if is_bare_text else value


def _require_few_values(root: Any) -> None:
    waiting = [root]
    for _ in range(MAX_VALUES):
        node = waiting.pop()
        if isinstance(node, yaml.MappingNode):
            waiting.extend(part for pair in node.value for part in pair)
        elif isinstance(node, yaml.SequenceNode):
            waiting.extend(node.value)
        if not waiting:
            return
        if len(waiting) > MAX_VALUES:
            break
    raise InputError(f"it holds more than the limit of {MAX_VALUES:,} values")
