"""Typed documents, with mistakes told in one line."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import pydantic

from rummy_env._support.checks import InputError, require, short_repr, spelled, spelled_keys, unknown


class Schema(pydantic.BaseModel):
    """Nothing is converted silently, and an unknown key gets the nearest known one."""

    model_config = pydantic.ConfigDict(strict=True, frozen=True, extra="forbid", allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if values is None:  # A heading with nothing under it.
            return {}
        if not isinstance(values, Mapping):
            return values
        values = spelled_keys(values, cls.model_fields)
        for key in values:
            if key not in cls.model_fields:
                meant = " or ".join(map(repr, cls._keys_below(key)))
                require(not meant, f"Unknown key {short_repr(key)}. Did you mean {meant}?")
                raise unknown("key", key, cls.model_fields)
        return values

    @classmethod
    def _keys_below(cls, key: Any) -> Iterator[str]:
        """The dotted names of `key` under each heading that has it."""
        for heading, field in cls.model_fields.items():
            known = getattr(field.annotation, "model_fields", ())
            if spelled(key, known) in known:
                yield f"{heading}.{spelled(key, known)}"

    @classmethod
    def checked(cls, values: Any) -> Self:
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
        where = "".join(f"{part}." for part in first["loc"])[:-1]
        cause = first.get("ctx", {}).get("error")
        expected = "Input should be a mapping" if first["type"] == "model_type" else first["msg"]
        problem = str(cause) if cause else f"{expected}, not {short_repr(first['input'])}"
        if first["type"] == "missing":
            problem = "this key is required"
        raise InputError(f"{where}: {problem}" if where else problem)
