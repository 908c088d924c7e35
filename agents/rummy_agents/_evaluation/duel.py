"""Evaluation on duplicate deals: each deal is played once from every seat."""

import math
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from rummy_agents._evaluation.guards import Forfeiting, Timed, innermost
from rummy_agents._evaluation.results import Deals, Evaluation, Totals, row_writer
from rummy_agents._evaluation.worst.keeping import WorstPlays
from rummy_agents._players.agent import AgentLike, AgentPool
from rummy_agents._players.loading import describe, encoding_name, is_ours, resolve, resolve_opponents
from rummy_agents._support.clock import Clock
from rummy_agents._support.folders import claimed
from rummy_agents._support.generators import seeded_generators
from rummy_agents._support.progress import progress_bar
from rummy_agents._support.salvage import keeping
from rummy_env._games import rules_or_default, spec_of
from rummy_env._players import Player, PlayerError, as_opponents, as_player, play_episodes
from rummy_env._support.arrays import Numbers
from rummy_env._support.checks import flag, require, whole_number
from rummy_env._support.files import PathLike
from rummy_env._support.seeds import derive_seed, key_of
from rummy_env.rules import BaseRules

MAX_DEALS = 10**12
MAX_WORST = 1000

_TABLES_AT_ONCE = 4096
_TABLES_FOR_OBJECTS = 48  # An object with `act` moves at one table at a time, so progress comes sooner.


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
    worst: int | None = None,
    out: PathLike | None = None,
    progress: bool = False,
) -> Evaluation:
    """Play each of `deals` deals (or matches) once from every seat, with `opponent` in the other seats.

    Both are specs or live players, and `opponent` may be a weighted list. No training run sees these
    deals. `rows` is a CSV file to write, with a row for each deal. An illegal move raises `PlayerError`,
    but with `forfeit`, one of the agent's ends only its own episode, at more than legal play could lose.
    `worst` writes so many of its worst hands (or matches) to the new folder `out`, with an `index.html`.
    """
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    duel = Duel(agent, opponent, rules_or_default(rules), seed, sample, forfeit=forfeit)
    return run_duel(duel, deals, rows, progress, worst, out)


def run_duel(
    duel: "Duel",
    deals: int,
    rows: PathLike | None,
    progress: bool,
    worst: int | None = None,
    out: PathLike | None = None,
) -> Evaluation:
    if worst is None or out is None:
        require(worst is None, "--worst needs --out, the folder to write the hands to")
        require(out is None, "--out needs --worst, the number of hands to write there")
        return _score(duel, deals, rows, progress)
    from rummy_agents._evaluation.worst.folder import write_worst

    plays = duel.keep_worst(whole_number("worst", worst, 1, MAX_WORST))
    with claimed(Path(out)), keeping(result := _score(duel, deals, rows, progress)):
        write_worst(plays, duel.agents, result, Path(out), progress)
    return result


def _score(duel: "Duel", deals: int, rows: PathLike | None, progress: bool) -> Evaluation:
    done = 0
    try:
        with row_writer(rows, duel.forfeit) as write, progress_bar("Evaluating", deals, progress) as update:
            for played in duel.play(deals):
                update(done := done + len(played.deal))
                write(played)
    except OSError as error:
        with keeping(duel.result() if done else None):
            raise error
    return duel.result()


class Duel:
    """An agent, its opponents, and the totals of the deals that they have played.

    Each `purpose` has deals of its own, whatever the seed. With a `clock`, the user's code is timed.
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
        clock: Clock | None = None,
    ) -> None:
        sample, self.forfeit = flag("sample", sample), flag("forfeit", forfeit)
        self.rules, self.seed = rules, whole_number("seed", seed, 0)
        self._key = key_of(self.seed, purpose)
        self._agent = resolve(agent, rules, derive_seed(self.seed, "agent"), sample)
        opponent_seed = derive_seed(self.seed, "opponent")
        self._opponents = resolve_opponents(opponent, rules, opponent_seed, sample and sample_opponents)
        others, self._pool = as_opponents(self._opponents, rules, None)
        self._players = [*others, as_player(self._agent, rules)]
        self.agents = [*(player for player, _ in self._opponents), self._agent]
        users = [number for number, agent in enumerate(self.agents) if not is_ours(agent)]
        self._users_players = [self._players[number] for number in users]
        if forfeit and not is_ours(self._agent):
            self._players[-1] = Forfeiting(self._players[-1])
        if clock:
            for number in users:
                self._players[number] = Timed(self._players[number], clock)
        self._totals = Totals(rules)
        self._worst: WorstPlays | None = None
        self.task: str | None = None  # Its name, for the result.

    def keep_worst(self, count: int) -> WorstPlays:
        """From here on."""
        self._worst = WorstPlays(count, self.rules, self._key, self._players)
        self._players = self._worst.players
        return self._worst

    def play(self, deals: int, seat: int | None = None) -> Iterator[Deals]:
        """Play deals 0 to `deals` - 1, some at a time. With a `seat`, the agent plays only from that one."""
        seats = np.arange(self.rules.players) if seat is None else np.array([seat])
        one_by_one = any(map(_takes_games, self._players))
        stride = (_TABLES_FOR_OBJECTS if one_by_one else _TABLES_AT_ONCE) // self.rules.players
        draws = np.random.default_rng(self._key % 2**64)
        for start in range(0, deals, stride):
            with seeded_generators(self._key + start) if self._users_players else nullcontext():
                played = self._play(np.arange(start, min(start + stride, deals)), seats, draws)
            self._totals.add(played)
            yield played

    def finish(self, deals: int) -> Evaluation:
        for _ in self.play(deals):
            pass
        return self.result()

    def points_a_hand(self, deals: int) -> Any:
        """Play, and give a figure for each deal whose mean is the points a hand, for paired comparisons."""
        rows = [(played.points, played.hands) for played in self.play(deals)]
        points, hands = np.concatenate(rows, axis=1)
        mean = self._totals.points.value
        return mean + (points - mean * hands) / hands.mean()

    def result(self) -> Evaluation:
        pool = [{**describe(player), "weight": weight} for player, weight in self._opponents]
        several = {"name": ", ".join(entry["name"] for entry in pool), "pool": pool}
        return Evaluation(
            describe(self._agent),
            describe(self._opponents[0][0]) if len(pool) == 1 else several,
            spec_of(self.rules).version,
            self.rules.to_dict(),
            self.seed,
            **self._totals.figures(),
            task=self.task,
            encoding=encoding_name(self._agent),
            forfeits=self._totals.forfeits if self.forfeit else None,
        )

    def is_agents_fault(self, error: PlayerError) -> bool:
        return error._player is innermost(self._players[-1])

    def _waves(self, rows: Numbers, plays: int) -> list[Numbers]:
        """The tables that are in play together.

        The user's code never has two plays of one deal under way, which would show it its opponent's hand.
        An object with `act` is told of no table, so it gets one game at a time.
        """
        if any(map(_takes_games, self._users_players)):
            return list(rows[:, None])
        return list(rows.reshape(-1, plays).T.copy()) if self._users_players else [rows]

    def _play(self, numbers: Numbers, own_seats: Numbers, draws: np.random.Generator) -> Deals:
        players, plays = self.rules.players, len(own_seats)
        rows, seats = np.arange(len(numbers) * plays), np.tile(own_seats, len(numbers))
        occupants = np.searchsorted(self._pool.thresholds, draws.random((len(numbers), players)), "right")
        occupants = occupants.repeat(plays, axis=0)
        occupants[rows, seats] = len(self._players) - 1
        deals, waves = numbers.repeat(plays), self._waves(rows, plays)
        tables = play_episodes(self.rules, self._players, occupants, self._key, deals, waves)
        scores = tables["scores"][:, :players]
        leads = scores == scores.max(axis=1, keepdims=True)
        forfeited = ~tables["hand_over"]
        net = tables["net"][rows, seats] - forfeited * math.ceil(
            spec_of(self.rules).forfeit_points(self.rules)
        )
        if self._worst:
            self._worst.consider(net, deals, seats, occupants, tables["moves"])
        by_table = (
            tables["hands_played"] + forfeited,
            net,
            net.clip(0),
            tables["hands_won"][rows, seats],
            tables["hands_blocked"],
            (leads[rows, seats] & ~forfeited) / leads.sum(axis=1),
            forfeited,
        )
        return Deals(numbers, *(column.reshape(-1, plays).sum(axis=1) for column in by_table))


def _takes_games(player: Player) -> bool:
    return hasattr(innermost(player), "actor")
