"""OpenSpiel's own policy gradient, in self-play on `rl_environment`. It ends in weights for `rummy eval`."""

from pathlib import Path

import numpy as np
import torch
import typer
from open_spiel.python import rl_environment
from open_spiel.python.pytorch.policy_gradient import PolicyGradient

import rummy_env.openspiel  # noqa: F401 - importing it registers the games
from rummy_agents import evaluate
from rummy_agents.export import save_mlp


def main(
    steps: int = 60_000, seed: int = 0, game: str = "rummy", out: Path = Path("openspiel.safetensors")
) -> None:
    if out.exists():
        raise typer.BadParameter(f"--out must name a new file, not {out}")
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    np.random.seed(seed)  # The agents draw their moves from NumPy's global generator.
    env = rl_environment.Environment({"rummy": "rummy_v0", "gin": "gin_rummy_v0"}[game], encoding="ranked")
    env.seed(seed)
    agents = [
        PolicyGradient(
            seat,
            env.observation_spec()["info_state"][0],
            env.action_spec()["num_actions"],
            hidden_layers_sizes=(64,),
            batch_size=128,
            critic_learning_rate=0.001,
            pi_learning_rate=0.005,
            entropy_cost=-0.01,  # It is added to the loss, so a bonus is negative.
            num_critic_before_pi=1,
            additional_discount_factor=0.95,
            optimizer_str="adam",
        )
        for seat in range(env.num_players)
    ]

    def report(when: str) -> None:
        save_mlp(out, agents[0].policy_logits_network, rules=env.game.rules)
        print(f"{when}:", evaluate(out, "greedy", env.game.rules, deals=1000))

    report("Before")
    while steps > 0:
        time_step = env.reset()
        while not time_step.last():
            time_step = env.step([agents[time_step.current_player()].step(time_step).action])
            steps -= 1
        for agent in agents:
            agent.step(time_step)
    report("After")


if __name__ == "__main__":
    typer.run(main)
