"""Linear layers that skip idle work: most of an observation is zeros, and most moves are illegal."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rummy_env._support.arrays import Floats, Numbers


def from_sparse_inputs(inputs: Tensor, *layers: Any) -> list[Tensor]:
    """Each linear layer's outputs, for inputs on the CPU that need no gradient."""
    products = _Products.apply(inputs.numpy(), *(layer.weight for layer in layers))
    return [product + layer.bias for product, layer in zip(products, layers, strict=True)]


def listed_outputs(inputs: Tensor, layer: nn.Linear, lists: Numbers) -> Tensor:
    """`layer(inputs).gather(1, lists)`, without computing the outputs that no row lists."""
    is_listed = np.zeros(layer.out_features, np.bool_)
    is_listed[lists] = True
    listed = torch.as_tensor(np.flatnonzero(is_listed), device=inputs.device)
    places = torch.as_tensor((is_listed.cumsum() - 1)[lists], device=inputs.device)
    weight, bias = layer.weight.index_select(0, listed), layer.bias.index_select(0, listed)
    return nn.functional.linear(inputs, weight, bias).gather(1, places)


class _Products(torch.autograd.Function):
    """`inputs @ weight.T` for each weight, with its own gradient: that of `embedding_bag` is slow."""

    @staticmethod
    def forward(context: Any, inputs: Floats, *weights: Tensor) -> tuple[Tensor, ...]:
        height, width = inputs.shape
        places = np.flatnonzero(inputs != 0)
        rows = places // width
        columns, values = places - rows * width, inputs.take(places)
        context.entries = rows, columns, values, width
        return tuple(_product(rows, columns, values, height, weight.T) for weight in weights)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        rows, columns, values, width = context.entries
        order = columns.astype(np.min_scalar_type(width)).argsort(kind="stable")  # A radix sort.
        transposed = columns[order], rows[order], values[order], width
        return None, *(_product(*transposed, gradient).T for gradient in gradients)


def _product(rows: Numbers, columns: Numbers, values: Floats, height: int, dense: Tensor) -> Tensor:
    """A sparse matrix, whose entries are in the order of their rows, times a dense one."""
    return nn.functional.embedding_bag(
        torch.as_tensor(columns),
        dense.detach().contiguous(),
        torch.as_tensor(rows.searchsorted(np.arange(height))),
        mode="sum",
        per_sample_weights=torch.as_tensor(values),
    )
