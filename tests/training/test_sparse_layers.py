"""The layers that skip zeros and illegal moves give what plain ones give, gradients included."""

import numpy as np
import pytest
import torch

from rummy_agents._networks.sparse import from_sparse_inputs, listed_outputs


def assert_same_with_gradients(ours, plain, leaves):
    torch.testing.assert_close(ours, plain, atol=1e-4, rtol=1e-4)
    direction = torch.randn_like(plain)
    gradients = [torch.autograd.grad(outputs, leaves, direction) for outputs in (ours, plain)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("density", [0, 0.1, 1])
@pytest.mark.parametrize(("height", "width"), [(1, 1), (5, 256), (40, 257), (300, 703)])
def test_sparse_inputs(height, width, density):
    torch.manual_seed(0)
    inputs = torch.randn(height, width) * (torch.rand(height, width) < density)
    inputs[1::2, -1] = inputs[-1:, 1:] = 0  # Sums of nothing, at the ends too.
    layers = torch.nn.ModuleList([torch.nn.Linear(width, 16), torch.nn.Linear(width, 3)])
    ours, plain = from_sparse_inputs(inputs, *layers), [layer(inputs) for layer in layers]
    assert_same_with_gradients(torch.cat(ours, 1), torch.cat(plain, 1), list(layers.parameters()))


@pytest.mark.parametrize("length", [1, 20])
def test_listed_outputs(length):
    torch.manual_seed(0)
    inputs, layer = torch.randn(30, 8, requires_grad=True), torch.nn.Linear(8, 511)
    lists = np.random.default_rng(0).integers(511, size=(30, length))
    lists[:2, 0] = 0, 510
    ours, plain = listed_outputs(inputs, layer, lists), layer(inputs).gather(1, torch.as_tensor(lists))
    assert_same_with_gradients(ours, plain, [inputs, *layer.parameters()])
