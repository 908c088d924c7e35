"""The network of our own agents, for any learner, on environments with `encoding="cards"`.

`CardNetwork` is a torch module, and `CardPolicy` is its policy for stock MaskablePPO.
"""

from typing import TYPE_CHECKING, Any

from rummy_env._support.checks import require_extra

require_extra("train", "rummy_agents.cardnet", "torch")

from rummy_agents._networks.in_torch import CardNetwork  # noqa: E402

if TYPE_CHECKING:
    from rummy_agents._networks.card_policy import CardPolicy

__all__ = ["CardNetwork", "CardPolicy"]


def __getattr__(name: str) -> Any:
    """Only `CardPolicy` needs Stable-Baselines3."""
    if name != "CardPolicy":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("train", "CardPolicy", "sb3_contrib")
    from rummy_agents._networks.card_policy import CardPolicy

    return CardPolicy
