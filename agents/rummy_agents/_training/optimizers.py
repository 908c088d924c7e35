"""Gradient steps."""

import torch
from torch import Tensor


def descend(optimizer: torch.optim.Optimizer, loss: Tensor, rate: float, max_norm: float) -> None:
    """One step down the gradient of `loss`, which is first shortened to `max_norm` if it is longer."""
    (group,) = optimizer.param_groups
    group["lr"] = rate
    optimizer.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(group["params"], max_norm, foreach=True)
    optimizer.step()
