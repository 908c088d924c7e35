"""Evaluation on duplicate deals: each deal is played once from every seat."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents._evaluation.luck import judge_for
from rummy_agents._evaluation.playing import DuplicateDeals, Guard
from rummy_agents._evaluation.results import Deals, Evaluation, Totals
from rummy_agents._evaluation.rows import RowsFile
from rummy_agents._evaluation.worst.keeping import WorstPlays
from rummy_agents._players.agent import AgentLike, AgentPool
from rummy_agents._players.loading import (
    announce_code,
    describe,
    is_known_again,
    resolve,
    resolve_opponents,
    rules_or_own,
)
from rummy_agents._support.folders import claimed
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.salvage import attach_partial_result
from rummy_env._support.checks import flag, require, whole_number
from rummy_env._support.files import PathLike
from rummy_env._support.seeds import derive_seed, key_of
from rummy_env.games import changed_options, spec_of
from rummy_env.players import Mixture, PlayerError
from rummy_env.rules import BaseRules

MAX_DEALS = 10**12
MAX_WORST = 1000
MAX_WORKERS = 1024


def curve_figures(result: Evaluation) -> dict[str, float]:
    """An evaluation's columns in `evaluations.csv`."""
    return {
        "points_per_hand": result.points_per_hand,
        "low": result.ci95[0],
        "high": result.ci95[1],
        "win_rate": result.win_rate,
        "blocked_rate": result.blocked_rate,
    }


def evaluate(
    agent: AgentLike,
    opponent: AgentPool = "expert",
    rules: BaseRules | None = None,
    deals: int = 2000,
    seed: int = 0,
    *,
    sample: bool = False,
    rows: PathLike | None = None,
    forfeit: bool = False,
    workers: int = 1,
    adjust_luck: bool = False,
    worst: int | None = None,
    out: PathLike | None = None,
    progress: bool = False,
) -> Evaluation:
    """Score `agent` against `opponent`, who takes all other seats. Each deal is played once from every seat.

    - `deals` counts matches under match rules. `seed` chooses the deals, and no training run sees them.
    - `sample` makes learned agents sample their moves.
    - `rows` is a CSV file to write, with a row for each deal. A stopped evaluation continues from it.
    - With `forfeit`, the agent loses the episode if it moves illegally. Otherwise `PlayerError` is raised.
    - `workers` is how many games a player with `act(game)` plays at once.
    - `adjust_luck` adds a score without the luck of the draws, which has a narrower interval.
    - `worst` is how many of the agent's worst hands to write to the new folder `out`.
    """
    deals, rules = whole_number("deals", deals, 1, MAX_DEALS), rules_or_own(rules, [agent, opponent])
    new_duel = partial(
        Duel, agent, opponent, rules, seed, sample, forfeit=forfeit, workers=workers, adjust_luck=adjust_luck
    )
    return run_duel(new_duel, deals, rows, progress, worst, out)


def run_duel(
    new_duel: Callable[[], Duel],
    deals: int,
    rows: PathLike | None,
    progress: bool,
    worst: int | None = None,
    out: PathLike | None = None,
    can_go_on: bool = True,
) -> Evaluation:
    """If it fails or is stopped, the error's `result` is that of the finished deals."""
    require(worst is None or out is not None, "--worst needs --out, the folder to write the hands to")
    require(out is None or worst is not None, "--out needs --worst, the number of hands to write there")
    with ExitStack() as stack:
        if out is not None:
            from rummy_agents._evaluation.worst.folder import require_other_name, write_worst

            worst = whole_number("worst", worst, 1, MAX_WORST)
            require_other_name(rows, Path(out))
            stack.enter_context(claimed(Path(out)))
        file = None if rows is None else stack.enter_context(RowsFile(rows, can_go_on))
        with file.recording if file else nullcontext():
            duel = new_duel()
            plays = duel.keep_worst(worst) if worst else None
            result = _score(duel, deals, file, progress)
        if plays and out is not None:
            with attach_partial_result(result):
                write_worst(plays, duel.tables.members, result, Path(out), progress)
    return result


def _score(duel: Duel, deals: int, file: RowsFile | None, progress: bool) -> Evaluation:
    if file:
        for member in duel.tables.members:
            announce_code(member)
        for played in file.begin(duel.columns, duel.terms()):
            if duel.tables.worst:
                raise file.refusal("and their moves were not kept for --worst")
            if played.deal.max(initial=0) >= deals:
                raise file.refusal(f"which had more than {deals:,} deals")
            duel.count(played)
    try:
        with progress_bar("Evaluating", deals, progress, duel.finished) as update:
            for played in duel.play(deals, progress=update):
                if file:
                    file.write(played)
        if file:
            file.finish()
    except BaseException as error:
        if duel.finished and file and file.can_go_on:
            error.add_note(f"The rows hold {duel.finished:,} of {deals:,} deals: run it again to continue.")
        with attach_partial_result(duel.result() if duel.finished else None):
            raise
    return duel.result()


class Duel:
    """An agent, its opponents, and the totals of the deals that they have played.

    Each `purpose` has deals of its own, whatever the seed.
    """

    def __init__(
        self,
        agent: AgentLike,
        opponent: AgentPool,
        rules: BaseRules,
        seed: int,
        sample: bool = False,
        purpose: str = "eval",
        sample_opponents: bool = True,
        forfeit: bool = False,
        guard: Guard = lambda is_agent: nullcontext(),
        workers: int = 1,
        adjust_luck: bool = False,
    ) -> None:
        sample, self.forfeit = flag("sample", sample), flag("forfeit", forfeit)
        self.rules, self.seed, self._purpose = rules, whole_number("seed", seed, 0), purpose
        self._workers = whole_number("workers", workers, 1, MAX_WORKERS)
        self._key = key_of(self.seed, purpose)
        opponent_seed = derive_seed(self.seed, "opponent")
        pool = resolve_opponents(opponent, rules, opponent_seed, sample and sample_opponents)
        self._agent = resolve(agent, rules, derive_seed(self.seed, "agent"), sample)
        sides = Mixture([(self._agent, 1)]), Mixture(pool)
        self.agents = [pool[0][0] if len(pool) == 1 else sides[1], self._agent]
        self.tables = DuplicateDeals(*sides, rules, self._key, self.forfeit, guard)
        self.tables.judge = judge_for(rules) if flag("adjust_luck", adjust_luck) else None
        self._totals = Totals(rules)
        self._next = 0  # The first deal that is not finished.
        self._beyond: set[int] = set()  # Those after it that are.
        self.task: str | None = None  # Its name, for the result.

    @property
    def finished(self) -> int:
        return self._totals.points.deals

    @property
    def columns(self) -> list[str]:
        """Those of `Deals` that can have anything in them."""
        tables = self.tables
        return Deals.columns(forfeits=self.forfeit, retries=tables.counts_retries, luck=bool(tables.judge))

    def terms(self) -> dict[str, Any] | None:
        """All that a deal's result depends on, beside the user's files. None if a player may be any other."""
        if not all(map(is_known_again, self.tables.members)):
            return None
        opponent, agent = map(describe, self.agents)
        # An option counts only where it is not the default, so that a new one changes nothing.
        rules = changed_options(self.rules) | {"game": self.rules.game}
        played = {"set of rules": rules, "seed": self.seed, "task": self._purpose}
        choices = {"choice of forfeit": self.forfeit, "choice of adjust_luck": bool(self.tables.judge)}
        return {"agent": agent, "opponent": opponent, **played, **choices}

    def keep_worst(self, count: int) -> WorstPlays:
        """From here on."""
        self.tables.worst = WorstPlays(count, self.rules, self._key, self.tables.members)
        return self.tables.worst

    def play(
        self, deals: int, seat: int | None = None, progress: Callable[[int], None] = lambda finished: None
    ) -> Iterator[Deals]:
        """Play those of deals 0 to `deals` - 1 that are not counted yet, some at a time.

        With a `seat`, the agent plays only from that one. `progress` is called several times a second.
        """
        seats = np.arange(self.rules.players) if seat is None else np.array([seat])
        numbers = filterfalse(self._beyond.copy().__contains__, range(self._next, deals))
        if self.tables.is_game_by_game:
            workers = max(1, min(self._workers, (deals - self.finished) * len(seats)))
            parts = self.tables.game_by_game(numbers, seats, workers)
        else:
            parts = self.tables.in_batches(numbers, seats, lambda more: progress(self.finished + more))
        for played in parts:
            self.count(played)
            yield played
            progress(self.finished)

    def count(self, played: Deals) -> None:
        self._totals.add(played)
        self._beyond.update(played.deal.tolist())
        while self._next in self._beyond:
            self._beyond.remove(self._next)
            self._next += 1

    def finish(self, deals: int) -> Evaluation:
        for _ in self.play(deals):
            pass
        return self.result()

    def result(self) -> Evaluation:
        opponent, agent = map(describe, self.agents)
        judge, adjusted = self.tables.judge, self._totals.without_luck.ratio()
        return Evaluation(
            agent,
            opponent,
            spec_of(self.rules).version,
            self.rules.to_dict(),
            self.seed,
            **self._totals.figures(),
            task=self.task,
            encoding=self._agent.encoding,
            forfeits=self._totals.forfeits if self.forfeit else None,
            retries=self._totals.retries if self.tables.counts_retries else None,
            luck_adjusted=adjusted.value if judge else None,
            luck_adjusted_ci95=adjusted.ci95 if judge else None,
            luck_judge=judge.name if judge else None,
        )

    def is_agents_fault(self, error: PlayerError) -> bool:
        return error in self.tables.agents_errors
