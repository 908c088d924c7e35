"""The keywords that every environment takes."""

import warnings
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from rummy_env._engine.match import REWARDS
from rummy_env._support.checks import one_of, require, whole_number
from rummy_env._upgrade import settings_state
from rummy_env.games import GAMES, encoding_of, make_rules, spec_of, unknown_option
from rummy_env.render._renderer import RENDER_MODES, Renderer
from rummy_env.rules import BaseRules

_KEYWORDS = (
    "rules",
    "encoding",
    "reward",
    "illegal_action",
    "render_mode",
    "render_seat",
    "opponent",
    "seat",
)


class Settings:
    """Checked keywords: the fields of the rules (or `rules=`), and the others named below."""

    def __init__(
        self,
        game: str = "rummy",
        rules: BaseRules | Mapping[str, Any] | None = None,
        reward: str = "points",
        illegal_action: str = "forfeit",
        render_mode: str | None = None,
        render_seat: int | Literal["learner"] | None = None,
        encoding: str = "plain",
        **options: Any,
    ) -> None:
        rules_type = GAMES[one_of("game", game, GAMES)].rules_type
        known = [field.name for field in fields(rules_type)]
        for name in options:
            if name not in known:
                raise unknown_option(name, [word for word in (*known, *_KEYWORDS) if word != name])
        require(rules is None or not options, "Give either rules= or the rules' fields as keywords, not both")
        if isinstance(rules, Mapping):
            rules = _rules_from(rules, game)
        self.rules = rules_type(**options) if rules is None else rules
        self.spec = spec_of(self.rules)
        self.encoding = encoding_of(self.rules, encoding)
        self.reward = REWARDS.index(one_of("reward", reward, REWARDS))
        self.forgive_illegal = one_of("illegal_action", illegal_action, ("forfeit", "raise")) == "forfeit"
        self.render_mode = None if render_mode is None else one_of("render_mode", render_mode, RENDER_MODES)
        is_word = isinstance(render_seat, str) and one_of("render_seat", render_seat, ["learner"])
        render_seat = "learner" if is_word else self.seat(render_seat)
        self.renderer = Renderer(self.render_mode, render_seat) if self.render_mode else None
        self.forfeit = self.spec.forfeit(self.rules, self.reward)
        self._warned = False

    __setstate__ = settings_state

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(*self.encoding.bounds, (self.encoding.observation_size,), np.float32)

    def action_space(self) -> spaces.Discrete:
        return spaces.Discrete(self.encoding.action_count)

    def seat(self, seat: Any) -> int | None:
        return None if seat is None else whole_number("seat", seat, 0, self.rules.players - 1)

    def warn_of_forfeit(self) -> None:
        if not self._warned:
            self._warned = True
            warnings.warn(
                "An illegal action forfeited the episode. Choose among the legal ones: use the action_mask "
                "in the observation or the info, or action_masks() as MaskablePPO does. "
                "illegal_action='raise' makes this an error.",
                stacklevel=5,
            )


def _rules_from(values: Mapping[str, Any], game: str) -> BaseRules:
    """Gymnasium's JSON specs hold every field of the rules, but not the game's name."""
    for name, spec in GAMES.items():
        if set(values) >= {field.name for field in fields(spec.rules_type) if not field.kw_only}:
            game = name
    return make_rules(**{"game": game, **values})
