import importlib.util
import io
import json
import os
import re
import sys
import threading
import tracemalloc
import types
from pathlib import Path

import gymnasium
import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

import rummy_agents
from rummy_agents import replay, watch
from rummy_agents._support import progress
from rummy_agents._viewing import watching
from rummy_agents._viewing.session import PlaySession
from rummy_env import Game, GinRules, InputError, PlayerError, Rules
from rummy_env.records import Record
from rummy_env.render import _terminal, _timing, _video, _window, render_image, render_prompt, render_text
from rummy_env.render._ink import pygame
from rummy_env.render._picture import paint, pixels
from rummy_env.render._view import CARD_IN_TEXT, views_of
from sample_games import any_legal
from tables_to_show import Leaning, gin_knock


def test_without_a_display_watch_goes_to_the_terminal(rummy):
    status, output, errors = rummy("watch", "greedy", "greedy", "greedy", "--seed", "3")
    game = watch(["greedy"] * 3, seed=3, show=None).end()
    assert status == 0 and "no display" in errors[0] and output.isascii()
    assert " ".join(Game(Rules(players=3), 3).discards) in output.split("\n\n")[0]
    assert len(output.split("\n\n")[1].splitlines()) == len(game.history(0))
    assert output.rstrip().endswith(f"greedy {np.argmax(game.scores)} won {max(game.scores)} points")


@pytest.mark.parametrize("rules", ["deals=2", "game=gin"])
def test_replay_shows_what_watch_showed(rummy, rules):
    command = ("watch", "tables_to_show:Leaning", "greedy", "--rules", rules)
    assert rummy(*command, "--out", "a.json") == (0, "", [])
    watched = rummy(*command, "--terminal")
    assert "%; value -10.0" in watched[1]
    assert rummy("replay", "a.json", "--terminal") == watched


def test_a_real_terminal_gets_coloured_cards_and_no_escapes_from_names(rummy, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    Record(gin_knock(2), ["\x1b]0;x\x07[red]", "b"]).save("a.json")
    _, output, _ = rummy("replay", "a.json", "--terminal", "--speed", "25")
    assert "A\u2663" in output and "?]0;x?[red] knocked" in output and "\x1b]" not in output


@pytest.mark.parametrize("rules", [Rules(), GinRules()])
def test_a_record_keeps_the_champions_own_probabilities_and_values(rules):
    record, champion = (
        watch("greedy", "champion", rules=rules, show=None),
        rummy_agents.load("champion", rules),
    )
    game = record.start()
    for number, action in enumerate(record.actions):
        assert (number in record.opinions) == (game.player == 1)
        if game.player == 1:
            view, (odds, value) = (game.observe(1)[None], game.action_mask()[None]), record.opinions[number]
            assert odds[game.describe(action)] == max(odds.values())
            assert max(odds.values()) == pytest.approx(champion.probabilities(*view).max(), abs=1e-4)
            assert value == pytest.approx(champion.values(*view)[0], abs=0.01)
        game.play(action)


def test_a_live_stable_baselines_model_shows_its_probabilities_too():
    from sb3_contrib import MaskablePPO

    from rummy_env.sb3 import RummyVecEnv

    model = MaskablePPO("MlpPolicy", RummyVecEnv(1), n_steps=64, device="cpu")
    odds, value = watch(model, "greedy", rules=Rules(max_turns=2), show=None).opinions[0]
    assert sum(odds.values()) == pytest.approx(1, abs=1e-3) and value is not None


def test_a_seats_page_holds_no_hidden_card_and_no_opinion_of_another():
    result = watch("greedy", Leaning(), rules=Rules(max_turns=2), seat=0, show=None)
    data = re.search('id="data">(.*?)</script>', result.to_html())[1]
    hidden = set(result.end().hand(1)) - set(result.end().shown(1)) | set(result.end().stock)
    named = set(re.findall(r"\b[A2-9TJQK][cdhs]\b", data))
    assert named >= set(result.start().hand(0)) and not named & hidden
    assert result.opinions and not any(change.get("choice") for change in json.loads(data)["changes"])


@pytest.mark.parametrize("rules", [Rules(players=3), GinRules()])
def test_a_seats_page_turns_up_the_scored_cards_with_the_result_and_no_sooner(rules):
    result = watch(["greedy"] * rules.players, rules=rules, seed=1, seat=1, show=None)
    data = json.loads(re.search('id="data">(.*?)</script>', result.to_html())[1])
    game, end, seen = result.start(), result.end(), set()
    for change, action in zip(data["changes"], result.actions, strict=False):
        seen |= {*game.hand(1), *game.discards, *(card for meld in game.melds for card in meld.cards)}
        seen |= {card for seat in range(rules.players) for card in game.shown(seat)}
        assert set(CARD_IN_TEXT.findall(json.dumps(change))) <= seen
        game.play(action)
    scored = {card for seat in range(rules.players) for card in end.hand(seat)}
    assert scored - seen and set(CARD_IN_TEXT.findall(json.dumps(data["changes"][-1]["seats"]))) == scored
    assert not set(CARD_IN_TEXT.findall(json.dumps(data))) & set(end.stock) - seen
    assert render_text(end, 1).count("??") == sum(
        len(end.hand(s)) - len(end.shown(s)) for s in (0, 2)[: rules.players - 1]
    )


def test_a_gif_shows_every_view_for_its_time():
    result = replay(gin_knock(4), "a.gif", speed=5)
    frames = ImageSequence.all_frames(gif := Image.open("a.gif"))
    stills = [frame for frame in frames if frame.info["duration"] > 40]
    views = list(views_of(result))
    assert gif.info["loop"] == 0 and len(frames) > len(stills) == len(views)
    assert sum(frame.info["duration"] for frame in frames) == 1200
    for still, view in zip(stills, views, strict=True):
        error = np.abs(np.asarray(still.convert("RGB"), int) - pixels(paint(view)))
        assert error.mean() < 2.5 and error.max() < 90


@pytest.mark.parametrize("speed", [0.7, 1.5, 9, 17, 24.9])
def test_a_video_lasts_as_long_as_its_speed_says(speed, monkeypatch):
    monkeypatch.setattr(_video, "paint", lambda view: None)
    monkeypatch.setattr(_video, "pixels", lambda surface: None)
    monkeypatch.setattr(_video, "flight", lambda before, after, frames: [None] * frames)
    ticks = [ticks for _, ticks in _video._shots(Record(gin_knock()), None, speed, lambda done: None)]
    assert min(ticks) >= 1 and abs(sum(ticks) - 25 * (2 + 11 + 6) / speed) <= 0.5


@pytest.mark.parametrize(("show", "last_flight"), [("Window", 0.2), ("terminal", 0)])
def test_drawing_and_flying_count_towards_a_moves_time(show, last_flight, monkeypatch):
    """On a clock of our own, on which each drawing takes 10 ms."""
    now = [0.0]

    def sleep(seconds):
        now[0] += max(seconds, 0)

    class Timed(_window.Window):
        def show(self, frame, seconds):
            self.closed = seconds == np.inf
            sleep(0 if self.closed else seconds)

    for module in (_window, _terminal):
        monkeypatch.setattr(module, "time", types.SimpleNamespace(monotonic=lambda: now[0], sleep=sleep))
    monkeypatch.setattr(_window, "paint", lambda view: sleep(0.01))
    monkeypatch.setattr(_terminal, "text_of", lambda view: sleep(0.01) or "")
    monkeypatch.setattr(_window, "Window", Timed)
    monkeypatch.setattr(_window, "has_display", lambda: True)
    monkeypatch.setenv("FORCE_COLOR", "1")
    replay(gin_knock(5), speed=2, show=show)
    assert now[0] == pytest.approx((2 + 4) / 2 + last_flight + 0.01)


def test_a_plain_record_saves_what_its_name_asks_for():
    record = Record(gin_knock(1))
    for name in ("a.GIF", "a.html", "a.rec", "a"):
        record.save(name)
    assert Image.open("a.GIF").format == "GIF" and Path("a.html").read_text("utf-8").startswith("<!doctype")
    assert Record.load("a.rec").actions == Record.load("a").actions == record.actions
    with pytest.raises(InputError, match=r"Unknown output format of 'a\.png'"):
        record.save("a.png")
    assert not Path("a.png").exists()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs links and pipes")
@pytest.mark.parametrize("suffix", [".json", ".html", ".gif", ".mp4"])
def test_an_output_is_written_through_a_link_or_into_a_pipe(suffix):
    link, target, pipe = (Path(name + suffix) for name in ("link", "target", "pipe"))
    target.touch(0o600)
    link.symlink_to(target)
    os.mkfifo(pipe)
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    for out in (link, pipe):
        replay(gin_knock(0), out, speed=25)
    reader.join(60)
    assert link.is_symlink() and pipe.is_fifo() and target.stat().st_mode & 0o777 == 0o600
    (piped,) = received
    assert b"ftyp" in piped[:8] if suffix == ".mp4" else piped == target.read_bytes() != b""


def test_what_a_bot_prints_stays_out_of_the_output(rummy, own_module):
    own_module("""
        print("noise")
        def play(observations, masks):
            print("noise")
            return masks.argmax(axis=1)
    """)
    for words in (
        ["watch", "mine:play", "greedy", "--terminal", "--rules", "max_turns=2"],
        ["advise", "mine:play", "--hand", "7c 8c", "--discards", "Kd"],
    ):
        status, output, _ = rummy(*words)
        assert status == 0 and "mine:play" in output and "noise" not in output


def test_a_bot_that_uses_the_global_generators_follows_the_seed_and_leaves_them_alone():
    def noisy(observations, masks):
        return any_legal(masks, np.random)

    def outcomes(seed):
        session = PlaySession([noisy] * 5, Rules(6), 5, seed, noisy)
        game = Game(seed=0)
        game.play("draw stock")
        watched = watch(noisy, noisy, rules=Rules(max_turns=6), seed=seed, show=None)
        return (
            watched.actions,
            session.record().actions,
            session.hint(),
            rummy_agents.advise(game, noisy, seed),
        )

    results = []
    for state in (1, 2):
        np.random.seed(state)
        results.append([outcomes(seed) for seed in range(4)])
        assert np.random.random() == np.random.RandomState(state).random()
    assert results[0] == results[1] and len({advice.moves[0] for *_, advice in results[0]}) > 1


def test_the_work_of_a_watched_match_grows_with_its_moves_and_no_faster():
    """Counted in lines of Python that are run. The player reads its whole prompt at each move."""

    class Reading:
        def act(self, game):
            return render_prompt(game).splitlines()[-1]

    def lines_a_move(deals):
        count = 0

        def trace(*_):
            nonlocal count
            count += 1
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            episode = watch(Reading(), "greedy", rules=Rules(deals=deals, max_turns=4), show=None)
        finally:
            sys.settrace(before)
        return count / len(episode.actions)

    watch(Reading(), "greedy", rules=Rules(deals=2, max_turns=4), show=None)
    assert lines_a_move(40) < 1.05 * lines_a_move(8)


def test_playing_and_drawing_show_their_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", -1)
    watch("greedy", rules=Rules(deals=2, max_turns=2), out="a.html", progress=True)
    errors = capsys.readouterr().err
    assert "Playing: 75 of 100  deal 2, turn 2" in errors and "Drawing: 1 of " in errors


def test_an_mp4_ends_on_the_result(rummy):
    Record(gin_knock()).save("a.json")
    assert rummy("replay", "a.json", "--out=-a b.MP4", "--speed", "25", "--seat", "1")[0] == 0
    frames = imageio_ffmpeg.read_frames(str(Path("-a b.MP4").resolve()))
    assert next(frames)["fps"] == _timing.FRAMES_A_SECOND
    *earlier, last = frames
    assert len(earlier) + 1 == 2 + 11 + 6
    last = np.frombuffer(last, np.uint8).reshape(720, 1280, 3).astype(int)
    assert np.abs(last - render_image(gin_knock(), 1)).mean() < 4


def test_a_video_holds_only_a_few_frames_at_a_time():
    result = watch("greedy", "greedy", rules=Rules(max_turns=6), speed=25, show=None)
    replay(gin_knock(1), "warm.gif")
    tracemalloc.start()
    result.save("a.gif")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(result.actions) >= 12 and peak < 6 * 1280 * 720 * 3


def test_a_failed_video_leaves_the_old_file(monkeypatch, refusal):
    monkeypatch.setattr(
        imageio_ffmpeg, "get_ffmpeg_exe", lambda: sys.executable
    )  # It fails on these options.
    Path("a.mp4").write_text("old")
    assert "ffmpeg failed" in refusal("watch", "greedy", "greedy", "--out", "a.mp4")
    assert [(file.name, file.read_text()) for file in Path().iterdir()] == [("a.mp4", "old")]


def test_the_window_plays_pauses_steps_and_closes(monkeypatch):
    result, shown = replay(gin_knock(3), show=None), []
    frames = [pixels(paint(view)).tobytes() for view in views_of(result)]
    keys = iter([None, pygame.K_SPACE, pygame.K_RIGHT, pygame.K_LEFT, pygame.K_HOME, pygame.K_SPACE])

    class Scripted(_window.Window):
        def show(self, frame, seconds):
            shown.append((frames.index(pixels(frame).tobytes()), seconds < 1))
            super().show(frame, 0)
            if key := next(keys, None if seconds < 1 else pygame.K_q):
                pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))
            return super().show(frame, 0)

    monkeypatch.setattr(_window, "Window", Scripted)
    monkeypatch.setattr(_window, "has_display", lambda: True)
    replay(result, speed=25)
    assert [place for place, _ in shown] == [0, 1, 1, 2, 1, 0, 1, 2, 3]
    assert [playing for _, playing in shown] == [True] * 2 + [False] * 4 + [True] * 2 + [False]


def test_in_a_notebook_only_the_result_shows(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", types.ModuleType("ipykernel"))
    assert watch("greedy", "greedy")._repr_html_().startswith('<iframe srcdoc="&lt;!doctype html&gt;')
    assert capsys.readouterr().out == ""
    assert Record(gin_knock())._repr_html_() == replay(gin_knock())._repr_html_()


def test_a_notebook_shows_a_game_as_a_picture_or_without_pygame_as_text(monkeypatch):
    game = gin_knock(3)
    picture = Image.open(io.BytesIO(game._repr_mimebundle_()["image/png"]))
    assert (np.asarray(picture.convert("RGB")) == render_image(game)).all()
    monkeypatch.setitem(sys.modules, "pygame", None)
    assert game._repr_mimebundle_() == {"text/plain": render_text(game)}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--out", "a.avi"], "Unknown output format of 'a.avi'"),
        (["--out", "a"], "end it in .gif, .mp4, .html, .json"),
        (["--out", "nowhere/a.gif"], "there is no folder nowhere"),
        (["--out", "folder.gif"], "it is a folder"),
        (["--out", "a" * 300 + ".gif"], "Cannot write"),
        (["--seat", "2"], "seat must be from 0 to 1"),
        (["--speed", "nan"], "speed must be"),
        (["--speed", "0"], "speed must be"),
        (["--seed", "-1"], "seed must be"),
        (["greedy", "--rules", "players=2"], "for 2 players, but 3 are seated"),
        (["greedy", "--rules", "game=gin"], "players must be 2"),
        (["greedy"] * 5, "players must be from 2 to 6"),
    ],
)
def test_mistakes_are_refused_before_any_agent_is_loaded(words, cause, refusal, monkeypatch):
    monkeypatch.setattr(watching, "AgentSeats", None)
    Path("folder.gif").mkdir()
    assert cause in refusal("watch", "greedy", "greedy", *words)


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("greedy", ["greedy-v0"] * 2),
        ("expert-v0 greedy --rules players=4", ["expert-v0", *["greedy-v0"] * 3]),
    ],
)
def test_the_last_agent_fills_the_seats_that_are_left(rummy, words, names):
    assert rummy("watch", *words.split(), "--out", "a.json")[0] == 0
    assert list(Record.load("a.json").names) == names


def test_a_player_that_fills_several_seats_never_sees_two_hands():
    class Noting:
        seat = None

        def act(self, game):
            assert self.seat in (None, game.player)
            self.seat = game.player
            return game.legal_actions()[0]

    assert watch(Noting(), rules=Rules(players=3, max_turns=6), show=None).end().is_over


def test_weights_bring_their_own_game(rummy):
    weights = Path(rummy_agents.__file__).parent / "shipped/gin/champion-v0.safetensors"
    assert rummy("watch", weights, "greedy", "--out", "a.json")[0] == 0
    assert Record.load("a.json").end().rules == watch(weights, show=None).end().rules == GinRules()


def test_other_mistakes(refusal):
    assert "Did you mean 'expert'" in refusal("watch", "greedy", "exprt")
    assert "Cannot read the record missing.json" in refusal("replay", "missing.json")
    with pytest.raises(InputError, match="replay takes a record"):
        replay(5)
    with pytest.raises(InputError, match="Did you mean 'window'"):
        replay(Game(), show="windows")


def test_an_environment_needs_pygame_only_to_draw(monkeypatch):
    from stable_baselines3.common.env_util import make_vec_env

    monkeypatch.setitem(sys.modules, "pygame", None)
    envs = make_vec_env("rummy_env:Rummy-v0", 2)
    envs.reset()
    envs.step(np.zeros(2, int))
    for draw in (envs.render, gymnasium.make("rummy_env:Rummy-v0", render_mode="human").reset):
        with pytest.raises(ImportError, match="extra `render`"):
            draw()


def test_missing_extras_are_named_and_the_terminal_needs_none(monkeypatch, rummy, refusal):
    find = importlib.util.find_spec
    missing = ("pygame", "starlette")
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name in missing else find(name))
    assert "extra `render`" in refusal("watch", "greedy", "greedy", "--out", "a.gif")
    assert "extra `web`" in refusal("play", "greedy")
    status, output, errors = rummy("watch", "greedy", "greedy")
    assert status == 0 and "won" in output and "extra `render`" in errors[0]


@pytest.mark.parametrize("answer", [np.full(511, np.nan), np.ones(3), None])
def test_an_agent_with_unusable_probabilities_is_named(answer):
    agent = Leaning()
    agent.probabilities = lambda observations, masks: answer
    with pytest.raises(PlayerError, match="leaning gave no usable probabilities"):
        watch(agent, "greedy", show=None)
