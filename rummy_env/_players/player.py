"""What every kind of player is turned into, and how its failures are told."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from rummy_env._engine.lineups import NOT_A_BOT
from rummy_env._support.arrays import Flags, Numbers
from rummy_env._support.checks import IllegalMoveError, InputError, what_and_where
from rummy_env._tables import TableArray
from rummy_env.game import Game


class PlayerError(InputError):
    """A player raised, answered in the wrong form or broke the rules. `game` is where it was to move."""

    _player: "Player | None" = None  # Whose fault it was.

    def __init__(self, message: str, game: Game | None = None) -> None:
        super().__init__(message)
        self.game = game

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.game)  # The player may not pickle.


class _IllegalPlayerMove(PlayerError, IllegalMoveError):
    pass


class Turns(NamedTuple):
    """The tables at which one player is to move."""

    array: TableArray
    rows: Numbers
    starts: Flags  # Whether this is the seat's first move of the episode.
    alone: bool = False  # Whether no other table has an episode under way.


class Player(ABC):
    """Any kind of player, with the same methods. Whatever it sees, it answers with the game's own moves."""

    name: str
    bot = NOT_A_BOT
    needs_history = False
    encoding = "plain"

    @abstractmethod
    def move(self, game: Game, starts: bool) -> int:
        """A legal move in a single game."""

    @abstractmethod
    def moves(self, turns: Turns) -> Numbers:
        """A legal move for each row."""

    def steps(self, turns: Turns) -> Numbers:
        """For each row, the moves of one decision, filled up with NO_MOVE."""
        return self.moves(turns).reshape(-1, 1)

    def actions(self, turns: Turns) -> Numbers:
        """A legal action of its own encoding for each row."""
        return self.moves(turns)

    def is_within_step(self, game: Game) -> bool:
        """Whether its next move here follows from a decision that it has made already."""
        return False

    def _failure(self, problem: BaseException, game: Game) -> PlayerError:
        if isinstance(problem, IllegalMoveError):
            error: PlayerError = _IllegalPlayerMove(
                f"The player {self.name} gave no legal move. {problem}", game
            )
        else:
            error = PlayerError(f"The player {self.name} raised {what_and_where(problem)}", game)
        error._player = self
        return error
