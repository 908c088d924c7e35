"""The forms in which a user may hand us a player."""

import inspect
import warnings
from collections.abc import Callable
from typing import Any, Protocol

from rummy_env.game import Game
from rummy_env.games import ENCODINGS

# `(observations, masks) -> actions`, over batches. It may name more: see `PolicyPlayer`.
Policy = Callable[..., Any]


class Actor(Protocol):
    def act(self, game: Game, /) -> int | str:
        """An action's number, or a move's text."""


class Model(Protocol):
    """A Stable-Baselines3 model that takes masks, or its policy."""

    observation_space: Any

    def predict(self, *arguments: Any, **keywords: Any) -> Any: ...


def parameters_of(function: Callable[..., Any]) -> set[str]:
    try:
        return set(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return set()


def declared_encoding(player: object) -> str:
    """An attribute `encoding` may mean something else, such as a layer or a character set."""
    encoding = getattr(player, "encoding", None)
    if isinstance(encoding, str) and encoding not in ENCODINGS:
        known = ", ".join(ENCODINGS)
        warnings.warn(
            f"A player's encoding {encoding!r} is not one of {known}, so it gets plain", stacklevel=2
        )
        return "plain"
    return encoding if isinstance(encoding, str) else "plain"
