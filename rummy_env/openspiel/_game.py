"""The game, its states and its observers. Each passes OpenSpiel's questions on to a `Game`."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, ClassVar

import numpy as np
import pyspiel

from rummy_env._engine.table import SEATS
from rummy_env._games.spec import GameSpec
from rummy_env._support.checks import InputError, require, short_repr, whole_number
from rummy_env.game import Game, action_number, episode_of
from rummy_env.games import GAMES, POINTS_A_REWARD, encoding_of
from rummy_env.openspiel._recall import recall
from rummy_env.render._prompt import situation
from rummy_env.render._text import render_text
from rummy_env.rules import BaseRules

# The only chance nodes open the game. Each gives one byte of the seed, from which all shuffles follow.
_SEED_BYTES = 8
_BYTE_VALUES = 256

_LONGEST_GAME = 2**30  # OpenSpiel adds to this in 32 bits.


class SpielGame(pyspiel.Game):
    """`rules` are our own. Each registered game is a subclass that sets the two class variables."""

    spec: ClassVar[GameSpec]
    game_type: ClassVar[Any]

    def __init__(self, parameters: dict[str, Any]) -> None:
        options = dict(parameters)
        encoding = options.pop("encoding")
        unset = {field.name for field in fields(self.spec.rules_type) if field.default is None}
        self.rules = self.spec.rules_type(
            **{name: value for name, value in options.items() if value or name not in unset}
        )
        self._encoding = encoding_of(self.rules, encoding)
        worst = self.spec.forfeit_points(self.rules) / POINTS_A_REWARD
        info = pyspiel.GameInfo(
            num_distinct_actions=self._encoding.action_count,
            max_chance_outcomes=_BYTE_VALUES,
            num_players=self.rules.players,
            min_utility=-worst,
            max_utility=worst * (self.rules.players - 1),
            utility_sum=0.0,
            max_game_length=_most_moves(self.spec, self.rules),
        )
        super().__init__(self.game_type, info, parameters)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        return _SEED_BYTES

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "_Observer | None":
        """An observer shows the public cards with one player's own. For any other, OpenSpiel expects None."""
        if isinstance(kind, dict):  # With no kind to name, OpenSpiel passes the parameters first.
            kind, parameters = None, kind
        require(not parameters, f"An observer takes no parameters, not {short_repr(parameters)}")
        if kind is None or (kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER):
            return _Observer(self, perfect_recall=kind is not None and kind.perfect_recall)
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_game, (str(self),)


class SpielState(pyspiel.State):
    """OpenSpiel clones a state by deep copies of its attributes, and serialises it by pickling them."""

    def __init__(self, spiel_game: SpielGame) -> None:
        super().__init__(spiel_game)
        self._seed, self._encoding = b"", spiel_game._encoding.name
        self._game: Game | None = None
        self._recalled: dict[int, str] = {}  # In a resampled state, the string that its seat had by then.

    @property
    def game(self) -> Game:
        """A copy of our own game, with every card."""
        return game_in(self).copy()

    def current_player(self) -> int:
        if self._game is None:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if self._game.is_over else self._game.player

    def is_terminal(self) -> bool:
        return self._game is not None and self._game.is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        require(self._game is None, "This is not a chance node: the cards are dealt")
        return [(byte, 1 / _BYTE_VALUES) for byte in range(_BYTE_VALUES)]

    def _legal_actions(self, player: int) -> list[int]:
        return game_in(self).legal_actions(self._encoding)

    def _apply_action(self, action: int) -> None:
        if self._game is not None:
            self._game.play(action, self._encoding)
            return
        self._seed += bytes([whole_number("a chance outcome", action, 0, _BYTE_VALUES - 1)])
        if len(self._seed) == _SEED_BYTES:
            self._game = Game(self.get_game().rules, int.from_bytes(self._seed, "little"))

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"seed byte {action}"
        encoding = self.get_game()._encoding
        return encoding.action_name(action_number(action, encoding.action_count))

    def returns(self) -> list[float]:
        if not self.is_terminal():
            return [0.0] * self.num_players()
        return (episode_of(game_in(self)).table["net"][: self.num_players()] / POINTS_A_REWARD).tolist()

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """A new state, and never a clone, whose `history()` would replay to the true cards."""
        player = whole_number("player", player, 0, self.num_players() - 1)
        seed = bytes(int(sampler() * _BYTE_VALUES) % _BYTE_VALUES for _ in range(_SEED_BYTES))
        if self._game is None:
            state = SpielState(self.get_game())
            for byte in seed[: len(self._seed)]:
                state.apply_action(byte)
            return state
        world = self._game.resample(player, int.from_bytes(seed, "little"))
        return state_around(self.get_game(), world, player, self.information_state_string(player))

    def __str__(self) -> str:
        return f"Seed bytes: {list(self._seed)}" if self._game is None else render_text(self._game)

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_state, (self.get_game(), self.serialize())


class _Observer:
    """With perfect recall there is a string alone."""

    def __init__(self, spiel_game: SpielGame, perfect_recall: bool) -> None:
        size, self._players = spiel_game._encoding.observation_size, spiel_game.rules.players
        self.tensor = None if perfect_recall else np.zeros(size, np.float32)
        self.dict = {} if self.tensor is None else {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = 0 if state._game is None else state._game.observe(player, state._encoding)

    def string_from(self, state: SpielState, player: int) -> str:
        player = whole_number("player", player, 0, self._players - 1)
        if state._game is None:
            return f"player {player}"
        if self.tensor is None:
            return recall(episode_of(state._game), player, state._recalled.get(player))
        return situation(state._game, player)


def game_in(state: SpielState) -> Game:
    """The state's live game."""
    if state._game is None:
        raise InputError("The cards are not dealt yet: this is a chance node")
    return state._game


def state_around(spiel_game: SpielGame, world: Game, seat: int, recalled: str) -> SpielState:
    """A state with no history, for a game that has just been resampled for this seat."""
    state = SpielState(spiel_game)
    state._game, state._recalled = world, {seat: recalled}
    return state


def register_games() -> None:
    for spec in GAMES.values():
        game_type = pyspiel.GameType(
            short_name=spec.version,
            long_name=f"{spec.gymnasium_id} of rummy-env",
            dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
            chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
            information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
            utility=pyspiel.GameType.Utility.ZERO_SUM,
            reward_model=pyspiel.GameType.RewardModel.TERMINAL,
            max_num_players=_most_players(spec),
            min_num_players=2,
            provides_information_state_string=True,
            provides_information_state_tensor=False,
            provides_observation_string=True,
            provides_observation_tensor=True,
            # OpenSpiel has no None, so 0 stands for it.
            parameter_specification={
                field.name: 0 if field.default is None else field.default for field in fields(spec.rules_type)
            }
            | {"encoding": "plain"},
        )
        # OpenSpiel lets go of what it is given after Python has shut down, which only a class survives.
        pyspiel.register_game(
            game_type, type(spec.version, (SpielGame,), {"spec": spec, "game_type": game_type})
        )


def _most_players(spec: GameSpec) -> int:
    for players in range(SEATS, 2, -1):
        try:
            return spec.rules_type(**{"players": players}).players
        except InputError:
            continue
    return 2


def _most_moves(spec: GameSpec, rules: BaseRules) -> int:
    hands = rules.deals or (_LONGEST_GAME if rules.target_score else 1)
    return min(spec.most_moves(rules) * hands, _LONGEST_GAME)


def _load_game(name: str) -> SpielGame:
    """To unpickle a call of this is to import the package, which registers the games."""
    return pyspiel.load_game(name)


def _load_state(spiel_game: SpielGame, text: str) -> SpielState:
    return spiel_game.deserialize_state(text)
