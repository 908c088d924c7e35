"""The one conversion from anything that can play to something that the environments can ask for moves."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, cast

import numpy as np

from rummy_env._engine import kernels
from rummy_env._engine.lineups import ANY_SEAT, NOT_A_BOT, Pool
from rummy_env._games import spec_of
from rummy_env._players.protocols import Actor, Model, Policy, parameters_of
from rummy_env._players.sb3_model import ModelPolicy
from rummy_env._support.arrays import Flags, Numbers
from rummy_env._support.checks import FAILURES, IllegalMoveError, InputError, require, shown
from rummy_env._support.seeds import key_of
from rummy_env._tables import TableArray, whole_numbers
from rummy_env.game import Game, action_number, episode_of
from rummy_env.rules import BaseRules


class PlayerError(InputError):
    """A player raised, answered in the wrong form or broke the rules. `game` is where it was to move."""

    def __init__(self, message: str, game: Game | None = None) -> None:
        super().__init__(message)
        self.game = game


class _IllegalPlayerMove(PlayerError, IllegalMoveError):
    pass


class HouseBot:
    """A house bot as an object. Its `act` has a random stream of its own; at a table it uses the table's."""

    def __init__(self, name: str, rules: BaseRules, seed: int | None = 0) -> None:
        spec = spec_of(rules)
        self.name = spec.bots[spec.bot_number(name)]
        self._key, self._calls = key_of(seed, "bot"), 0

    def act(self, game: Game) -> int:
        require_move(game)
        self._calls += 1
        episode = episode_of(game)
        number = episode.spec.bot_number(self.name)
        return episode.spec.kernel(kernels.bot_move_with)(episode.tables, number, self._key, self._calls)

    def seek(self, calls: int) -> None:
        """Go to the place in its random stream that it has after so many calls of `act`."""
        self._calls = calls

    def __repr__(self) -> str:
        return f"<house bot {self.name}>"


def require_move(game: Game) -> None:
    require(isinstance(game, Game), f"act takes a Game, not {shown(game)}")
    require(not game.is_over, "The game is over, so there is no move to make")


class Turns(NamedTuple):
    """The tables at which one player is to move."""

    array: TableArray
    rows: Numbers
    starts: Flags  # Whether this is the seat's first move of the episode.


class Player(ABC):
    """Any kind of player, with the same two methods."""

    name: str
    bot = NOT_A_BOT
    needs_history = False

    @abstractmethod
    def moves(self, turns: Turns) -> Numbers:
        """A legal action for each row."""

    def move(self, game: Game, starts: bool) -> int:
        """A legal action in a single game."""
        return int(self.moves(Turns(TableArray.around(game), np.zeros(1, np.int64), np.array([starts])))[0])

    def _failure(self, problem: BaseException, game: Game) -> PlayerError:
        if isinstance(problem, IllegalMoveError):
            return _IllegalPlayerMove(f"The player {self.name} gave no legal move. {problem}", game)
        reason = " ".join(f"{type(problem).__name__}: {problem}".split())
        return PlayerError(f"The player {self.name} raised {reason}", game)


class _Bot(Player):
    def __init__(self, name: str, rules: BaseRules) -> None:
        spec = spec_of(rules)
        self.bot = spec.bot_number(name)
        self.name = spec.bots[self.bot]

    def moves(self, turns: Turns) -> Numbers:
        actions = np.empty_like(turns.rows)
        turns.array.spec.kernel(kernels.house_moves)(turns.array.tables, turns.rows, self.bot, actions)
        return actions

    def move(self, game: Game, starts: bool) -> int:
        episode = episode_of(game)
        return episode.spec.kernel(kernels.house_move_one)(episode.tables, self.bot)


class _Policy(Player):
    """A callable over batches. If it names `tables`, `seats` or `starts`, it is given those too."""

    def __init__(self, policy: Policy, name: str) -> None:
        self.policy, self.name = policy, name
        self.extras = parameters_of(getattr(policy, "forward", policy)) & {"tables", "seats", "starts"}

    def moves(self, turns: Turns) -> Numbers:
        array, rows, starts = turns
        seats = array.movers(rows)
        observations, masks = array.view(rows, seats)
        extras = {"tables": rows, "seats": seats, "starts": starts}
        try:
            answer = self.policy(observations, masks, **{name: extras[name].copy() for name in self.extras})
            actions = whole_numbers(answer, len(rows))
        except FAILURES as problem:
            raise self._failure(problem, array.game(self._culprit(turns))) from problem
        wrong = array.spec.kernel(kernels.first_illegal)(array.tables, rows, actions, 0)
        if wrong >= 0:
            game = array.game(rows[wrong])
            raise self._failure(_refusal(game, actions[wrong]), game)
        return actions

    def _culprit(self, turns: Turns) -> int:
        """A row on which the policy also fails by itself, found by halving; or else the first."""
        array, rows, _ = turns
        while len(rows) > 1 and not self.extras:
            half = rows[: len(rows) // 2]
            try:
                whole_numbers(self.policy(*array.view(half, array.movers(half))), len(half))
            except FAILURES:
                rows = half
            else:
                rows = rows[len(half) :]
        return int(rows[0])


class _Actor(Player):
    """An object with `act(game)`. It gets a resampled copy, so it cannot cheat."""

    def __init__(self, actor: Actor, name: str) -> None:
        self.actor, self.name = actor, name
        self.needs_history = getattr(actor, "needs_history", True)

    def moves(self, turns: Turns) -> Numbers:
        return np.array([self.move(turns.array.game(row), False) for row in turns.rows], np.int64)

    def move(self, game: Game, starts: bool) -> int:
        key, episode, moves = (
            int(episode_of(game).table[name]) % 2**64 for name in ("key", "episode", "moves")
        )
        try:
            answer = self.actor.act(game.resample(game.player, seed=key << 128 | episode << 64 | moves))
        except FAILURES as problem:
            raise self._failure(problem, game.copy()) from problem
        try:
            action = game.actions.parse(answer) if isinstance(answer, str) else answer
            action = action_number(action, len(game.actions))
            if not game.action_mask()[action]:
                raise episode_of(game).refusal(action)
        except InputError as problem:
            raise self._failure(IllegalMoveError(problem), game.copy()) from None
        return action


# Whatever can take a seat. A text is a house bot's name.
PlayerLike = str | Policy | Actor | Model | Player
# One player, a list of players or of `(player, weight)`, or a mapping from players to weights.
Opponents = PlayerLike | Sequence[PlayerLike | tuple[PlayerLike, float]] | Mapping[Any, float]


def as_player(source: PlayerLike, rules: BaseRules) -> Player:
    """A house bot's name, a policy, an object with `act(game)`, or a Stable-Baselines3 model."""
    if isinstance(source, Player):
        return source
    if isinstance(source, str | HouseBot):
        return _Bot(source if isinstance(source, str) else source.name, rules)
    name = str(getattr(source, "name", None) or getattr(source, "__name__", type(source).__name__))
    require(not isinstance(source, type), f"{name} is a class: pass an instance of it")
    if hasattr(source, "predict") and hasattr(source, "observation_space"):
        return _Policy(ModelPolicy(cast(Model, source), rules), name)
    if callable(source) and (not hasattr(source, "act") or getattr(source, "is_policy", False)):
        return _Policy(source, name)
    if callable(getattr(source, "act", None)):
        return _Actor(cast(Actor, source), name)
    raise InputError(
        f"{shown(source)} is not a player: give a house bot's name, a policy "
        "(observations, masks) -> actions, an object with act(game), or a Stable-Baselines3 model"
    )


def with_weights(source: Any) -> list[tuple[Any, Any]]:
    """`Opponents` in any form, as a list of `(player, weight)`."""
    if isinstance(source, Mapping):
        source = list(source.items())
    entries = source if isinstance(source, list | tuple) else [source]
    require(entries, "The list of opponents is empty")
    is_pair = [isinstance(entry, list | tuple) and len(entry) == 2 for entry in entries]
    return [tuple(entry) if pair else (entry, 1) for entry, pair in zip(entries, is_pair, strict=True)]


def as_opponents(source: Opponents, rules: BaseRules, seat: int | None) -> tuple[list[Player], Pool]:
    pairs = with_weights(source)
    players = [as_player(player, rules) for player, _ in pairs]
    bots = np.array([player.bot for player in players], np.int64)
    return players, Pool(
        bots, thresholds([weight for _, weight in pairs]), ANY_SEAT if seat is None else seat
    )


def thresholds(weights: list[Any]) -> Any:
    """Weights as chances, added up."""
    for weight in weights:
        usable = isinstance(weight, Real) and not isinstance(weight, bool) and 0 <= weight < 1e100  # type: ignore[operator]
        require(usable, f"An opponent's weight must be a finite number of 0 or more, not {shown(weight)}")
    require(math.fsum(weights) > 0, "The opponents' weights are all 0")
    sums = np.cumsum(np.array(weights, np.float64))
    return sums / sums[-1]


def _refusal(game: Game, action: Any) -> IllegalMoveError:
    try:
        return episode_of(game).refusal(action_number(action, len(game.actions)))
    except IllegalMoveError as error:
        return error
