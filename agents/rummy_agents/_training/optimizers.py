"""Gradient steps."""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _MEMORY, _EPSILON = 0.9, 0.99, 1e-6
_WARM_UP = 20  # Steps over which the learning rate rises, while the bases are still rough.
_REFRESH, _EARLY_REFRESHES = 20, (1, 5, 10)  # The steps at which the bases are computed anew.
_LONGEST_SIDE = 512


def make_optimizer(name: str, parameters: Iterable[Tensor]) -> torch.optim.Optimizer:
    return Soap(parameters) if name == "soap" else torch.optim.Adam(parameters, eps=1e-5, fused=True)


def descend(optimizer: torch.optim.Optimizer, loss: Tensor, rate: float, max_norm: float) -> None:
    """One step down the gradient of `loss`, which is first shortened to `max_norm` if it is longer."""
    (group,) = optimizer.param_groups
    group["lr"] = rate
    optimizer.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(group["params"], max_norm, foreach=True)
    optimizer.step()


class Soap(torch.optim.Optimizer):
    """SOAP: Adam, run for each matrix in the eigenbases of its gradients' rows and columns.

    In those bases the entries of a gradient are nearly uncorrelated, which Adam's scaling takes for granted.
    """

    def __init__(self, parameters: Iterable[Tensor]) -> None:
        super().__init__(parameters, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for parameter in group["params"]:
            if parameter.grad is not None:
                self._move(parameter, parameter.grad, group["lr"])

    def _move(self, parameter: Tensor, gradient: Tensor, rate: float) -> None:
        state = self.state[parameter] = self.state[parameter] or blank_state(self, parameter)
        step = int(state["step"].add_(1))
        sides = [side for side in (0, 1) if f"basis{side}" in state]
        mean, turned = state["exp_avg"].lerp_(gradient, 1 - _MOMENTUM), gradient
        for side in sides:
            mean, turned = (_times(matrix, state[f"basis{side}"], side) for matrix in (mean, turned))
        squares = state["exp_avg_sq"].mul_(_MEMORY).addcmul_(turned, turned, value=1 - _MEMORY)
        move = mean / (squares / (1 - _MEMORY**step)).sqrt_().add_(_EPSILON)
        for side in sides:
            move = _times(move, state[f"basis{side}"].T, side)
        parameter.add_(move, alpha=-rate * min(1, step / _WARM_UP) / (1 - _MOMENTUM**step))

        for side in sides:
            rows = gradient.T if side else gradient
            products = state[f"products{side}"].addmm_(rows, rows.T, beta=_MEMORY, alpha=1 - _MEMORY)
            if (step % _REFRESH == 0 or step in _EARLY_REFRESHES) and products.isfinite().all():
                state[f"basis{side}"].copy_(torch.linalg.eigh(products.cpu().double()).eigenvectors)


def blank_state(optimizer: torch.optim.Optimizer, parameter: Tensor) -> dict[str, Tensor]:
    """Adam's moments. SOAP adds, for each side of a matrix, the gradients' products and their eigenbasis."""
    state = {name: torch.zeros_like(parameter) for name in ("exp_avg", "exp_avg_sq")}
    for side, size in enumerate(parameter.shape):
        if isinstance(optimizer, Soap) and parameter.ndim == 2 and size <= _LONGEST_SIDE:
            state[f"products{side}"] = parameter.new_zeros(size, size)
            state[f"basis{side}"] = parameter.new_ones(size).diag()
    return state | {"step": torch.zeros(())}


def _times(matrix: Tensor, basis: Tensor, side: int) -> Tensor:
    return matrix @ basis if side else basis.T @ matrix
