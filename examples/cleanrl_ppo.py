"""Masked PPO in one file of plain torch, in CleanRL's style, on the Gymnasium vector environment."""

from pathlib import Path

import gymnasium
import torch
import typer
from torch import Tensor, nn
from torch.distributions import Categorical

from rummy_agents import evaluate
from rummy_agents.export import save_mlp
from rummy_env import make_rules

TABLES, ROLLOUT, MINIBATCH, EPOCHS = 256, 32, 1024, 2
LEARNING_RATE, GAE_LAMBDA, CLIP, ENTROPY = 2e-3, 0.9, 0.2, 0.05


def mlp(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs)
    )


def masked(logits: Tensor, masks: Tensor) -> Categorical:
    return Categorical(logits=logits.masked_fill(~masks, -1e9), validate_args=False)


def main(
    steps: int = 2_000_000, seed: int = 0, game: str = "rummy", out: Path = Path("cleanrl.safetensors")
) -> None:
    if out.exists():
        raise typer.BadParameter(f"{out} exists: choose another --out")
    torch.manual_seed(seed)
    rules = make_rules(game)
    envs = gymnasium.make_vec("Rummy-v0", TABLES, rules=rules, opponent="expert", encoding="ranked")
    inputs, choices = envs.single_observation_space.shape[0], envs.single_action_space.n
    actor, critic = mlp(inputs, choices), mlp(inputs, 1)
    parameters = [*actor.parameters(), *critic.parameters()]
    optimizer = torch.optim.Adam(parameters, LEARNING_RATE, eps=1e-5)
    save_mlp(out, actor, critic, rules)
    print("Before:", evaluate(out, "greedy", rules, deals=200))

    observations = torch.zeros(ROLLOUT + 1, TABLES, inputs)
    masks = torch.zeros(ROLLOUT + 1, TABLES, choices, dtype=torch.bool)
    ended = torch.zeros(ROLLOUT + 1, TABLES, dtype=torch.bool)  # True for an episode's last observation.
    actions = torch.zeros(ROLLOUT, TABLES, dtype=torch.long)
    old_log_probabilities, rewards = torch.zeros(2, ROLLOUT, TABLES)
    observation, info = envs.reset(seed=seed)
    observations[-1], masks[-1] = torch.from_numpy(observation), torch.from_numpy(info["action_mask"])

    updates = max(steps // (ROLLOUT * TABLES), 1)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)

        # Play.
        observations[0], masks[0], ended[0] = observations[-1], masks[-1], ended[-1]
        with torch.no_grad():
            for t in range(ROLLOUT):
                moves = masked(actor(observations[t]), masks[t])
                actions[t] = moves.sample()
                old_log_probabilities[t] = moves.log_prob(actions[t])
                observation, reward, terminated, _, info = envs.step(actions[t].numpy())
                observations[t + 1] = torch.from_numpy(observation)
                masks[t + 1] = torch.from_numpy(info["action_mask"])
                rewards[t], ended[t + 1] = torch.from_numpy(reward), torch.from_numpy(terminated)
            values = critic(observations)[..., 0] * ~ended

        # Estimate advantages, with no discount. Every ending is a termination, so none is bootstrapped.
        advantages = rewards + values[1:] - values[:-1]
        for t in reversed(range(ROLLOUT - 1)):
            advantages[t] += GAE_LAMBDA * advantages[t + 1] * ~ended[t + 1]
        returns = advantages + values[:-1]

        # Learn, but not from the step after an ending, which only deals again.
        times, tables = (~ended[:-1]).nonzero(as_tuple=True)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(times)).chunk(ROLLOUT * TABLES // MINIBATCH):
                at = times[rows], tables[rows]
                seen = observations[at]
                moves = masked(actor(seen), masks[at])
                ratio = (moves.log_prob(actions[at]) - old_log_probabilities[at]).exp()
                advantage = (advantages[at] - advantages[at].mean()) / (advantages[at].std() + 1e-8)
                gain = torch.min(advantage * ratio, advantage * ratio.clamp(1 - CLIP, 1 + CLIP)).mean()
                value_loss = (critic(seen)[:, 0] - returns[at]).square().mean()
                optimizer.zero_grad()
                (0.5 * value_loss - gain - ENTROPY * moves.entropy().mean()).backward()
                nn.utils.clip_grad_norm_(parameters, 0.5)
                optimizer.step()

        if update % 20 == 19:  # The reward is card points / 100.
            played, points = (update + 1) * ROLLOUT * TABLES, 100 * rewards.sum() / ended[1:].sum()
            print(f"{played:>9,} steps: {points:+6.1f} points a hand, while exploring")

    save_mlp(out, actor, critic, rules)
    for bot in ("greedy", "expert"):
        print("After:", evaluate(out, bot, rules, deals=5000))


if __name__ == "__main__":
    typer.run(main)
