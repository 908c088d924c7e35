"""Drawing a move from a policy's probabilities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rummy_env._support.arrays import Numbers


def draw_actions(probabilities: NDArray[Any], random: np.random.Generator) -> Numbers:
    """The largest ratio of a probability to an exponential draw picks each move with its probability."""
    return (probabilities / random.exponential(size=probabilities.shape)).argmax(axis=1)
