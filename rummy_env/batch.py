"""Many tables, for learners: arrays in, arrays out, one compiled call a step."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rummy_env._engine import kernels
from rummy_env._engine.match import REWARDS
from rummy_env._jit.row_claims import ROWS_AT_ONCE
from rummy_env._jit.threads import MAX_THREADS, run_shared
from rummy_env._players.episodes import no_moves, play_to_end
from rummy_env._players.kinds import identity
from rummy_env._support.arrays import Flags, Floats, Numbers
from rummy_env._support.checks import flag, one_of, require, whole_number
from rummy_env._support.seeds import key_of
from rummy_env._tables import TableArray, playable_games
from rummy_env._tables.buffers import BufferPool
from rummy_env.game import Game, episode_of
from rummy_env.games import rules_or_default
from rummy_env.players import Player, PlayerLike, Turns, as_player
from rummy_env.rules import BaseRules

__all__ = ["Batch", "Step"]

_MOST_ASKED = 64  # Players whose turns a batch keeps track of.


@dataclass(slots=True, eq=False)
class Step:
    """A row for each table. The first three fields are about the next mover, the rest about the last move."""

    observations: Floats
    masks: Flags
    players: Numbers
    rewards: Floats  # (size, players)
    terminated: Flags  # The episode ended, and the table was dealt again.
    blocked: Flags  # A hand ended blocked.
    scores: Numbers  # (size, players)
    final_observations: Floats | None = None  # With `final=True`: (finished tables, players, observation).


class _Asked(NamedTuple):
    """A player that was asked, and for each table and seat, the episode in which it was last asked."""

    source: PlayerLike  # Held, so that no other object takes its `id`.
    player: Player
    episodes: Numbers


class Batch:
    """`size` tables under the same rules.

    Table `i` depends only on the seed, on `i` and on its own moves. With `history=True` each table also
    remembers its moves, for `game(i).history()`, `last_moves` and records.
    """

    _in_use: bool  # Whether the tables' episodes have been shown or played.
    _changes = 0  # How often the tables have changed, so that a `SeatTracker` can tell if it missed a step.

    def __init__(
        self,
        rules: BaseRules | None = None,
        size: int = 1024,
        seed: int | None = 0,
        threads: int = 1,
        reward: str = "points",
        *,
        history: bool = False,
        encoding: str = "plain",
    ) -> None:
        self._reward = REWARDS.index(one_of("reward", reward, REWARDS))
        threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._array = array = TableArray(rules_or_default(rules), size, flag("history", history), encoding)
        self._threads = min(threads, math.ceil(array.size / ROWS_AT_ONCE))
        rows, by_seat = (array.size,), (array.size, array.rules.players)
        outputs = (
            ((array.size, array.observation_size), np.float32),
            ((array.size, array.action_count), np.bool_),
            (rows, np.int64),
            (by_seat, np.float32),
            (rows, np.bool_),
            (rows, np.bool_),
            (by_seat, np.int64),
        )
        self._outputs = [BufferPool(*output) for output in outputs]
        self._asked: dict[Hashable, _Asked] = {}  # The latest is last.
        self._start(seed)

    @classmethod
    def from_games(
        cls,
        games: Iterable[Game],
        seed: int | None = 0,
        threads: int = 1,
        reward: str = "points",
        *,
        history: bool = False,
        encoding: str = "plain",
    ) -> Self:
        """A batch of copies of these games. Each keeps its own shuffles; `seed` is only for `sample`."""
        games = playable_games(games)
        batch = cls(games[0].rules, len(games), seed, threads, reward, history=history, encoding=encoding)
        batch._array.copy_games(games)
        for row, game in enumerate(games if history else ()):
            batch._array.log.write(row, episode_of(game))
        return batch

    @property
    def rules(self) -> BaseRules:
        """The rules of every table."""
        return self._array.rules

    @property
    def size(self) -> int:
        """The number of tables."""
        return self._array.size

    @property
    def encoding(self) -> str:
        """The name of the encoding."""
        return self._array.encoding.name

    def __len__(self) -> int:
        return self._array.size

    def reset(self, seed: int | None = None) -> Step:
        """Start each table's next episode. With a seed, start from that seed's first episodes.

        A new batch is dealt already, so its first `reset()` only shows the tables.
        """
        with self._array.lock:
            if seed is not None:
                self._start(seed)
            elif self._in_use:
                self._changes += 1
                self._array.restart()
                self._array.forget()
            self._in_use = True
            return self.observe()

    def observe(self) -> Step:
        """The current position of every table. No move is made, so the rewards are 0."""
        array = self._array
        rewards, terminated, blocked = (np.zeros(output.shape, output.dtype) for output in self._outputs[3:6])
        with array.lock:
            players = array.movers(array.rows)
            scores = array.tables["scores"][:, : array.rules.players].astype(np.int64)
            return Step(*array.view(array.rows, players), players, rewards, terminated, blocked, scores)

    def sample(self) -> Numbers:
        """A random legal action for each table."""
        array = self._array
        with array.lock:
            actions = array.encoding.sample(array.tables, self._key, self._samples, self._threads)
            self._samples += 1
        return actions

    def ask(self, player: PlayerLike) -> Numbers:
        """The action that `player` would take at each table. No table moves."""
        array = self._array
        with array.lock:
            _, asked, episodes = self._recall(player)
            places = array.rows, array.movers(array.rows)
            starts = episodes[places] != array.tables["episode"]
            turns = Turns(array, array.rows, starts, seat_count=self.rules.players)
            episodes[places] = array.tables["episode"]
            if array.encoding.has_true_actions:
                return asked.moves(turns)
            require(
                asked.encoding == self.encoding,
                f"{asked.name} does not play ranked actions: ask it in a batch with encoding='plain'",
            )
            return asked.actions(turns)

    def step(self, actions: Any, out: Step | None = None, *, final: bool = False) -> Step:
        """Make one move at every table. If any is illegal, it raises and no table changes.

        `out` is an earlier step, whose arrays are overwritten and returned. `final` asks for every
        player's last observation of each table that finishes.
        """
        array, threads = self._array, self._threads
        with array.lock:
            moves = array.checked(actions, False, threads)
            step = Step(*[output.empty() for output in self._outputs]) if out is None else self._usable(out)
            finished = np.empty(array.size, array.tables.dtype) if final else array.tables[:0]
            observations, *others = _arrays(step)
            written = observations if array.encoding.is_plain else observations[:0]
            self._in_use, self._changes = True, self._changes + 1
            kernel, log = array.spec.kernel(kernels.step), array.log.with_room()
            run_shared(kernel, threads, self._reward, array.tables, log, moves, finished, written, *others)
            if not array.encoding.is_plain:
                array.encoding.write_view(
                    array.tables, array.rows, step.players, observations, step.masks, threads
                )
            step.final_observations = self._last_views(finished, step.terminated) if final else None
        return step

    def resample(
        self, games: Game | Iterable[Game], player: int | None = None, seed: int | None = None
    ) -> None:
        """Fill the tables with worlds that agree with all that `player` knows, by default the one to move.

        Each of several games gets an equal share of the tables, in order. A seed gives the same worlds again.
        """
        array, games, key = self._array, playable_games(games, self.rules), key_of(seed, "worlds")
        require(
            self.size % len(games) == 0,
            f"{self.size:,} tables cannot be shared equally among {len(games):,} games",
        )
        seat = None if player is None else whole_number("player", player, 0, self.rules.players - 1)
        with array.lock:
            self._in_use, self._changes = False, self._changes + 1
            self._asked.clear()
            shares = array.copy_games(games)
            viewers = array.movers(array.rows) if seat is None else np.full(self.size, seat, np.int64)
            array.spec.kernel(kernels.resample_each)(array.tables, viewers, key, 0)
            array.forget()
            for share, game in zip(shares, games, strict=True) if array.history else ():
                array.log.write_earlier(share, episode_of(game.resample(int(viewers[share.start]))).entries())

    def play_out(self, bot: PlayerLike = "expert", actions: Any = None) -> Floats:
        """Take `actions`, if any, and let `bot` play every seat to the end of each table's episode.

        Gives each seat's rewards from here to that end, and deals the tables again.
        """
        array, player, seats = self._array, self._as_player(bot), self.rules.players
        with array.lock:
            moves = no_moves(self.size) if actions is None else array.checked(actions, False, self._threads)
            self._in_use, self._changes = False, self._changes + 1
            before, rewards = array.tables["net"][:, :seats].copy(), np.empty((self.size, seats))
            try:
                play_to_end(array, [player], 0, moves)
                array.tables["hand_net"][:, :seats] = array.tables["net"][:, :seats] - before
                array.spec.kernel(kernels.hand_rewards)(array.tables, self._reward, rewards)
            finally:
                array.restart()
        return rewards.astype(np.float32)

    def last_moves(self, count: int, player: int | None = None) -> NDArray[np.int16]:
        """The episode's last `count` moves as `player` saw them, by default each table's mover.

        The shape is `(size, count, 4)`, with the latest move last and -1 where there is none. A move is its
        seat counted from the viewer, its action, the card drawn if seen, and how many hands ago it was.
        """
        array, seats = self._array, self.rules.players
        seat = None if player is None else whole_number("player", player, 0, seats - 1)
        with array.lock:
            return array.last_moves(
                count, array.movers(array.rows) if seat is None else np.full(self.size, seat)
            )

    def game(self, table: int) -> Game:
        """A copy of one table. Its history starts here, unless the batch has `history=True`."""
        return self._array.game(table)

    def finished_game(self, table: int) -> Game | None:
        """The last episode that ended at this table, with all its moves. Needs `history=True`."""
        return self._array.finished_game(table)

    def states(self) -> Floats:
        """Each table's `Game.state()`."""
        return self._array.states()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_asked"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _asked={})

    def _as_player(self, source: PlayerLike) -> Player:
        player = as_player(source, self.rules)
        if player.history_length:
            self._array.require_whole_history(player.name)
        return player

    def _recall(self, source: PlayerLike) -> _Asked:
        asked = self._asked.pop(identity(source), None)
        asked = asked or _Asked(source, self._as_player(source), np.full(self._outputs[3].shape, -1))
        if len(self._asked) == _MOST_ASKED:
            del self._asked[next(iter(self._asked))]
        self._asked[identity(source)] = asked
        return asked

    def _start(self, seed: int | None) -> None:
        self._key, self._samples, self._in_use = key_of(seed), 0, False
        self._changes += 1
        self._asked.clear()
        self._array.start(self._key)

    def _usable(self, out: Step) -> Step:
        require(isinstance(out, Step), "out must be a Step that this batch returned")
        for array, output in zip(_arrays(out), self._outputs, strict=True):
            fits = (
                isinstance(array, np.ndarray) and array.shape == output.shape and array.dtype == output.dtype
            )
            require(
                fits and array.flags.carray, "out must hold writable arrays of this batch's shapes and types"
            )
        return out

    def _last_views(self, finished: Any, terminated: Flags) -> Floats:
        array, players = self._array, self.rules.players
        ended = np.flatnonzero(terminated)
        rows, seats = ended.repeat(players), np.tile(np.arange(players), len(ended))
        return array.view(rows, seats, finished)[0].reshape(len(ended), players, array.observation_size)


def _arrays(step: Step) -> tuple[Any, ...]:
    return (
        step.observations,
        step.masks,
        step.players,
        step.rewards,
        step.terminated,
        step.blocked,
        step.scores,
    )
