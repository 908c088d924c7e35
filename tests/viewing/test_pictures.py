import copy
import itertools
import pickle
from pathlib import Path

import gymnasium
import imageio_ffmpeg
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rummy_agents import watch
from rummy_env import DECK, Game, GinRules, InputError, Rules, deadwood, gin_rummy_v0, rummy_v0
from rummy_env.render import _ink, _layout, _window, render_image, render_text
from rummy_env.render._art import SEAT_COLOURS
from rummy_env.render._ink import pygame
from rummy_env.render._picture import flight, paint, pixels
from rummy_env.render._view import TableMeld, count_views, view_of, views_of
from tables_to_show import GIN_MOVES, HARD_TABLES, eleven_cards, gin_knock, longest_run

ALL_RULES = [*(Rules(players=n) for n in range(2, 7)), Rules(ace_high=True, recycle="turn"), GinRules()]


def episode(rules, agent="greedy", seed=0):
    return watch([agent] * rules.players, rules=rules, seed=seed, show=None)


def assert_tidy(view):
    """Everything lies in its own area, no areas meet, and cards cover each other only in a fan."""
    layout, rect = _layout.lay_out(view), pygame.Rect
    areas = [_layout.CAPTION, _layout.STOCK, _layout.PILE, _layout.TILES, _layout.MELDS, *layout.seats]
    assert all(rect(_layout.TABLE).contains(area) for area in areas)
    fans = [*zip(layout.seats, layout.hands, strict=True), *((_layout.MELDS, meld) for meld in layout.melds)]
    fans += [(_layout.TILES, [tile]) for tile in layout.tiles]
    blocks = [rect(tag.box) for tag in layout.tags]
    assert all(rect(_layout.MELDS).contains(block) for block in blocks)
    for area, spots in fans:
        assert all(rect(area).contains(spot.box) for spot in spots)
        assert all(b.box.x - a.box.x >= 0.28 * a.box.width for a, b in itertools.pairwise(spots))
        blocks += [rect(spots[0].box).unionall([spot.box for spot in spots])] if spots else []
    assert all(spot.box.width >= 42 for meld in layout.melds for spot in meld)
    for boxes in (areas, blocks):
        assert not any(rect(a).colliderect(b) for a, b in itertools.combinations(boxes, 2))
    assert sum(len(spots) for _, spots in fans) + view.stock == 52


@pytest.mark.parametrize("name", HARD_TABLES)
def test_nothing_overlaps_at_the_hardest_tables(name):
    game = HARD_TABLES[name]()
    for seat in (None, *range(game.rules.players)):
        assert_tidy(view_of(game, seat))
    frame = render_image(
        game,
        names=["W" * 300, "\0\x1b\n\ud800", "", "\u0301", "\U0001f0a1", "\U0001f0a1"][: game.rules.players],
    )
    assert (frame.shape, frame.dtype, frame.flags.writeable) == ((720, 1280, 3), np.uint8, True)


@pytest.mark.parametrize("rules", ALL_RULES)
def test_nothing_overlaps_in_play(rules):
    for view in views_of(episode(rules)):
        assert_tidy(view)


@given(st.lists(st.integers(3, 13), max_size=16))
def test_any_melds_fit(lengths):
    lengths = [n for n, total in zip(lengths, itertools.accumulate(lengths), strict=True) if total <= 51]
    spots = _layout._melds([TableMeld("run", 0, DECK[:n], (1,) + (0,) * (n - 1)) for n in lengths])
    room = pygame.Rect(_layout.MELDS._replace(height=_layout.MELDS.height - 20))  # Less the tags.
    assert all(room.contains(spot.box) and spot.box.width >= 38 for meld in spots for spot in meld)


def test_every_card_has_a_picture_of_its_own():
    for size in ((74, 104), (21, 29)):
        assert len({pygame.image.tobytes(_ink.card(card, *size), "RGBA") for card in (*DECK, None)}) == 53


def test_a_hand_is_grouped_by_its_best_melds():
    groups = view_of(eleven_cards()).seats[0].groups
    assert [" ".join(group) for group in groups] == ["Ac 2c 3c", "5h 6h 7h", "Td Th Ts", "9s Kd"]
    game = Game.from_position(Rules(ace_high=True), ["Qs Ks As 2s", 5], discards="2c")
    assert view_of(game).seats[0].groups == (("Qs", "Ks", "As"), ("2s",))
    for seed in range(50):
        hand, groups = Game(seed=seed).hand(0), view_of(Game(seed=seed)).seats[0].groups
        assert sorted(itertools.chain(*groups)) == sorted(hand)
        assert deadwood(list(groups[-1])) == deadwood(hand)


def test_lay_offs_bear_their_players_colour_and_name():
    game = longest_run()
    frame, tags = render_image(game), _layout.lay_out(view_of(game)).tags
    assert [tag.seat for tag in tags] == [1, 0, 1, 0, 2]
    for seat, box in tags:
        assert tuple(frame[box.y + 8, box.x + 2]) == pygame.Color(SEAT_COLOURS[seat])[:3]
    assert "Meld of b: Ah 2h(a) 3h 4h" in render_text(game, names=["a", "b", "c"])


def assert_keeps_secrets(game, seat, picture):
    other = game.resample(seat, seed=1)
    assert view_of(other, seat) == view_of(game, seat)
    assert render_text(other, seat) == render_text(game, seat)
    if picture:
        assert (render_image(other, seat) == render_image(game, seat)).all()
    return view_of(other) != view_of(game)


@pytest.mark.parametrize("rules", ALL_RULES)
def test_a_seat_is_shown_nothing_that_it_cannot_know(rules):
    record = episode(rules, "random" if getattr(rules, "recycle", "") == "turn" else "greedy")
    game, differences = record.start(), 0
    for number, action in enumerate(record.actions[:150]):
        game.play(action)
        differences += assert_keeps_secrets(game, number % rules.players, number % 40 == 0 or game.is_over)
    assert differences > 10  # With all cards showing, the two games do differ.


def test_nothing_leaks_during_a_knock():
    for moves, seat in itertools.product(range(len(GIN_MOVES) + 1), (0, 1)):
        assert_keeps_secrets(gin_knock(moves), seat, picture=moves in (4, 8))
    assert view_of(gin_knock(6), 1).seats[0].hidden == 1
    assert view_of(gin_knock(7), 1).seats[0].groups == (("5d",),)


@pytest.mark.parametrize("deals", [1, 2])
def test_the_winning_move_stays_in_view_with_the_scoring(deals):
    game = Game.from_position(Rules(deals=deals), ["5h 6h", "Kc 5d Ah"], discards="2c 7h")
    env = rummy_v0.env(deals=deals, render_mode="rgb_array")
    env.reset(options={"game": game})
    for move in ("draw discard", "meld 5h 6h 7h"):
        env.step(game.actions.parse(move))
    view, frame = view_of(env.unwrapped.game), env.render()
    assert (view.moves[-1].text, view.result) == ("melded 5h 6h 7h", "Player 0 won 32 points")
    assert [seat.points for seat in view.seats] == [32, -32]
    x, y, width, height = _layout.lay_out(view).melds[0][-1].box
    drawn = pygame.surfarray.array3d(_ink.card("7h", width, height)).swapaxes(0, 1)
    assert (frame[y : y + height, x : x + width] == drawn)[8:-8, 8:-8].all()
    assert (frame[_layout.CAPTION.y + 3] == pygame.Color(_ink.GOLD)[:3]).all(axis=1).sum() > 150
    if deals == 2:
        assert "won 32 points\n\nRummy, deal 2" in render_text(env.unwrapped.game)
        env.step(0)
        assert ("Last hand", "Player 0 won 32 points") in view_of(env.unwrapped.game).details


def test_a_match_shows_each_deal_and_each_result():
    record = episode(Rules(deals=3, max_turns=2))
    views = list(views_of(record))
    assert len(views) == count_views(record) == len(record.actions) + 3
    assert [(view.deal, view.turn) for view in views if view.result] == [(1, 2), (2, 2), (3, 2)]
    assert (views[-1].result, views[-1].match_result) == ("Blocked: nobody scored", "The match was shared")


@pytest.mark.parametrize("seat", [None, 1])
def test_cards_fly_for_every_move_that_moves_one(seat):
    for moves, move in enumerate(GIN_MOVES):
        before, after = (view_of(gin_knock(count), seat) for count in (moves, moves + 1))
        frames = [pixels(frame) for frame in flight(before, after, 1)]
        assert len(frames) == (move not in ("knock", "pass"))
        assert all((frame != pixels(paint(after))).any() for frame in frames)


def test_record_video_films_an_episode():
    env = gymnasium.make("rummy_env:Rummy-v0", render_mode="rgb_array", max_turns=4)
    env, steps = gymnasium.wrappers.RecordVideo(env, "videos"), 1
    env.reset(seed=0)
    while not env.step(env.unwrapped.action_masks().argmax())[2]:
        steps += 1
    env.close()
    frames = imageio_ffmpeg.read_frames(str(next(Path("videos").glob("*.mp4"))))
    assert next(frames)["size"] == (1280, 720)
    assert len(list(frames)) == steps + 1


def test_vector_environments_draw_each_table():
    envs = gymnasium.make_vec("rummy_env:Rummy-v0", num_envs=2, render_mode="rgb_array", render_seat=1)
    envs.reset(seed=0)
    for table, frame in enumerate(envs.render()):
        assert (frame == render_image(envs.unwrapped.game(table), 1)).all()


def test_drawing_survives_another_library_closing_pygame():
    before = render_image(gin_knock())
    pygame.quit()
    _ink.words.cache_clear()
    assert (render_image(gin_knock()) == before).all()


def test_human_mode_prints_without_a_display(capsys):
    env = gin_rummy_v0.env(render_mode="human")
    with pytest.warns(UserWarning, match="no display"):
        env.reset(seed=0)
    assert "Knock limit: 10" in capsys.readouterr().out


def test_human_mode_shows_each_move_until_the_window_is_closed(monkeypatch):
    monkeypatch.setattr(_window, "has_display", lambda: True)
    env = rummy_v0.env(render_mode="human")
    env.reset(seed=0)
    env.step(0)
    assert (pixels(pygame.display.get_surface()) == render_image(env.unwrapped.game)).all()
    assert pickle.loads(pickle.dumps(copy.deepcopy(env))).render_mode == "human"
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    assert env.render() is None
    env.step(env.unwrapped.game.legal_actions()[0])
    assert not pygame.display.get_init()
    env.close()


def test_wrong_arguments_are_named():
    for arguments in (("game",), (Game(), 2), (Game(), None, ["one name"]), (Game(), None, "ab")):
        with pytest.raises(InputError, match=r"Expected a Game|seat must be|names must be"):
            render_text(*arguments)
