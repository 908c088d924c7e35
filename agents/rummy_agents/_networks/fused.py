"""The card network's first and last layers as one torch operation each, for float32 on the CPU."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from rummy_agents._networks.packing import KIND_COUNT, Packed, pooled
from rummy_env._games.one_deck.features import SLOTS
from rummy_env._jit.compiling import kernel
from rummy_env._support.arrays import Floats, Numbers


class PooledCards(torch.autograd.Function):
    """The first layer on every card. Gives each row's mean and maximum, and the played cards' own outputs."""

    @staticmethod
    def forward(context: Any, weight: Tensor, pack: Packed) -> tuple[Tensor, Tensor]:
        cards = torch.from_numpy(pack.cards) @ weight.T
        pools = pooled(cards.numpy(), pack.starts)
        context.kept = pack, cards.numpy(), pools
        return torch.from_numpy(pools), cards.index_select(0, torch.from_numpy(pack.played))

    @staticmethod
    @once_differentiable
    def backward(context: Any, by_pools: Tensor, by_played: Tensor) -> tuple[Tensor, None]:
        pack, cards, pools = context.kept
        by_cards = np.empty_like(cards)
        gradients = _array(by_pools).copy(), _array(by_played), by_cards
        kernel(_unpool)(cards, pools, pack.starts, pack.played, *gradients)
        return torch.from_numpy(by_cards).T @ torch.from_numpy(pack.cards), None


class CardLogits(torch.autograd.Function):
    """What its cards add to each move's logit: `relu(card + row) @ weight[kind]` for each link."""

    @staticmethod
    def forward(context: Any, cards: Tensor, rows: Tensor, weight: Tensor, pack: Packed, size: int) -> Tensor:
        context.kept = (*map(_array, (cards, rows, weight)), pack.rows, pack.moves, pack.outputs)
        logits = np.zeros(size, np.float32)
        kernel(_add_links)(*context.kept, logits)
        return torch.from_numpy(logits)

    @staticmethod
    @once_differentiable
    def backward(context: Any, by_logits: Tensor) -> tuple[Tensor | None, ...]:
        gradients = [np.zeros_like(array) for array in context.kept[:3]]
        kernel(_spread_links)(*context.kept, _array(by_logits), *gradients)
        return *map(torch.from_numpy, gradients), None, None


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().contiguous().numpy()


# Below, `by_x` is the gradient with respect to `x`. Each inner loop is simple enough to be vectorised.


def _unpool(
    cards: Floats,
    pools: Floats,
    starts: Numbers,
    played: Numbers,
    by_pools: Floats,
    by_played: Floats,
    by_cards: Floats,
) -> None:
    width, used, zero = cards.shape[1], 0, np.float32(0)
    for row in range(len(pools)):
        top, by_mean, by_top = pools[row, width:], by_pools[row, :width], by_pools[row, width:]
        for index in range(starts[row], starts[row + 1]):
            card, by_card = cards[index], by_cards[index]
            for at in range(width):
                share = by_top[at] * np.float32(card[at] == top[at])
                by_top[at] -= share  # Of cards that tie for the maximum, the first gets it all.
                by_card[at] = share + by_mean[at] * np.float32(1 / SLOTS)
            if used < len(played) and played[used] == index:
                own = by_played[used]
                for at in range(width):
                    by_card[at] += own[at]
                used += 1
            for at in range(width):
                by_card[at] *= np.float32(card[at] > zero)


def _add_links(
    cards: Floats,
    rows: Floats,
    weight: Floats,
    owners: Numbers,
    moves: Numbers,
    outputs: Numbers,
    logits: Floats,
) -> None:
    for link in range(len(moves)):
        index, kind = divmod(outputs[link], KIND_COUNT)
        card, row, weights, total = cards[index], rows[owners[index]], weight[kind], np.float32(0)
        for at in range(len(card)):
            hidden = card[at] + row[at]
            total += (hidden + abs(hidden)) * weights[at]  # Twice the ReLU, without a branch.
        logits[moves[link]] += total / 2


def _spread_links(
    cards: Floats,
    rows: Floats,
    weight: Floats,
    owners: Numbers,
    moves: Numbers,
    outputs: Numbers,
    by_logits: Floats,
    by_cards: Floats,
    by_rows: Floats,
    by_weight: Floats,
) -> None:
    for link in range(len(moves)):
        index, kind = divmod(outputs[link], KIND_COUNT)
        card, row, weights = cards[index], rows[owners[index]], weight[kind]
        by_card, by_row, by_weights = by_cards[index], by_rows[owners[index]], by_weight[kind]
        by_logit = by_logits[moves[link]]
        for at in range(len(card)):
            hidden = card[at] + row[at]
            passed = by_logit * np.float32(hidden > 0)
            by_weights[at] += passed * hidden
            by_card[at] += passed * weights[at]
            by_row[at] += passed * weights[at]
