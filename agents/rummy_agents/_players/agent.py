"""What the tools take for an agent."""

import os
from collections.abc import Sequence

from rummy_env.players import PlayerLike

# A spec, such as a name or a path, a live player, or a mapping from those to weights.
AgentLike = PlayerLike | os.PathLike[str]
# One of those, or a list of them or of `(agent, weight)`.
AgentPool = AgentLike | Sequence[AgentLike | tuple[AgentLike, float]]


def spec_text(agent: AgentLike) -> str | None:
    return os.fspath(agent) if isinstance(agent, str | os.PathLike) else None
