"""The environments' names in Gymnasium's and PettingZoo's registries."""

import gymnasium
import pettingzoo

from rummy_env.games import GAMES


def register_environments() -> None:
    for game, spec in GAMES.items():
        gymnasium.register(
            spec.gymnasium_id,
            entry_point="rummy_env.envs.one_seat:RummyEnv",
            vector_entry_point="rummy_env.envs.vector:RummyVectorEnv",
            kwargs={"game": game},
        )
        if hasattr(pettingzoo, "register"):  # From PettingZoo 1.27.
            pettingzoo.register("aec", spec.version, f"rummy_env.{spec.version}:env")
            pettingzoo.register("parallel", spec.version, f"rummy_env.{spec.version}:parallel_env")
