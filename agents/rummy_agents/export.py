"""Save a torch MLP, trained with any library, as weights that every `rummy` command takes."""

import inspect
import os
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents._networks.arrays import ACTIVATIONS, Mlp, Tensors
from rummy_agents._networks.weights import Header, Weights
from rummy_env import Batch
from rummy_env._support.arrays import Floats
from rummy_env._support.checks import InputError, prefixed, require, require_extra, short_repr
from rummy_env.games import encoding_fitting, rules_or_default, spec_of
from rummy_env.rules import BaseRules

__all__ = ["save_mlp"]

_IDLE_IN_PLAY = ("identity", "flatten", "dropout")


def save_mlp(
    path: str | os.PathLike[str],
    policy: Any,
    value: Any = None,
    rules: BaseRules | None = None,
    value_scale: float = 100.0,
) -> None:
    """Write a safetensors file that plays without torch.

    `policy` maps observations to a logit or an action value for each action, and `value` maps them to
    one number, which `value_scale` turns into card points. Without `value` the agent's estimates are 0.
    The sizes of its first and last layers tell which encoding it was trained under.
    Each is a module of linear layers with one kind of activation between them. A module that computes
    anything else is refused, so the file always plays as the network does.
    """
    require_extra("train", "save_mlp", "torch")
    rules = rules_or_default(rules)
    spec = spec_of(rules)
    modules = {"policy": policy} | ({} if value is None else {"value": value})
    with prefixed("Cannot save this network"):
        layers = {stack: _layers(stack, module) for stack, module in modules.items()}
        activation = _activation([layer for stack in layers.values() for layer in stack])
        tensors = _tensors("policy", layers["policy"])
        require(tensors, "the layer policy_out is missing: the policy has no Linear layer")
        first, last = (
            tensors.get("policy.0.weight", tensors["policy_out.weight"]),
            tensors["policy_out.weight"],
        )
        who = "the policy lacks the sizes that these rules need. It"
        encoding = encoding_fitting(rules, first.shape[1:], len(last), who).name
        tensors |= {"value_out.weight": np.zeros_like(first[:1]), "value_out.bias": np.zeros(1, np.float32)}
        tensors |= _tensors("value", layers.get("value", []))
        header = {
            "environment": spec.version,
            "rules": [rules.to_dict()],
            "network": "mlp",
            "encoding": encoding,
        }
        weights = Weights(
            Header.checked(header | {"activation": activation, "value_scale": value_scale}), tensors
        )
        _require_same_outputs(
            modules, Mlp(tensors, rules, activation, encoding), Batch(rules, 32, encoding=encoding)
        )
    weights.save(Path(path))


def _kind(layer: Any) -> str:
    return type(layer).__name__.lower()


def _layers(stack: str, module: Any) -> list[Any]:
    """The innermost modules, in the order of their making."""
    require(hasattr(module, "named_modules"), f"the {stack} must be a torch module, not {short_repr(module)}")
    leaves = [part for _, part in module.named_modules(remove_duplicate=False) if not any(part.children())]
    layers = [leaf for leaf in leaves if _kind(leaf) not in _IDLE_IN_PLAY]
    for layer in layers:
        require(
            _kind(layer) in ("linear", *ACTIVATIONS),
            f"the {stack} has a {type(layer).__name__}, but a file holds only Linear layers and one of "
            f"{', '.join(ACTIVATIONS)}; give any other network to evaluate or watch as a policy",
        )
    return layers


def _activation(layers: list[Any]) -> str:
    kinds = sorted({_kind(layer) for layer in layers} - {"linear"})
    require(len(kinds) <= 1, f"it mixes the activations {' and '.join(kinds)}")
    return kinds[0] if kinds else "relu"


def _tensors(stack: str, layers: list[Any]) -> Tensors:
    linear = [layer for layer in layers if _kind(layer) == "linear"]
    tensors = {}
    for number, layer in enumerate(linear):
        name = f"{stack}_out" if number == len(linear) - 1 else f"{stack}.{number}"
        weight = tensors[f"{name}.weight"] = _array(layer.weight)
        tensors[f"{name}.bias"] = np.zeros_like(weight[:, 0]) if layer.bias is None else _array(layer.bias)
    return tensors


def _array(tensor: Any) -> Floats:
    return tensor.detach().float().cpu().contiguous().numpy()


def _require_same_outputs(modules: dict[str, Any], network: Mlp, batch: Batch) -> None:
    """A module's layers do not say what its `forward` does with them, so try both on real positions."""
    for _ in range(25):
        step = batch.step(batch.sample())
    every_action = np.indices(step.masks.shape)[1]
    ours = {
        "policy": network.logits(step.observations, every_action),
        "value": network.values(step.observations),
    }
    for stack, module in modules.items():
        theirs = _outputs(stack, module, step.observations).ravel()
        tolerance = 1e-3 * np.abs(ours[stack]).max() + 1e-9
        require(
            theirs.size == ours[stack].size and np.abs(theirs - ours[stack].ravel()).max() <= tolerance,
            f"the {stack} computes something other than its layers in order, with activations between",
        )


def _outputs(stack: str, module: Any, observations: Floats) -> Floats:
    import torch

    modes = {part: part.training for part in module.modules()}
    try:
        with torch.no_grad():
            outputs = module.eval()(torch.from_numpy(observations).to(next(module.parameters())))
            gives_state = (
                isinstance(outputs, tuple) and "state" in inspect.signature(module.forward).parameters
            )
            return _array(outputs[0] if gives_state else outputs)  # As Tianshou's networks do.
    except Exception as error:
        kind = type(error).__name__
        raise InputError(
            f"the {stack} must take a tensor of observations and give a tensor ({kind})"
        ) from error
    finally:
        for part, training in modes.items():
            part.training = training
