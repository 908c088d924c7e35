"""Manipulation's table, in views, texts, pictures and videos."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rummy_agents import Search, advise, play, replay, watch
from rummy_agents._viewing.session import PlaySession
from rummy_agents._viewing.terminal import _answer
from rummy_env import DECK, Game, InputError, ManipulationRules
from rummy_env.cards import JOKER, parse_cards
from rummy_env.records import Record
from rummy_env.render import _ink, _layout, _strips, render_image, render_prompt, render_text
from rummy_env.render._ink import pygame
from rummy_env.render._picture import _on_table, _paths, flight, layout_of, paint, pixels
from rummy_env.render._prompt import situation
from rummy_env.render._text import text_of
from rummy_env.render._view import TableMeld, view_of, views_of


def typed(melds, hand, moves="", players=2):
    rules, others = ManipulationRules(players=players), [5] * (players - 1)
    game = Game.from_position(rules, [hand, *others], [(1, meld) for meld in melds.split("|")], stock="Qd")
    for move in filter(None, ["draw stock", *moves.split(",")]):
        game.play(move)
    return game


def episode(players, agent="greedy", seed=0):
    return watch([agent] * players, rules=ManipulationRules(players=players), seed=seed, show=None)


def rows(view):
    return [" ".join(meld.keys) for meld in view.melds]


def most_melds():
    """Five players with a card each, and 33 melds."""
    sets = [DECK[rank::13][:3] for rank in range(13)]
    runs = [DECK[13 * suit + low : 13 * suit + low + 3] for suit in (0, 1, 2, 3, 3) for low in (0, 3, 6, 9)]
    return Game.from_position(ManipulationRules(players=5), [1] * 5, [(0, meld) for meld in sets + runs])


def largest_hand(players):
    """More cards than play can give: all but the others' ten each, up to 60."""
    size = min(53 * min(players - 1, 2) - 10 * (players - 1), 60)
    return Game.from_position(ManipulationRules(players=players), [size] + [10] * (players - 1))


def assert_tidy(view):
    """Everything lies in its own area, no areas meet, and every card's index shows."""
    layout, rect = layout_of(view), pygame.Rect
    areas = [layout.caption, layout.stock, layout.meld_area, *layout.seats]
    assert all(rect(_layout.TABLE).contains(area) for area in areas)
    fans = [*zip(layout.seats, layout.hands, strict=True), *((layout.meld_area, m) for m in layout.melds)]
    for area, spots in fans:
        assert all(rect(area).contains(spot.box) and spot.box.width >= 36 for spot in spots)
        assert all(b.box.x - a.box.x >= 0.27 * a.box.width for a, b in itertools.pairwise(spots))
    blocks = [rect(spots[0].box).unionall([spot.box for spot in spots]) for _, spots in fans if spots]
    for boxes in (areas, blocks):
        assert not any(rect(a).colliderect(b) for a, b in itertools.combinations(boxes, 2))
    assert sum(len(spots) for _, spots in fans) + view.stock == (53 if len(view.seats) == 2 else 106)


@pytest.mark.parametrize("game", [most_melds(), *map(largest_hand, (2, 3, 4, 5))], ids=repr)
def test_the_fullest_tables_and_hands_fit(game):
    for seat in (None, 1):
        assert_tidy(view_of(game, seat))
    assert render_image(game, names=["W" * 300, "", "\0", "a", "a"][: game.rules.players]).shape[0] == 720
    assert max(map(len, render_text(game).splitlines())) < 80


@given(st.just([3] * 35) | st.lists(st.integers(3, 13), max_size=35))
def test_any_melds_of_two_decks_fit(lengths):
    lengths = [n for n, total in zip(lengths, itertools.accumulate(lengths), strict=True) if total <= 105]
    area = layout_of(view_of(Game(ManipulationRules(players=5), seed=0))).meld_area
    spots = _strips._melds([TableMeld("run", 0, DECK[:n], (0,) * n, DECK[:n]) for n in lengths], area, {"Ac"})
    assert all(
        pygame.Rect(area).contains(spot.box) and spot.box.width >= 36 for meld in spots for spot in meld
    )


@pytest.mark.parametrize(("players", "agent"), [(2, "random"), (3, "expert"), (4, "greedy"), (5, "greedy")])
def test_in_play_every_card_keeps_its_key_and_flies_from_where_it_lay(players, agent):
    views = list(views_of(episode(players, agent), seat=1))
    for before, after in itertools.pairwise(views):
        assert_tidy(after)
        old, new = (_on_table(view, layout_of(view)) for view in (before, after))
        assert len(new) == sum(len(meld.cards) for meld in after.melds)
        assert set(new) == set(old) | set(after.fresh) and len(new) - len(old) == (
            "played" in after.moves[-1].text
        )
        assert all(new[key].card.id == old[key].card.id for key in old)
        starts = {end: start for start, end in _paths(before, after)}
        for key, (_, box) in old.items():
            start = starts.get(new[key], new[key].box)
            assert start.x == box.x and abs(start.y - box.y) <= 6  # A raised card may just drop back.
    assert any(view.moved for view in views)


def test_a_split_run_leaves_the_other_melds_where_they_lay():
    game = typed("3h 4h 5h 6h 7h|Kc Kd Ks|9c 9d 9s", "5h 2c", "play 5h", players=3)
    *_, before, after = views_of(Record(game))
    assert rows(before) == ["3h 4h 5h 6h 7h", "Kc Kd Ks", "9c 9d 9s"]
    assert rows(after)[1:3] == rows(before)[1:] and len(after.melds) == 4
    assert (after.fresh, set(after.moved)) == (("5h#2",), set(after.melds[3].keys) - {"5h#2"})
    assert "5h*" in text_of(after) and text_of(after).count("h~") == len(after.moved) == 2


def test_a_meld_grows_in_place():
    *_, before, after = views_of(Record(typed("3h 4h 5h|Kc Kd Ks", "6h 2c", "play 6h")))
    old, new = (_on_table(view, layout_of(view)) for view in (before, after))
    assert {key: new[key] for key in old} == old and after.moved == ()


def test_cards_lie_loose_until_the_table_divides():
    game = typed("7s 7h 7d 7c", "8s 9s Kc", "play 8s")
    assert [(meld.kind, meld.cards) for meld in view_of(game).melds[1:]] == [("loose", ("8s",))]
    assert "In no meld yet: 8s*" in render_text(game)
    game.play("play 9s")
    *_, before, after = views_of(Record(game))
    assert (rows(after), after.moved) == (["7c 7d 7h", "7s 8s 9s"], ("7s",))
    frames = [pixels(frame).tobytes() for frame in (paint(before), *flight(before, after, 3), paint(after))]
    assert len(set(frames)) == 5


def test_a_joker_shows_what_it_stands_for_and_keeps_its_key():
    game = typed("5h 6h Jo=7h", "7h Kc Kd 2c", "play 7h,play Kc,play Kd,end,name Ks")
    *_, view = views_of(Record(game))
    assert "Jo=7h" in render_text(Record(game).start()) and "[Kc Kd Jo=Ks*]" in text_of(view)
    assert (view.fresh, view.moves[-1].text) == (("Jo",), "named the joker Ks")
    cards = [JOKER, *parse_cards("7h Jo=7h Jo=7d Jo=8h", jokers=True)]
    for size, index in (((42, 59), (0, 0, 13, 59)), ((21, 29), (0, 0, 21, 29))):
        assert (
            len({pygame.image.tobytes(_ink.card(card, *size).subsurface(index), "RGB") for card in cards})
            == 5
        )


@pytest.mark.parametrize("players", [2, 4])
def test_a_seat_is_shown_nothing_that_it_cannot_know(players):
    record, differences = episode(players), 0
    game = record.start()
    for number, action in enumerate(record.actions):
        game.play(action)
        seat = number % players
        other = game.resample(seat, seed=1)
        assert view_of(other, seat) == view_of(game, seat)
        assert situation(other, seat) == situation(game, seat)
        assert number % 20 or (render_image(other, seat) == render_image(game, seat)).all()
        differences += view_of(other) != view_of(game)
    assert differences > 10


def test_a_prompt_explains_jokers_and_speaks_of_no_pile():
    prompt = render_prompt(typed("5h 6h Jo=7h", "7h Kc Kd 2c"))
    assert "Jo=7h one that stands for 7h" in prompt and "top discard" not in prompt
    assert "(counts 39)" in prompt and "?? x 5" in prompt and "\nplay Kd\n" in prompt


def test_a_video_lingers_on_a_rearrangement():
    Record(typed("7s 7h 7d 7c", "8s 9s Kc", "play 8s,play 9s")).save("hand.gif")
    with Image.open("hand.gif") as video:
        assert video.n_frames == 4 + 5 + 5 + 15 and np.asarray(video).shape == (720, 1280)


def test_a_whole_game_in_the_terminal(monkeypatch, capsys):
    said = []

    def person(prompt):
        said.append(capsys.readouterr().out)
        if hint := re.search(r"names one move.*\n +1  (.*)", said[-1]):
            return hint[1]
        return "hint" if prompt.startswith("Your") else "quit"

    monkeypatch.setattr("builtins.input", person)
    result = play("greedy", rules=ManipulationRules(), seed=3, hint="greedy", terminal=True)
    assert result.end().is_over and "came from another meld" in "".join(said)
    assert set(re.findall(r"\b[A2-9TJQK][cdhs]\b", said[0])) == set(result.start().hand(0)) - {JOKER}


def test_the_terminal_plays_several_cards_or_none():
    session = PlaySession(["greedy"], ManipulationRules(), 0, 0, "greedy")
    session.game = typed("7s 7h 7d 7c", "8s 9s Kc")
    session.view()
    with pytest.raises(InputError, match="cannot play Kc"):
        _answer(session, "play 8s Kc")
    assert "8s" in session.game.hand(0)
    assert "[7c 7d 7h] [7s~ 8s* 9s*]" in _answer(session, "play 9s, 8S")
    assert "[7c 7d 7h 7s" in _answer(session, "undo") and "8s" in session.game.hand(0)


def test_advice_knows_that_only_going_out_is_a_sure_win():
    assert set(advise(typed("5h 6h Jo=7h|Qc Qh Qs", "7h Kc Kd")).winning) == {
        f"play {card}" for card in ("7h", "Kc", "Kd", "Qd")
    }
    game = typed("Qc Qh Qs", "Ac", "play Qd")
    assert (advise(game).moves[0].move, advise(game).winning) == ("knock", ())


def test_the_advise_command_takes_a_typed_position(rummy, refusal):
    words = ["advise", "--rules", "game=manipulation", "--hand", "7h 7h Jo", "--meld", "5h 6h Jo=7h"]
    status, output, _ = rummy(*words, "--drew", "7s", "--other", "4", "--other", "9")
    assert status == 0 and output.startswith("champion-v0") and "play Jo" in output
    assert "--drew" in refusal(*words, "--other", "4") and "--other" in refusal(*words, "--drew", "7s")
    assert "discard" in refusal(*words, "--drew", "7s", "--other", "4", "--other", "9", "--discards", "Kc")


def test_search_says_that_it_does_not_play(refusal):
    assert "search does not play manipulation" in refusal(
        "watch", "search", "greedy", "--rules", "game=manipulation"
    )
    with pytest.raises(InputError, match="search does not play manipulation"):
        Search().act(Game(ManipulationRules()))


def test_a_transcript_shows_the_table_after_each_turn_that_changed_it(capsys):
    game = typed("7s 7h 7d 7c", "8s 9s Kc", "play 8s,play 9s,end,draw stock,draw stock,draw stock")
    replay(game, show="terminal")
    said = capsys.readouterr().out
    assert "ended the turn\nTable: [7c 7d 7h] [7s~ 8s* 9s*]\n" in said and said.count("Table:") == 3


def test_a_turn_with_no_draw_and_no_play_is_told_as_a_pass():
    game = Game.from_position(ManipulationRules(), [26, 26])
    for move in ["draw stock", "end", "end"]:
        game.play(move)
    assert [move.text for move in view_of(game).moves[1:]] == ["ended the turn", "passed"]
    assert "Player 1 passed" in render_prompt(game)
