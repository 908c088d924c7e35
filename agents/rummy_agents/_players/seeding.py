"""Repeatable play by a user's code that draws from the global random generators."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

from rummy_agents._players.loading import is_ours
from rummy_agents._support.generators import seeded_generators
from rummy_env._support.seeds import derive_seed
from rummy_env.players import Player


def seeded_for(agents: Iterable[Player], seed: int) -> AbstractContextManager[None]:
    """The generators' seed gives away nothing of the deals."""
    return nullcontext() if all(map(is_ours, agents)) else seeded_generators(derive_seed(seed, "generators"))
