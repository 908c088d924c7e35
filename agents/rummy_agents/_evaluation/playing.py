"""Duplicate deals at tables: who sits where, which games are under way together, and what each came to."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from rummy_agents._evaluation.luck import luck_of
from rummy_agents._evaluation.results import Deals
from rummy_agents._evaluation.threads import Stopped, in_threads
from rummy_agents._evaluation.worst.keeping import Steps, WorstPlays
from rummy_agents._players.loading import is_ours
from rummy_agents._support.generators import seeded_generators
from rummy_env._support.arrays import Numbers
from rummy_env.games import spec_of
from rummy_env.players import ActorPlayer, Mixture, Player, PlayerError, Turns, play_episodes
from rummy_env.rules import BaseRules

# It is entered around each call of the user's code, and is told whether that is the agent's.
Guard = Callable[[bool], AbstractContextManager[Any]]

_TABLES_AT_ONCE = 4096
_TABLES_FOR_SEARCH = 48
_SECONDS_A_BATCH = 0.25  # Of house bots, whose results do not depend on its size.


class Seating(NamedTuple):
    """The players of one thread. One with memory has a copy for each seat of each play of a deal."""

    players: list[Player]
    places: Numbers  # By member, the agent's seat and the member's seat: a place in `players`.
    agents_from: int  # The agent's players come last.
    thread: int


@dataclass
class _Notes:
    """What is noted while a batch of tables plays."""

    steps: Steps = field(default_factory=list)
    retries: int = 0


class DuplicateDeals:
    """Each deal has a play for each of the agent's seats. `key` chooses the deals, and who is drawn."""

    def __init__(
        self,
        agent: Mixture,
        opponent: Mixture,
        rules: BaseRules,
        key: int,
        forfeit: bool,
        guard: Guard,
    ) -> None:
        self._agent, self._opponent, self._rules, self._key = agent, opponent, rules, key
        self._forfeit, self._guard = forfeit, guard
        self.members = [*opponent.members, *agent.members]
        self._has_users = not all(map(is_ours, self.members))
        self.is_game_by_game = any(map(_is_users_actor, self.members))
        self.counts_retries = any(map(_retry_counter, agent.members))
        self.worst: WorstPlays | None = None
        self.judge: Player | None = None  # Of luck, if that is measured.
        self.agents_errors: list[PlayerError] = []
        self._lock, self._stopping = threading.Lock(), threading.Event()

    def in_batches(
        self, numbers: Iterator[int], seats: Numbers, progress: Callable[[int], None]
    ) -> Iterator[Deals]:
        """`progress` is told how many deals of the batch under way have been played."""
        has_search = any(isinstance(member, ActorPlayer) for member in self.members)
        most = (_TABLES_FOR_SEARCH if has_search else _TABLES_AT_ONCE) // self._rules.players
        only_bots = all(member.is_house_bot for member in self.members)
        seating, size, plays = self._seating(seats), 1 if only_bots else most, len(seats)
        while len(batch := np.fromiter(islice(numbers, size), np.int64)):
            started, rows = time.monotonic(), np.arange(len(batch) * plays)
            # The user's code never has two plays of one deal under way, which would show it both hands.
            waves = list(rows.reshape(-1, plays).T.copy()) if self._has_users else [rows]
            with seeded_generators(self._key + int(batch[0])) if self._has_users else nullcontext():
                tables = batch.repeat(plays), np.tile(seats, len(batch))
                played = self._play(*tables, seating, waves, lambda ended: progress(ended // plays))
            if only_bots:
                fitting = size * _SECONDS_A_BATCH / max(time.monotonic() - started, 1e-3)
                size = min(math.ceil(fitting), 8 * size, most)
            yield _by_deal(played, plays)

    def game_by_game(self, numbers: Iterator[int], seats: Numbers, workers: int) -> Iterator[Deals]:
        """Each deal as soon as its last play ends, with `workers` games under way."""
        seatings = [self._seating(seats, thread, workers > 1) for thread in range(workers)]
        self._stopping = threading.Event()

        def play(game: tuple[int, int], thread: int) -> Deals:
            deal, seat = game
            seed = self._key + deal * self._rules.players + seat
            with seeded_generators(seed) if workers == 1 else nullcontext():
                return self._play(np.array([deal]), np.array([seat]), seatings[thread])

        games = ((deal, seat) for deal in numbers for seat in seats.tolist())
        ended: defaultdict[int, list[Deals]] = defaultdict(list)
        for played in in_threads(play, games, workers, self._stopping):
            ended[deal := int(played.deal[0])].append(played)
            if len(ended[deal]) == len(seats):
                yield _by_deal(Deals(*map(np.concatenate, zip(*ended.pop(deal), strict=True))), len(seats))

    def _seating(self, own_seats: Numbers, thread: int = 0, has_threads: bool = False) -> Seating:
        """The given objects never play, so no copy of them has seen a deal before, in any evaluation."""
        size, players, agents_from = self._rules.players, list[Player](), 0
        places = np.zeros((len(self.members), size, size), np.int64)
        for number, member in enumerate(self.members):
            is_agent = number >= len(self._opponent.members)
            is_alone = is_agent and len(own_seats) == 1 and not has_threads  # As in a leaderboard's process.
            if member.has_memory and not is_alone:
                for own, seat in product(own_seats.tolist(), range(size)):
                    if (seat == own) == is_agent:
                        places[number, own, seat] = len(players)
                        with self._calling(member, is_agent):
                            players.append(member.fresh_copy())
            else:
                places[number] = len(players)
                players.append(member)
            agents_from = agents_from if is_agent else len(players)
        return Seating(players, places, agents_from, thread)

    def _members_at(self, deals: Numbers, seats: Numbers) -> Numbers:
        """Who is drawn for each seat of each table. Every deal has a place of its own in one stream."""
        size, first = self._rules.players, int(deals[0])
        draws = np.random.Generator(np.random.PCG64(self._key % 2**64).advance(first * size))
        chances = draws.random((deals[-1] - first + 1, size))[deals - first]
        members, rows = np.searchsorted(self._opponent.thresholds, chances, "right"), np.arange(len(deals))
        own = np.searchsorted(self._agent.thresholds, chances[rows, seats], "right")
        members[rows, seats] = len(self._opponent.members) + own
        return members

    def _play(
        self,
        deals: Numbers,
        seats: Numbers,
        seating: Seating,
        waves: list[Numbers] | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Deals:
        """A table for each of `deals`, with the agent in that one of `seats`. Gives an entry for each."""
        members, notes, stopping = self._members_at(deals, seats), _Notes(), self._stopping
        occupants = seating.places[members, seats[:, None], np.arange(self._rules.players)]
        game = int(deals[0] * self._rules.players + seats[0])

        def ask(place: int, turns: Turns) -> Numbers:
            if stopping.is_set():
                raise Stopped
            player, is_agent = seating.players[place], place >= seating.agents_from
            turns = turns._replace(first_table=seating.thread, forfeits=self._forfeit and is_agent)
            return self._steps(player, is_agent, turns, game, notes)

        # Measuring luck takes far longer than playing, so then it is what reports the progress.
        options: dict[str, Any] = {"history": True} if self.judge else {"progress": progress}
        array = play_episodes(
            self._rules, seating.players, occupants, self._key, deals, waves, ask, **options
        )
        played = _outcomes(array.tables, self._rules, deals, seats, notes.retries)
        if self.judge:
            with self._lock:
                played = played._replace(luck=luck_of(self.judge, array, seats, progress))
        if self.worst:
            with self._lock:
                self.worst.consider(played.points, deals, seats, members, array.tables["moves"], notes.steps)
        return played

    def _steps(self, player: Player, is_agent: bool, turns: Turns, game: int, notes: _Notes) -> Numbers:
        """Only the user's `act` is called by several threads at once."""
        retries = (is_agent and _retry_counter(player)) or int
        with nullcontext() if _is_users_actor(player) else self._lock, self._calling(player, is_agent):
            if self.is_game_by_game:  # Its chance must not depend on the order in which games come.
                player.seek((game << 20) + int(turns.array.tables["moves"][0]))
            before, steps = retries(), player.steps(turns)
            notes.retries += retries() - before
        if turns.forfeits:  # Such a table is over in the middle of a hand, as in the environments.
            turns.array.tables["over"][turns.rows[steps[:, 0] < 0]] = True
        if self.worst:
            notes.steps.append((turns.rows.astype(np.int32), steps.astype(np.int16)))
        return steps

    @contextmanager
    def _calling(self, player: Player, is_agent: bool) -> Iterator[None]:
        try:
            with nullcontext() if is_ours(player) else self._guard(is_agent):
                yield
        except PlayerError as error:
            self.agents_errors += [error] * is_agent
            raise


def _is_users_actor(player: Player) -> bool:
    return isinstance(player, ActorPlayer) and not is_ours(player)


def _retry_counter(player: Player) -> Callable[[], int] | None:
    return getattr(getattr(player, "actor", None), "retries_in_this_thread", None)


def _outcomes(tables: Any, rules: BaseRules, deals: Numbers, seats: Numbers, retries: int) -> Deals:
    rows, scores, forfeited = (
        np.arange(len(deals)),
        tables["scores"][:, : rules.players],
        ~tables["hand_over"],
    )
    leads = scores == scores.max(axis=1, keepdims=True)
    net = tables["net"][rows, seats] - forfeited * math.ceil(spec_of(rules).forfeit_points(rules))
    return Deals(
        deal=deals,
        hands=tables["hands_played"] + forfeited,
        points=net,
        points_won=net.clip(0),
        hands_won=tables["hands_won"][rows, seats],
        hands_blocked=tables["hands_blocked"],
        matches_won=(leads[rows, seats] & ~forfeited) / leads.sum(axis=1),
        forfeits=forfeited,
        retries=np.full(len(deals), retries),  # A player that retries is alone at its table.
        luck=np.zeros(len(deals)),
    )


def _by_deal(by_table: Deals, plays: int) -> Deals:
    return Deals(by_table.deal[::plays], *(column.reshape(-1, plays).sum(axis=1) for column in by_table[1:]))
