"""Playing a tournament's pairs, in this process or under a move limit in another."""

import math
import os
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from copy import deepcopy
from functools import partial
from itertools import combinations, permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rummy_agents._evaluation.duel import Duel
from rummy_agents._jobs.pool import Pool, packed
from rummy_agents._jobs.process import Job, Limits
from rummy_agents._jobs.record import Use
from rummy_agents._jobs.recorder import Recorder
from rummy_agents._jobs.worker import Ending, report, timed, timed_loading
from rummy_agents._players.agent import AgentLike
from rummy_agents._players.loading import describe, is_ours, resolve
from rummy_agents._support.progress import progress_bar
from rummy_env._support.checks import InputError
from rummy_env._support.seeds import derive_seed
from rummy_env.players import PlayerError
from rummy_env.rules import BaseRules

_GROUPS = 100  # Deals are summed in this many groups, so memory does not grow with their number.

Names = tuple[str, str]


class Terms(NamedTuple):
    agents: dict[str, AgentLike]
    deals: dict[str, int]  # The most that each plays in a pair.
    rules: BaseRules
    seed: int
    sample: bool
    out: Path | None

    def size(self, names: Names) -> int:
        return min(self.deals[name] for name in names)


class Pair(NamedTuple):
    row: dict[str, Any]
    taken: list[list[float]]  # For each group of deals, what each of the two won.
    about: dict[str, dict[str, Any]]  # Each agent's version, moves and encoding.
    uses: list[Use]


class Meetings:
    """An agent that fails drops out, and the others play on."""

    def __init__(self, terms: Terms) -> None:
        orders: Any = combinations if terms.rules.players == 2 else permutations
        self.terms, self.order = terms, list(orders(terms.agents, 2))
        self.pairs: dict[Names, Pair] = {}
        self.errors: dict[str, PlayerError] = {}

    def play(self, move_limit: float, progress: bool, keep: Callable[[Names, Pair], None]) -> None:
        """Only another process can be held to a move limit."""
        done, total = (sum(map(self.terms.size, pairs)) for pairs in (self.pairs, self.order))

        def hear(names: Names, news: int | Pair | PlayerError) -> None:
            nonlocal done
            if isinstance(news, Pair):
                done += self.terms.size(names)
                self.pairs[names] = news
                keep(names, news)
            elif isinstance(news, PlayerError):
                self.errors[names[0]] = news
            else:
                show(done + news, " against ".join(names))

        with progress_bar("Playing", total, progress, done) as show:
            if move_limit == math.inf:
                _play(self.terms, self._rest(), hear)
            else:
                while not self._play_in_a_process(move_limit, hear):
                    pass

    def _rest(self) -> list[Names]:
        rest = (names for names in self.order if names not in self.pairs)
        return [names for names in rest if not self.errors.keys() & set(names)]

    def _play_in_a_process(self, move_limit: float, hear: Callable[..., None]) -> bool:
        """False if an agent has cost the process its life, and has dropped out."""
        names, folder = list(self.terms.agents), self.terms.out or Path(os.devnull)
        subjects = [f"{action} {name}" for action in ("The player", "Loading") for name in names]
        call = packed("With a move limit, the agents", _play_there, self.terms, self._rest())
        pool = Pool(1, Limits(move_seconds=move_limit))
        with closing(pool.run([(None, Job(call, folder, folder, None, subjects))])) as news:
            for _, ending in news:
                if not isinstance(ending, Ending):
                    hear(*ending)
        if ending.is_stopped:
            raise KeyboardInterrupt
        if ending.cause and ending.subject not in range(len(names)):
            raise InputError(ending.cause)
        if ending.cause:
            self.errors[names[ending.subject]] = PlayerError(ending.cause)
        return not ending.cause


def _play_there(_: Path, terms: Terms, rest: list[Names]) -> None:
    _play(terms, rest, lambda *news: report(news))


def _play(terms: Terms, rest: list[Names], tell: Callable[..., None]) -> None:
    numbers = {name: number for number, name in enumerate(terms.agents)}
    players, failed = {}, set[str]()
    with Recorder(terms.out) if terms.out else nullcontext() as recorder:
        for name in (name for name in terms.agents if any(name in names for names in rest)):
            agent, seed = terms.agents[name], derive_seed(terms.seed, f"entrant {numbers[name]}")
            with timed_loading(agent, len(numbers) + numbers[name]):
                players[name] = resolve(agent, terms.rules, seed, terms.sample)
        for names in (names for names in rest if not failed & set(names)):
            # Our players start each pair afresh, so that it is the same whether or not others came before.
            one, other = (
                deepcopy(players[name]) if is_ours(players[name]) else players[name] for name in names
            )
            guard = partial(_timed_answer, numbers[names[0]], numbers[names[1]])
            duel = Duel(one, other, terms.rules, terms.seed, guard=guard)
            try:
                pair = _meet(duel, names, terms.size(names), partial(tell, names))
            except PlayerError as error:
                failed.add(culprit := names[not duel.is_agents_fault(error)])
                tell((culprit,), error)
            else:
                are_shipped = all(_is_shipped(terms.agents[name]) for name in names)
                tell(names, pair._replace(uses=recorder.uses()) if recorder and not are_shipped else pair)


def _timed_answer(agent: int, opponent: int, is_agent: bool) -> AbstractContextManager[None]:
    return timed(agent if is_agent else opponent)


def _is_shipped(agent: AgentLike) -> bool:
    return isinstance(agent, str) and bool(re.fullmatch(r"[\w-]+(:\d+)?", agent)) and not Path(agent).exists()


def _meet(duel: Duel, names: Names, size: int, tell: Callable[[int], None]) -> Pair:
    taken = np.zeros((min(size, _GROUPS), 2))
    for played in duel.play(size, progress=tell):
        np.add.at(taken, played.deal % _GROUPS, np.c_[played.points_won, played.points_won - played.points])
    result = duel.result()
    row = {"agent": names[0], "opponent": names[1], "deals": size, "hands": result.hands}
    row |= {"points_per_hand": result.points_per_hand, "low": result.ci95[0], "high": result.ci95[1]}
    row |= {"win_rate": result.win_rate, "blocked_rate": result.blocked_rate}
    about = {
        name: {key: describe(player)[key] for key in ("version", "moves")} | {"encoding": player.encoding}
        for name, player in zip(names, reversed(duel.agents), strict=True)
    }
    return Pair(row, taken.tolist(), about, [])
