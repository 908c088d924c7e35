"""Self-play with RLlib's PPO: one policy sits in every seat, and remote runners play the hands.

It starts a Ray of its own on this machine, or joins a cluster with `--address auto`.
"""

from pathlib import Path

import typer

from rummy_agents import evaluate, rllib
from rummy_agents.export import save_mlp
from rummy_env import make_rules
from rummy_env.rules import BaseRules


def train(rules: BaseRules, steps: int, seed: int, runners: int, out: Path) -> None:
    # Not at the top, since `local_ray` must come before any import of Ray.
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module import RLModuleSpec

    ppo = (
        PPOConfig()
        .environment(
            rllib.RummyMultiAgentEnv,
            env_config={"rules": rules, "encoding": "ranked", "illegal_action": "raise"},
        )
        .environment(disable_env_checking=True)  # RLlib's check steps without the masks.
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(rllib.MaskedModule))
        .env_runners(num_env_runners=runners, num_envs_per_env_runner=16, sample_timeout_s=600)
        .fault_tolerance(restart_failed_env_runners=True, delay_between_env_runner_restarts_s=1)
        .training(
            train_batch_size_per_learner=2048,
            minibatch_size=512,
            num_epochs=4,
            lr=[[0, 2e-3], [steps, 0]],
            gamma=0.97,  # Two beginners take hundreds of steps over a hand.
            lambda_=0.95,
            clip_param=0.2,
            entropy_coeff=0.02,
            use_kl_loss=False,
            grad_clip=0.5,
        )
        .debugging(seed=seed)
        .build_algo()
    )
    module = ppo.get_module("shared")
    save_mlp(out, module.policy, module.value, rules)
    print("Before:", evaluate(out, "greedy", rules, deals=200))

    played, group = 0, ppo.env_runner_group
    while played < steps:
        played = int(ppo.train()["num_env_steps_sampled_lifetime"])
        save_mlp(out, module.policy, module.value, rules)
        healthy, restarts = group.num_healthy_remote_workers(), group.num_remote_worker_restarts()
        print(f"{played:>9,} steps: {healthy} runners, {restarts} restarted", flush=True)
    for bot in ("greedy", "expert"):
        print("After:", evaluate(out, bot, rules, deals=5000))
    ppo.stop()


def main(
    steps: int = 150_000,
    seed: int = 0,
    game: str = "rummy",
    out: Path = Path("rllib.safetensors"),
    runners: int = 2,
    address: str | None = None,
) -> None:
    if out.exists():
        raise typer.BadParameter(f"{out} exists: choose another --out")
    rules = make_rules(game)
    if address:
        import ray

        ray.init(address=address)
        train(rules, steps, seed, runners, out)
    else:
        with rllib.local_ray(cpus=runners):
            train(rules, steps, seed, runners, out)


if __name__ == "__main__":
    typer.run(main)
