"""A stock MaskablePPO `.zip` as weights. Only its tensors and its plain JSON are read: no code in it runs."""

import io
import json
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

from rummy_agents._networks.arrays import ACTIVATIONS
from rummy_agents._networks.weights import MAX_BYTES, Header, Weights
from rummy_env._games import spec_of
from rummy_env._support.checks import InputError, require, require_extra, shown
from rummy_env.rules import BaseRules

_MAX_DATA = 2**28  # The settings, which include the last observations.


def read_stock_zip(path: Path, rules: BaseRules) -> Weights:
    """The zip names no rules, so it is taken to be for `rules` if its shapes fit them."""
    require_extra("train", "Reading a Stable-Baselines3 zip", "torch")
    import torch

    try:
        with zipfile.ZipFile(path) as archive:
            settings = json.loads(_member(archive, "data", _MAX_DATA))
            packed = io.BytesIO(_member(archive, "policy.pth", MAX_BYTES))
        with zipfile.ZipFile(packed) as inner:
            require(
                sum(item.file_size for item in inner.infolist()) <= MAX_BYTES, "its tensors are too large"
            )
        packed.seek(0)
        state = torch.load(packed, map_location="cpu", weights_only=True)
        require(
            sum(tensor.numel() for tensor in state.values()) <= MAX_BYTES // 4, "its tensors are too large"
        )
        tensors = {_our_name(name): tensor.float().contiguous().numpy() for name, tensor in state.items()}
        options = settings.get("policy_kwargs", {})
        require("features_extractor_class" not in options, _ONLY_MLP)
        activation = _activation(options)
        is_unmasked = (
            settings.get("policy_class", {}).get("__module__") == "stable_baselines3.common.policies"
        )
    except (InputError, OSError):
        raise
    except Exception as error:
        kind = type(error).__name__
        raise InputError(
            f"it is damaged, or holds more than a MaskablePPO model's tensors ({kind})"
        ) from None
    if is_unmasked:
        warnings.warn(f"{path} was trained without masks, and plays with them here", stacklevel=4)
    version = spec_of(rules).version
    header = Header(
        environment=version, rules=[rules.to_dict()], network="mlp", activation=activation, value_scale=100.0
    )
    return Weights(header, tensors)


_ONLY_MLP = "only a plain MlpPolicy can be read from a zip; pass any other MaskablePPO as a live model"


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    require(name in archive.namelist(), f"it has no {name}, so it is no Stable-Baselines3 model")
    require(
        archive.getinfo(name).file_size <= limit, f"its {name} is larger than the limit of {limit:,} bytes"
    )
    return archive.read(name)


def _our_name(name: str) -> str:
    if hidden := re.fullmatch(r"mlp_extractor\.(policy|value)_net\.(\d+)\.(weight|bias)", name):
        return f"{hidden[1]}.{int(hidden[2]) // 2}.{hidden[3]}"  # Every second module is an activation.
    if last := re.fullmatch(r"(action|value)_net\.(weight|bias)", name):
        return f"{'policy' if last[1] == 'action' else 'value'}_out.{last[2]}"
    raise InputError(f"it has the tensor {shown(name)}: {_ONLY_MLP}")


def _activation(options: dict[str, Any]) -> str:
    """Beside each pickled setting, the zip has its printed form."""
    printed = options.get("activation_fn", "<class 'torch.nn.modules.activation.Tanh'>")
    known = re.fullmatch(r"<class 'torch\.nn\.modules\.activation\.(\w+)'>", printed)
    name = known[1].lower() if known else printed
    problem = f"its activation {shown(name)} is not one of {', '.join(ACTIVATIONS)}: pass it as a live model"
    require(name in ACTIVATIONS, problem)
    return name
