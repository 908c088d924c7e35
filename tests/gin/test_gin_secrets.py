"""Nothing that a player is given depends on cards that the player cannot know."""

from collections import Counter

import numpy as np
import pytest

from gin_games import mixed_moves, play, stacked_game
from rummy_agents import load
from rummy_env import Game, GinRules, gin_rummy_v0

RULES = GinRules()
PHASES = {"offer", "draw_stock", "draw", "discard", "knock", "meld", "layoff"}
KNOCKER, DEFENDER = "4c 5c 6c 7d 7h 7s Th Jh Qh", "7c 8c 9d Td Jd Kh 2d 2h 5s 6h"


def positions(games):
    for seed in range(games):
        game = stacked_game(RULES, seed) if seed % 3 else Game(RULES, seed)
        for action in mixed_moves(game, seed):
            yield game
            game.play(action)


def view(game, seat):
    mask = game.action_mask().tolist() if seat == game.player else None
    return game.observe(seat).tolist(), mask, game.history(seat), game.details, game.shown(1 - seat)


def test_a_redeal_of_the_hidden_cards_changes_nothing_in_view():
    changed = Counter()
    for number, game in enumerate(positions(30)):
        for seat in (0, 1):
            world = game.resample(seat, number)
            assert view(world, seat) == view(game, seat)
            assert world.legal_actions()
            changed[game.phase] += world.hand(1 - seat) != game.hand(1 - seat)
    assert {phase for phase, times in changed.items() if times > 5} == PHASES


def test_a_redeal_keeps_no_trace_of_the_true_cards():
    for game in positions(6):
        for seat in (0, 1):
            twice = game.resample(seat, 1).resample(seat, 2)
            assert twice.to_json() == game.resample(seat, 2).to_json()


@pytest.mark.parametrize("name", ["random", "greedy", "expert", "champion"])
def test_agents_move_alike_in_every_world(name):
    agent, twin = load(name, RULES), load(name, RULES)
    for number, game in enumerate(positions(12)):
        assert agent.act(game) == twin.act(game.resample(game.player, number))


def views_in_an_environment(seat, hands, stock, moves):
    env = gin_rummy_v0.env(render_mode="ansi", render_seat=seat)
    env.reset(options={"game": Game.from_position(RULES, hands, discards="Kd", stock=stock)})
    for move in moves.split(";"):
        env.step(env.game.actions.parse(move))
        observation = {name: array.tolist() for name, array in env.observe(f"player_{seat}").items()}
        yield observation, env.infos[f"player_{seat}"], env.game.history(seat), env.render()


KNOCK = "pass; pass; draw stock; knock; discard Ks; meld 4c 5c 6c; meld 7d 7h 7s; meld Th Jh Qh; pass"


def test_the_defender_learns_the_knockers_deadwood_only_when_the_knocker_passes():
    one, other = (
        list(views_in_an_environment(1, [f"{KNOCKER} {loose}", DEFENDER], stock, KNOCK))
        for loose, stock in (("Ad", "Ks 3c"), ("3c", "Ks Ad"))
    )
    assert one[:-1] == other[:-1]
    assert one[-1] != other[-1]


def test_the_knocker_learns_the_defenders_deadwood_only_when_the_hand_ends():
    moves = f"{KNOCK}; layoff 7c run; meld 9d Td Jd; pass"
    one, other = (
        list(views_in_an_environment(0, [f"{KNOCKER} Ad", defender], "Ks", moves))
        for defender in (DEFENDER, "7c 9d Td Jd As 2s 3s 4s Qs Kc")
    )
    assert one[:-1] == other[:-1]
    assert one[-1] != other[-1]


def test_a_redealt_knocker_still_has_gin_and_other_cards_each_time():
    game = Game.from_position(GinRules(knock_limit=0), [f"{KNOCKER} 3c", DEFENDER], discards="Kd", stock="Ks")
    play(game, "pass; pass; draw stock; knock")
    worlds = [game.resample(1, seed) for seed in range(5)]
    assert len({tuple(world.hand(0)) for world in worlds}) == 5
    for world in worlds:
        chance = np.random.default_rng(0)
        while not world.is_over:
            world.play(chance.choice(world.legal_actions()))
        assert "for gin" in world.details["Result"]
