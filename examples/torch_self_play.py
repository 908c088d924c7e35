"""Self-play from scratch in torch: one `CardNetwork` takes every seat of a `Batch`. No bot plays."""

from pathlib import Path

import numpy as np
import torch
import typer
from torch import Tensor

from rummy_agents import evaluate
from rummy_agents.cardnet import CardNetwork
from rummy_env import Batch, SeatTracker, Transitions, make_rules

TABLES, ROLLOUT, MINIBATCH, EPOCHS = 256, 32, 1024, 2
LEARNING_RATE, GAE_LAMBDA, CLIP, ENTROPY, REWARD_SCALE = 2e-3, 0.9, 0.2, 0.08, 3


def draw(odds: Tensor) -> Tensor:
    """An action for each row. With this many actions, `multinomial` would take longer than the network."""
    totals = odds.cumsum(1)
    return torch.searchsorted(totals, torch.rand(len(odds), 1) * totals[:, -1:], right=True)[:, 0]


def samples(rollout: list[Transitions], next_values: list[np.ndarray], players: int) -> list[Tensor]:
    """Add advantages and returns. A move's successor is the next move of the same seat at the same table."""
    later, rows = np.zeros((TABLES, players), np.float32), []
    for done, following in zip(reversed(rollout), reversed(next_values), strict=True):
        at, values = (done.tables, done.seats), done.extras["values"]
        future = (following[done.tables] + GAE_LAMBDA * later[at]) * ~done.terminated
        later[at] = advantages = REWARD_SCALE * done.rewards + future - values
        move = done.observations, done.masks, done.actions, done.extras["odds"]
        rows.append((*move, advantages, advantages + values))
    return [torch.from_numpy(np.concatenate(column)) for column in zip(*rows, strict=True)]


def learn(network: CardNetwork, optimizer: torch.optim.Optimizer, columns: list[Tensor]) -> None:
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(columns[0])).chunk(ROLLOUT * TABLES // MINIBATCH):
            observations, masks, actions, old_odds, advantages, returns = (part[rows] for part in columns)
            logits, values = network(observations, masks)
            odds = logits.softmax(1)
            ratio = odds.gather(1, actions[:, None])[:, 0] / old_odds
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            gain = torch.min(advantages * ratio, advantages * ratio.clamp(1 - CLIP, 1 + CLIP)).mean()
            entropy = -(odds * logits.log_softmax(1)).sum(1).mean()
            optimizer.zero_grad()
            (0.5 * (values - returns).square().mean() - gain - ENTROPY * entropy).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()


def main(
    steps: int = 5_000_000, seed: int = 0, game: str = "rummy", out: Path = Path("self_play.safetensors")
) -> None:
    if out.exists():
        raise typer.BadParameter(f"{out} exists: choose another --out")
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # Adam's averages for rarely legal actions get tiny, which slows a CPU.
    rules = make_rules(game)
    network = CardNetwork(rules)
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, eps=1e-5)
    network.save(out)
    print("Before:", evaluate(out, "greedy", rules, deals=200))

    batch = Batch(rules, TABLES, seed, encoding="cards")
    tracker, step = SeatTracker(batch), batch.observe()
    updates = max(steps // (ROLLOUT * TABLES), 1)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        rollout, next_values = [], []
        with torch.no_grad():
            logits, values = network(step.observations, step.masks)
            for _ in range(ROLLOUT):
                actions = draw(odds := logits.softmax(1))
                kept = {"odds": odds[torch.arange(TABLES), actions].numpy(), "values": values.numpy()}
                step, done = tracker.step(actions.numpy(), **kept)
                logits, values = network(step.observations, step.masks)  # Of the seats that `done` is about.
                rollout.append(done)
                next_values.append(values.numpy())
        learn(network, optimizer, samples(rollout, next_values, rules.players))
        if update % 50 == 49:
            print(f"{(update + 1) * ROLLOUT * TABLES:>9,} steps", flush=True)

    network.save(out, value_scale=100 / REWARD_SCALE)  # The reward is card points / 100.
    for bot in ("greedy", "expert"):
        print("After:", evaluate(out, bot, rules, deals=5000))


if __name__ == "__main__":
    typer.run(main)
