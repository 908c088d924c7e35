"""Typed documents, with mistakes told in one line."""

from collections.abc import Mapping
from typing import Any, Self

import pydantic

from rummy_env._support.checks import InputError, shown, unknown


class Schema(pydantic.BaseModel):
    """Nothing is converted silently, and an unknown key gets the nearest known one."""

    model_config = pydantic.ConfigDict(strict=True, frozen=True, extra="forbid", allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if values is None:  # A heading with nothing under it.
            return {}
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return values

    @classmethod
    def checked(cls, values: Any) -> Self:
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
        where = "".join(f"{part}." for part in first["loc"])[:-1]
        cause = first.get("ctx", {}).get("error")
        expected = "Input should be a mapping" if first["type"] == "model_type" else first["msg"]
        problem = str(cause) if cause else f"{expected}, not {shown(first['input'])}"
        if first["type"] == "missing":
            problem = "this key is required"
        raise InputError(f"{where}: {problem}" if where else problem)
