"""A MaskablePPO `.zip` as weights. Only its tensors and its plain JSON are read: no code in it runs."""

import base64
import io
import json
import pickletools
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents._networks.arrays import ACTIVATIONS
from rummy_agents._networks.weights import MAX_BYTES, Header, Weights
from rummy_env._support.checks import InputError, require, require_extra, short_repr
from rummy_env.games import Encoding, encoding_fitting, spec_of
from rummy_env.players import are_unscaled
from rummy_env.rules import BaseRules

_MAX_DATA = 2**28  # The settings, which include the last observations.

# The modules of the policies that we can rebuild. A subclass has another, and may compute anything.
_MASKED = "sb3_contrib.common.maskable.policies"
_UNMASKED = "stable_baselines3.common.policies"
_CARDS = "rummy_agents.cardnet"

_ONLY_STOCK = (
    "only a plain MlpPolicy or CardPolicy can be read from a zip; pass any other MaskablePPO as a live model"
)
_NORMALISED = (
    "it was trained under VecNormalize, whose statistics are not in a zip. Pass it as a live model, "
    "which MaskablePPO.load(ZIP, env=VecNormalize.load(FILE, env)) gives"
)


def is_zip(path: Path) -> bool:
    """Weights start with their header's length, which is never the 67 MB that these bytes would say."""
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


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
        home, options = settings["policy_class"]["__module__"], settings.get("policy_kwargs", {})
        require(
            home in (_MASKED, _UNMASKED, _CARDS),
            f"its policy is a class of {short_repr(home)}: {_ONLY_STOCK}",
        )
        require("features_extractor_class" not in options, _ONLY_STOCK)
        encoding = encoding_fitting(rules, *_spaces(settings), "it")
        require(not _is_normalised(settings, encoding), _NORMALISED)
        if home == _CARDS:
            network, names = {"network": "cards"}, [name.removeprefix("network.") for name in state]
        else:
            network = {"network": "mlp", "encoding": encoding.name, "activation": _activation(options)}
            names = [_our_name(name) for name in state]
        arrays = (tensor.float().contiguous().numpy() for tensor in state.values())
        tensors = dict(zip(names, arrays, strict=True))
    except (InputError, OSError):
        raise
    except Exception as error:
        kind = type(error).__name__
        raise InputError(
            f"it is damaged, or holds more than a MaskablePPO model's tensors ({kind})"
        ) from None
    if home == _UNMASKED:
        warnings.warn(f"{path} was trained without masks, and plays with them here", stacklevel=4)
    header = {"environment": spec_of(rules).version, "rules": [rules.to_dict()], "value_scale": 100.0}
    return Weights(Header.checked(header | network), tensors)


def spaces_in_zip(path: Path) -> tuple[Any, Any]:
    """The shape of its observations, and its number of actions."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _spaces(json.loads(_member(archive, "data", _MAX_DATA)))
    except Exception as error:
        raise InputError(f"it is damaged ({type(error).__name__})") from None


def _spaces(settings: dict[str, Any]) -> tuple[Any, Any]:
    shape, actions = settings["observation_space"].get("_shape"), settings["action_space"].get("n")
    return shape and tuple(shape), actions and int(actions)


def _is_normalised(settings: dict[str, Any], encoding: Encoding) -> bool:
    """`VecNormalize` leaves a trace. The last observations tell whether it scaled the rewards alone."""
    if settings.get("_last_original_obs") is None:
        return False
    if settings.get("_last_obs") is None:
        return True
    steps = pickletools.genops(base64.b64decode(settings["_last_obs"][":serialized:"]))  # Read, and not run.
    data = max((argument for _, argument, _ in steps if isinstance(argument, bytes | bytearray)), key=len)
    return not are_unscaled(np.frombuffer(data, np.float32).reshape(-1, encoding.observation_size))


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    require(name in archive.namelist(), f"it has no {name}, so it is not a Stable-Baselines3 model")
    require(
        archive.getinfo(name).file_size <= limit, f"its {name} is larger than the limit of {limit:,} bytes"
    )
    return archive.read(name)


def _our_name(name: str) -> str:
    if hidden := re.fullmatch(r"mlp_extractor\.(policy|value)_net\.(\d+)\.(weight|bias)", name):
        return f"{hidden[1]}.{int(hidden[2]) // 2}.{hidden[3]}"  # Every second module is an activation.
    if last := re.fullmatch(r"(action|value)_net\.(weight|bias)", name):
        return f"{'policy' if last[1] == 'action' else 'value'}_out.{last[2]}"
    raise InputError(f"it has the tensor {short_repr(name)}: {_ONLY_STOCK}")


def _activation(options: dict[str, Any]) -> str:
    """Beside each pickled setting, the zip has its printed form."""
    printed = options.get("activation_fn", "<class 'torch.nn.modules.activation.Tanh'>")
    known = re.fullmatch(r"<class 'torch\.nn\.modules\.activation\.(\w+)'>", printed)
    name = known[1].lower() if known else printed
    problem = (
        f"its activation {short_repr(name)} is not one of {', '.join(ACTIVATIONS)}: pass it as a live model"
    )
    require(name in ACTIVATIONS, problem)
    return name
