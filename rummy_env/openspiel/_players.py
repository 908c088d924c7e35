"""Our players as OpenSpiel's bots, and its bots and policies as our players."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyspiel

from rummy_env import players
from rummy_env._games.episode import Episode
from rummy_env._players.player import is_first_move
from rummy_env._support.arrays import Numbers
from rummy_env._support.checks import FAILURES, InputError, require, short_repr
from rummy_env._tables import whole_numbers
from rummy_env._upgrade import add_old_names
from rummy_env.game import episode_of, game_of
from rummy_env.openspiel._game import SpielGame, SpielState, game_in, state_around
from rummy_env.openspiel._recall import recall
from rummy_env.players import Player, PlayerLike, Turns, require_move
from rummy_env.rules import BaseRules


def as_bot(player: PlayerLike, game: Any) -> Any:
    """A `pyspiel.Bot` for any seat of `game`, which is from `pyspiel.load_game`.

    `player` is a house bot's name, a policy, an object with `act(game)` or a Stable-Baselines3 model.
    """
    ours = players.as_player(player, _checked(game).rules)
    require(
        game._encoding.has_true_actions or ours.encoding == game._encoding.name,
        f"{ours.name} makes moves that are not {game._encoding.name} actions: use the plain encoding",
    )
    return _Bot(ours, game.rules)


def as_player(source: Any, game: Any) -> Player:
    """An opponent or an agent for our environments and tools, under the rules of `game`.

    `source` is an OpenSpiel policy or bot, or a list with one for each seat. It is shown a state that was
    resampled for its seat, so it cannot cheat.
    """
    seats = _checked(game).rules.players
    is_list = isinstance(source, list | tuple)
    sources = list(source) if is_list else [source] * seats
    require(
        len(sources) == seats, f"Give one bot or policy, or one for each of {seats} seats, not {len(sources)}"
    )
    for one in sources:
        _check_source(one)
    # Such a bot keeps its seat to itself, and takes the process down when it is asked about another.
    require(
        is_list or type(source) is not pyspiel.Bot,
        "This bot plays one seat: give a list with a bot for each seat",
    )
    return _SpielPlayer(sources, game)


class _Bot(pyspiel.Bot):
    def __init__(self, player: Player, rules: BaseRules) -> None:
        super().__init__()
        self._player, self._rules = player, rules

    def restart_at(self, state: SpielState) -> None:
        """The state holds all that there is to know."""

    def step(self, state: SpielState) -> int:
        require(isinstance(state, SpielState), f"This bot plays {self._rules.game}, not {state.get_game()}")
        game = game_in(state)
        require_move(game)
        _require_rules(game.rules, self._rules)
        encoding, moves = state.get_game()._encoding, [self._player.move(game, is_first_move(game))]
        if encoding.has_true_actions:
            return moves[0]
        later = game.copy()
        later.play(moves[0])
        while self._player.is_within_step(later):
            moves.append(self._player.move(later, False))
            later.play(moves[-1])
        return next(
            one for one in state.legal_actions() if episode_of(game).true_moves(one, encoding) == moves
        )

    def step_with_policy(self, state: SpielState) -> tuple[list[tuple[int, float]], int]:
        action = self.step(state)
        return [(action, 1.0)], action


class _SpielPlayer(Player):
    """It puts each question to the bot or policy of the seat to move."""

    needs_history = True

    def __init__(self, sources: list[Any], spiel_game: SpielGame) -> None:
        self.name, self.encoding = type(sources[0]).__name__, spiel_game._encoding.name
        self._sources, self.spiel_game = sources, spiel_game

    def choose(self, turns: Turns) -> Numbers:
        _require_rules(turns.array.rules, self.spiel_game.rules)
        actions = np.empty_like(turns.rows)
        for place, row in enumerate(turns.rows.tolist()):
            try:
                actions[place] = whole_numbers([self._ask(turns.array.episode(row))], 1)[0]
            except FAILURES as problem:
                raise self._failure(problem, turns.array.game(row)) from problem
        return actions

    def _ask(self, episode: Episode) -> int:
        source = self._sources[seat := episode.player]
        own_seats = [source.player_id()] if callable(getattr(source, "player_id", None)) else None
        own_seats = getattr(source, "player_ids", own_seats)
        require(
            own_seats is None or seat in own_seats,
            f"It cannot play seat {seat}: give a list with a player for each seat",
        )
        seed = int(episode.table["key"]) % 2**64 << 128 | int(episode.table["episode"]) << 64 | episode.length
        world = game_of(episode).resample(seat, seed)
        state = state_around(self.spiel_game, world, seat, recall(episode, seat))
        if not isinstance(source, pyspiel.Bot):
            return _drawn(source.action_probabilities(state), seed)
        if _can_restart(source):
            source.restart_at(state)
        return source.step(state)


def _drawn(probabilities: Mapping[int, float], seed: int) -> int:
    chances = np.array(list(probabilities.values()), np.float64)
    usable = (chances >= 0).all() and abs(chances.sum() - 1) < 1e-3
    require(usable, f"Its probabilities must be 0 or more and add up to 1, not {short_repr(probabilities)}")
    return np.random.default_rng(seed).choice(list(probabilities), p=chances / chances.sum())


def _can_restart(bot: Any) -> bool:
    """A Python bot that has no `restart_at` of its own inherits one that raises."""
    classes = [kind for kind in type(bot).__mro__ if kind is not pyspiel.Bot]
    return type(bot) is pyspiel.Bot or any("restart_at" in vars(kind) for kind in classes)


def _check_source(source: Any) -> None:
    if isinstance(source, pyspiel.ISMCTSBot | pyspiel.MCTSBot):
        raise InputError(
            f"pyspiel.{type(source).__name__} crashes on any game that is written in Python: "
            "take the one in open_spiel.python.algorithms"
        )
    require(
        isinstance(source, pyspiel.Bot)
        or (hasattr(source, "action_probabilities") and not isinstance(source, type)),
        f"{short_repr(source)} is neither an OpenSpiel bot nor a policy. "
        "Make a policy of RL agents with rl_agent_policy.JointRLAgentPolicy",
    )


def _checked(game: Any) -> SpielGame:
    require(
        isinstance(game, SpielGame),
        f"Expected a game such as pyspiel.load_game('rummy_v0'), not {short_repr(game)}",
    )
    return game


def _require_rules(given: BaseRules, rules: BaseRules) -> None:
    if given != rules:
        ours, theirs = rules.to_dict(), given.to_dict()
        name = next(name for name in ours | theirs if ours.get(name) != theirs.get(name))
        made, has = getattr(rules, name), getattr(given, name)
        raise InputError(f"This player was made for {name}={made}, but the game has {name}={has}")


add_old_names(__name__)
