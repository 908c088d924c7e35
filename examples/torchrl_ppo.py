"""PPO with TorchRL's collector, masked distribution and loss, on a batched environment."""

from pathlib import Path

import torch
import typer
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from rummy_agents import evaluate
from rummy_agents.export import save_mlp
from rummy_agents.torchrl import RummyTorchRLEnv
from rummy_env import make_rules

FRAMES, MINIBATCH, EPOCHS, LEARNING_RATE = 4096, 512, 4, 2e-3


def main(
    steps: int = 200_000, seed: int = 0, game: str = "rummy", out: Path = Path("torchrl.safetensors")
) -> None:
    if out.exists():
        raise typer.BadParameter(f"{out} exists: choose another --out")
    torch.manual_seed(seed)
    rules = make_rules(game)
    env = RummyTorchRLEnv(256, opponent="greedy", encoding="ranked", seed=seed, rules=rules)
    inputs = env.observation_spec["observation"].shape[-1]
    policy = MLP(inputs, env.action_spec.n, num_cells=[64, 64])
    value = MLP(inputs, 1, num_cells=[64, 64])
    save_mlp(out, policy, value, rules)
    print("Before:", evaluate(out, "greedy", rules, deals=200))

    actor = ProbabilisticActor(
        TensorDictModule(policy, in_keys=["observation"], out_keys=["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(value)
    estimate_advantages = GAE(gamma=1.0, lmbda=0.9, value_network=critic)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.02, normalize_advantage=True)
    optimizer = torch.optim.Adam(ppo.parameters(), LEARNING_RATE, eps=1e-5)
    updates = max(steps // FRAMES, 1)
    collector = Collector(
        env,
        actor,
        frames_per_batch=FRAMES,
        total_frames=updates * FRAMES,
        auto_register_policy_transforms=False,
    )
    for update, frames in enumerate(collector):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        with torch.no_grad():
            samples = estimate_advantages(frames).exclude("next", "logits").reshape(-1)
        for _ in range(EPOCHS):
            for rows in torch.randperm(FRAMES).split(MINIBATCH):
                losses = ppo(samples[rows])
                optimizer.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
                torch.nn.utils.clip_grad_norm_(ppo.parameters(), 0.5)
                optimizer.step()
        if update % 10 == 9:  # The reward is card points / 100.
            points = 100 * frames["next", "reward"].sum() / frames["next", "done"].sum()
            print(f"{(update + 1) * FRAMES:>9,} steps: {points:+6.1f} points a hand, while exploring")
    collector.shutdown()

    save_mlp(out, policy, value, rules)
    for bot in ("greedy", "expert"):
        print("After:", evaluate(out, bot, rules, deals=5000))


if __name__ == "__main__":
    typer.run(main)
