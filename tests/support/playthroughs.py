"""Recorded playthroughs, which pin a version's seeded games, observations, masks, rewards and house bots.

A released recording never changes: a change of behaviour is a new version, with a recording of its own.
To record one, run `python tests/support/playthroughs.py GAME`.
"""

import functools
import hashlib
import json
import sys
from pathlib import Path

import gymnasium
import numpy as np

from rummy_env import Batch, Game, make_rules
from rummy_env._support.seeds import key_of
from rummy_env.envs.multi_agent import RummyAECEnv
from rummy_env.games import GAMES
from rummy_env.players import LearnerTables, as_player

FOLDER = Path(__file__).parents[1] / "samples" / "playthroughs"

OPTIONS = {
    "rummy": [
        {},
        {"players": 3, "ace_high": True, "recycle": "turn", "deals": 2},
        {"players": 4, "must_discard": True, "one_meld_per_turn": True, "target_score": 60},
        {"players": 5, "meld_before_layoff": True, "max_turns": 40, "deals": 3, "target_score": 150},
        {"players": 6, "ace_high": True, "must_discard": True, "meld_before_layoff": True},
    ],
    "gin": [
        {},
        {"oklahoma": True, "spades_double": True, "target_score": 60},
        {"hollywood": True, "knock_limit": 5, "target_score": 50, "max_turns": 40},
    ],
    "manipulation": [
        {},
        {"players": 3, "ace_high": False, "undercut_bonus": 20, "target_score": 60, "deals": 2},
    ],
}


class Digests(dict):
    """A running hash for each kind of array, so that a failure names the kind."""

    def add(self, **arrays):
        for name, array in arrays.items():
            # Through float64, which holds every value exactly; adding 0 turns -0.0 into 0.0.
            values = np.asarray(array, "<f8") + 0.0
            self.setdefault(name, hashlib.blake2b(digest_size=8)).update(values.tobytes())

    def texts(self):
        return {name: digest.hexdigest() for name, digest in self.items()}


def choose(masks, step):
    """A legal action for each row by plain arithmetic, so that no library's generator is pinned."""
    counts = masks.sum(axis=1)
    picks = (np.arange(len(masks)) * 7 + step * step + step // 3) % np.maximum(counts, 1)
    return (masks.cumsum(axis=1) > picks[:, None]).argmax(axis=1)


def _moves_of(player, game):
    """Play `game` to its end with this player in every seat, yielding each action once it is made."""
    while not game.is_over:
        action = player.move(game, starts=False)
        game.play(action)
        yield action


def single_game(rules, bot):
    game, digests = Game(rules, seed=11), Digests()
    deal = [" ".join(game.hand(seat)) for seat in range(rules.players)]
    moves = []
    for action in _moves_of(as_player(bot, rules), game):
        moves.append(game.describe(action))
        views = [game.observe(seat) for seat in range(rules.players)]
        digests.add(moves=action, observations=views, masks=game.action_mask(), states=game.state())
        if len(moves) % 16 == 0:
            digests.add(resamples=game.resample(game.player, seed=len(moves)).state())
    opening = ", ".join(moves[:10])
    return {"deal": deal, "opening": opening, "length": len(moves), "scores": game.scores, **digests.texts()}


def batch(rules, reward):
    tables, digests = Batch(rules, size=9, seed=12, reward=reward), Digests()
    step = tables.reset()
    for _ in range(900):
        actions = tables.sample()
        step = tables.step(actions, final=True)
        digests.add(
            samples=actions,
            observations=step.observations,
            masks=step.masks,
            players=step.players,
            rewards=step.rewards,
            endings=[step.terminated, step.blocked],
            scores=step.scores,
            final_observations=step.final_observations,
        )
    digests.add(states=tables.states(), next_reset=tables.reset().observations)
    return digests.texts()


def agent_by_agent(rules):
    env, digests = RummyAECEnv(rules=rules, illegal_action="raise"), Digests()
    for seed in (13, None):
        env.reset(seed=seed)
        for step, agent in enumerate(env.agent_iter()):
            view, reward, over, _, info = env.last()
            digests.add(observations=view["observation"], masks=view["action_mask"], rewards=reward)
            digests.add(players=env.possible_agents.index(agent), endings=[over, info["blocked"]])
            env.step(None if over else choose(view["action_mask"][None], step)[0])
    return digests.texts()


def vector(rules, opponent):
    env = gymnasium.make_vec("rummy_env:Rummy-v0", 16, rules=rules, opponent=opponent, illegal_action="raise")
    digests, (observations, infos) = Digests(), env.reset(seed=14)
    for step in range(250):
        digests.add(observations=observations, masks=infos["action_mask"], seats=infos["seat"])
        observations, rewards, over, _, infos = env.step(choose(infos["action_mask"], step))
        digests.add(rewards=rewards, endings=[over, infos["blocked"]])
    return digests.texts()


def same_step_vector(rules, opponent):
    """What `RummyVecEnv` steps, without the cost of importing torch."""
    tables, digests = LearnerTables(rules, 16, opponent), Digests()
    report = tables.reset(key_of(15))
    for step in range(250):
        report = tables.step(choose(report.masks, step))
        over = report.terminated
        digests.add(observations=report.observations, masks=report.masks, rewards=report.rewards)
        digests.add(endings=[over, report.blocked], final_observations=report.final_observations[over])
        digests.add(episodes=[report.episode_rewards[over], report.episode_steps[over]])
    return digests.texts()


def cases(game):
    """Each playthrough's name, and the function that plays it."""
    found, bots = {}, GAMES[game].bots
    for options in OPTIONS[game]:
        rules = make_rules(game, **options)
        forms = {f"game {bot}": (single_game, bot) for bot in bots}
        forms |= {f"vector {bot}": (vector, bot) for bot in bots}
        forms |= {f"batch {reward}": (batch, reward) for reward in ("points", "win")}
        forms |= {"aec": (agent_by_agent,), "same-step vector": (same_step_vector, list(bots[:3]))}
        label = " ".join(f"{name}={value}" for name, value in options.items()) or "default"
        for name, (form, *arguments) in forms.items():
            found[f"{label}: {name}"] = functools.partial(form, rules, *arguments)
    return found


def path_of(game):
    return FOLDER / f"{GAMES[game].version}.json"


@functools.cache
def recorded(game):
    return json.loads(path_of(game).read_text(encoding="utf-8"))


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(play())}" for name, play in cases(sys.argv[1]).items()]
    path_of(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
