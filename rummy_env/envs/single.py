"""What the environments of one table share: a stream of episodes, moves with their rewards, and rendering."""

from typing import Any

import numpy as np

from rummy_env._engine import kernels
from rummy_env._engine.kernels import PLAYED, REFUSED
from rummy_env._games.episode import Episode
from rummy_env._support.checks import IllegalMoveError, InputError, require
from rummy_env._support.seeds import key_of
from rummy_env.envs.settings import Settings
from rummy_env.game import Game, action_number, episode_of, game_of


class SingleTable:
    """A base for environments. `game` is the live `Game`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.rules = settings.rules
        self.render_mode = settings.render_mode
        self._key: int | None = None
        self._episode = -1
        self._game: Game | None = None
        self._ended = True
        self._blocked = self._illegal = False

    @property
    def encoding(self) -> str:
        return self._settings.encoding.name

    @property
    def game(self) -> Game:
        if self._game is None:
            raise InputError("The environment has no game yet: call reset() first")
        return self._game

    def _begin(self, seed: int | None, options: Any) -> None:
        """Deal the next episode, or take a copy of `options["game"]`. Other options are ignored."""
        given = options.get("game") if isinstance(options, dict) else None
        if given is not None:
            require(
                isinstance(given, Game) and not given.is_over,
                "options['game'] must be a Game that is not over",
            )
            require(given.rules == self.rules, "options['game'] has other rules than the environment")
        if seed is not None or self._key is None:
            self._key, self._episode = key_of(seed), -1
        self._episode += 1
        if given:
            self._game = given.copy()
        else:
            self._game = game_of(
                Episode(self.rules, self._settings.spec.dealt(self.rules, self._key, self._episode))
            )
        self._ended = self._blocked = self._illegal = False
        self._take_seats()
        if self.render_mode == "human":
            self.render()

    def _take_seats(self) -> None:
        """For an environment that decides who sits where in each episode."""

    def _move(self, action: Any) -> list[float] | None:
        """Take an action. Gives each seat's reward if it ended a hand or forfeited the episode."""
        episode, encoding = episode_of(self._game or self.game), self._settings.encoding
        if self._ended:
            raise IllegalMoveError("The episode is over: call reset()")
        if type(action) is not int or not 0 <= action < encoding.action_count:
            action = action_number(action, encoding.action_count)
        if encoding.has_true_actions:
            return self._play(episode, action)
        rewards = [self._play(episode, move) for move in episode.true_moves(action, encoding)]
        return rewards[-1] if rewards else self._forfeit(action)

    def _play(self, episode: Episode, action: int) -> list[float] | None:
        """The same for one of the game's own moves."""
        outcome = episode.try_move(action)
        if self.render_mode == "human":
            self.render()
        if outcome == PLAYED:
            return None
        if outcome == REFUSED:
            return self._forfeit(action)
        hand: Any = episode.last_hand
        rewards = np.empty((1, self.rules.players))
        episode.spec.kernel(kernels.hand_rewards)(hand, self._settings.reward, rewards)
        self._ended = episode.over
        self._blocked |= bool(hand["blocked"][0])
        return rewards[0].tolist()

    def _forfeit(self, action: int) -> list[float]:
        if not self._settings.forgive_illegal:
            raise episode_of(self.game).refusal(action, encoding=self._settings.encoding)
        self._settings.warn_of_forfeit()
        self._ended = self._illegal = True
        rewards = [self._settings.forfeit / (self.rules.players - 1)] * self.rules.players
        rewards[self.game.player] = -self._settings.forfeit
        return rewards

    def _view(self, seat: int) -> tuple[Any, Any]:
        episode, encoding = episode_of(self._game or self.game), self._settings.encoding
        observation, mask = episode.view(seat) if encoding.is_plain else episode.encoded_view(seat, encoding)
        if self._ended:
            mask[:] = 0
        return observation, mask

    def _info(self) -> dict[str, Any]:
        return {"blocked": self._blocked, "illegal_action": self._illegal}

    def state(self) -> Any:
        return self.game.state()

    def render(self) -> Any:
        renderer = self._settings.renderer
        return renderer and renderer.draw(self.game, getattr(self, "seat", None))

    def close(self) -> None:
        if self._settings.renderer:
            self._settings.renderer.close()
