"""The environments' names in Gymnasium's and PettingZoo's registries."""

import gymnasium
import pettingzoo


def register_environments() -> None:
    _register("rummy", "Rummy-v0", "rummy_v0")
    _register("gin", "GinRummy-v0", "gin_rummy_v0")


def _register(game: str, gymnasium_id: str, module: str) -> None:
    gymnasium.register(
        gymnasium_id,
        entry_point="rummy_env.envs.one_seat:RummyEnv",
        vector_entry_point="rummy_env.envs.vector:RummyVectorEnv",
        kwargs={"game": game},
    )
    if hasattr(pettingzoo, "register"):  # From PettingZoo 1.27.
        pettingzoo.register("aec", module, f"rummy_env.{module}:env")
        pettingzoo.register("parallel", module, f"rummy_env.{module}:parallel_env")
