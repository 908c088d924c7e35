"""What the tools take for an agent, and what they make of it."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from rummy_env._players import PlayerLike
from rummy_env.game import Game

# A spec, such as a name or a path, or a live player.
AgentLike = PlayerLike | os.PathLike[str]
# One of those, a list of them or of `(agent, weight)`, or a mapping from them to weights.
AgentPool = AgentLike | Sequence[AgentLike | tuple[AgentLike, float]] | Mapping[Any, float]


class Agent(Protocol):
    """What `load` returns."""

    name: str

    def act(self, game: Game, /) -> int:
        """A legal action for the player to move, from what that player may know."""
