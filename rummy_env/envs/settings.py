"""The keywords that every environment takes."""

import warnings
from dataclasses import fields
from typing import Any

import numpy as np
from gymnasium import spaces

from rummy_env._engine.match import REWARDS
from rummy_env._games import GAMES, spec_of
from rummy_env._support.checks import one_of, require, unknown, whole_number
from rummy_env.render._renderer import RENDER_MODES, Renderer
from rummy_env.rules import BaseRules

_KEYWORDS = ("rules", "reward", "illegal_action", "render_mode", "render_seat", "opponent", "seat")


class Settings:
    """Checked keywords: the fields of the rules (or `rules=`), and the others named below."""

    def __init__(
        self,
        game: str = "rummy",
        rules: BaseRules | None = None,
        reward: str = "points",
        illegal_action: str = "forfeit",
        render_mode: str | None = None,
        render_seat: int | None = None,
        **options: Any,
    ) -> None:
        rules_type = GAMES[one_of("game", game, GAMES)].rules_type
        known = [field.name for field in fields(rules_type)]
        for name in options:
            if name not in known:
                raise unknown("option", name, [word for word in (*known, *_KEYWORDS) if word != name])
        require(rules is None or not options, "Give either rules= or the rules' fields as keywords, not both")
        self.rules = rules_type(**options) if rules is None else rules
        self.spec = spec_of(self.rules)
        self.reward = REWARDS.index(one_of("reward", reward, REWARDS))
        self.forgive_illegal = one_of("illegal_action", illegal_action, ("forfeit", "raise")) == "forfeit"
        self.render_mode = None if render_mode is None else one_of("render_mode", render_mode, RENDER_MODES)
        render_seat = self.seat(render_seat)
        self.renderer = Renderer(self.render_mode, render_seat) if self.render_mode else None
        self.forfeit = self.spec.forfeit(self.rules, self.reward)
        self._warned = False

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(0, 1, (self.spec.observation_size(self.rules.players),), np.float32)

    def action_space(self) -> spaces.Discrete:
        return spaces.Discrete(len(self.spec.actions))

    def seat(self, seat: int | None) -> int | None:
        return None if seat is None else whole_number("seat", seat, 0, self.rules.players - 1)

    def warn_of_forfeit(self) -> None:
        if not self._warned:
            self._warned = True
            warnings.warn(
                "An illegal action forfeited the episode. Choose among the legal ones: use the action_mask "
                "in the observation or the info, or action_masks() as MaskablePPO does. "
                "illegal_action='raise' makes this an error.",
                stacklevel=4,
            )
