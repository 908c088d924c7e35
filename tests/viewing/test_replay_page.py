import csv
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from page_checks import (
    SCREENS,
    assert_fits_every_screen,
    assert_sheet_adds_up,
    cards_in,
    faults,
    hidden_by_scrolling,
    use_screen,
    words_in,
)
from rummy_agents import evaluate, replay, review, watch
from rummy_agents._reviewing import Review, Verdict
from rummy_env import DECK, Game, GinRules, ManipulationRules, Rules
from rummy_env.records import Record
from rummy_env.render._pages import for_page, to_json
from rummy_env.render._sheet import final_values, sheet_of
from rummy_env.render._view import view_of
from tables_to_show import HARD_TABLES, Leaning, gin_knock

SAMPLES = Path(__file__).parents[1] / "samples"


def open_replay(page, result, place=""):
    path = Path(f"page-{len(list(Path().iterdir()))}.html")  # A new name, or the browser would not load it.
    result.save(path)
    page.goto(path.resolve().as_uri() + place)


def step_of(page):
    return int(page.text_content("#place").split()[1])


def ends_of_hands(record):
    """How many moves had been played as each hand ended."""
    deals = [move.deal for move in record.end().history(0)]
    return [len(deals) - deals[::-1].index(deal) for deal in sorted(set(deals))]


def with_mistakes(result, *moves):
    history = result.end().history(0)
    verdicts = [
        Verdict(n, 1, history[n].player, history[n].text, "discard Kd", 9.14, 2.3, 50, True) for n in moves
    ]
    result.review = Review("<b>As", "expert", result.names, verdicts)
    return result


def test_every_button_does_what_it_says(page):
    result = with_mistakes(watch(Leaning(), "greedy", rules=Rules(deals=3), speed=25, show=None), 4, 9)
    requests, (first, second, last) = [], ends_of_hands(result)
    page.on("request", lambda request: requests.append(request.url))
    use_screen(page, "upright")
    open_replay(page, result)
    assert cards_in(page, "#far") == sorted(result.start().hand(1))
    clicks = [
        *[("#forward", 1, 1), ("#forward", 2, 1), ("#back", 1, 1), ("#stock", 1, 1), ("#last", last, 3)],
        *[("#hand-before", first, 2), ("#back", first, 1), ("#hand-after", first, 2), ("#first", 0, 1)],
        *[("#mistake-after", 5, 1), ("#mistake-after", 10, 1), ("#mistake-before", 5, 1)],
        *[("#hands :nth-child(3)", second, 3), ("#marks :last-child", 10, 1)],
    ]
    for control, step, deal in clicks:
        page.click(control)
        assert (step_of(page), page.text_content("#status")[:11]) == (step, f"Deal {deal} of 3"), control
    assert words_in(page, ".pill.mistake").endswith(
        ", which cost 9.1 \u00b1 2.3 points. <b>As would discard Kd."
    )
    assert page.text_content("#mistake-place") == "Mistake 2 of 2" and faults(page) == []

    assert_sheet_adds_up(page, result.end().scores)
    page.click("#show-sheet")
    page.click("#scores button:text('Deal 2')")
    assert step_of(page) == second and page.is_visible("#receipt") and page.is_hidden("#sheet")
    page.click("#show-rules")
    assert "The match ends after 3 hands" in page.inner_text("#rules") and "Page Up" in page.inner_text(
        "#rules"
    )
    page.mouse.click(1, 1)
    assert page.is_hidden("#rules")
    assert page.is_hidden("#moves")
    page.click("#show-moves")
    assert page.is_visible("#moves") and page.is_visible("#choice")

    track = page.locator("#scrubber").bounding_box()
    page.mouse.move(track["x"] + 10, track["y"] + 12)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] - 1, track["y"] + 12, steps=2)
    page.mouse.up()
    assert step_of(page) == last and "the match" in page.text_content("#caption")
    page.locator("#scrubber").fill(str(last - 3))
    page.click("#speed")
    page.click("#play")
    expect(page.locator("#place")).to_have_text(f"Move {last} of {last}")
    assert (page.text_content("#play"), page.text_content("#speed"), len(requests)) == ("Play", "2\u00d7", 1)


def test_keys_and_links(page):
    result = with_mistakes(watch("greedy", "greedy", rules=Rules(deals=2), speed=0.1, show=None), 4, 9)
    (first, last), game = ends_of_hands(result), result.start()
    open_replay(page, result, "#step=9")
    for action in result.actions[:9]:
        game.play(action)
    assert cards_in(page, "#near") == sorted(game.hand(0)) and page.locator("#moves li").count() == 9
    page.click("#speed")  # A click leaves it no focus, so it takes no key.
    presses = [("ArrowRight", 10), ("ArrowLeft", 9), ("PageDown", first), ("End", last), ("PageUp", first)]
    for key, step in [*presses, ("[", first), ("Home", 0), ("m", 5), ("m", 10), ("M", 5), ("]", first)]:
        page.keyboard.press(key)
        assert step_of(page) == step, key
    page.wait_for_url("**/*.html#deal=2")
    for label in ("Pause", "Play"):
        page.keyboard.press("Space")
        assert (page.text_content("#play"), page.text_content("#speed")) == (label, "2\u00d7")
    page.keyboard.press("ArrowRight")
    page.wait_for_url(f"**/*.html#step={first + 1}")
    page.evaluate("location.hash = 'step=3'")
    expect(page.locator("#place")).to_contain_text("Move 3 ")
    follow = "(place) => { jump(0); location.hash = place; return frames[readAddress()] }"
    for place, step in [(f"#step={first}", first), ("#step=" + "9" * 400, last), ("#step=-1", 0), ("#%", 0)]:
        frame = page.evaluate(follow, place)
        assert (frame["step"], bool(frame["view"]["result"])) == (step, step > 0)


def test_the_chart_blames_the_move_that_lost_the_points(page):
    open_replay(page, watch("champion-v0", "greedy-v0", seed=19, show=None), "#step=31")
    assert page.inner_text("#readout .value.stale b") == "+26.6" and page.is_hidden("#value-notes span")
    assert page.locator(".odds.chosen").inner_text().startswith("discard 5\u2666")
    cursor, chart = page.locator("#cursor").bounding_box(), page.locator("#values").bounding_box()
    page.mouse.move(cursor["x"] - chart["width"] / 45, cursor["y"] + 20)
    assert page.text_content("#readout .named") == "Move 30: champion drew 5\u2660\ufe0e"
    assert page.text_content("#readout .value").endswith("+26.6 (\u22129.1)") and step_of(page) == 31
    page.mouse.down()
    page.mouse.up()
    assert step_of(page) == 30 and chart["height"] > 72


def test_the_chart_shows_one_hand_with_a_line_for_each_seat(page):
    result = watch(Leaning(), Leaning(), rules=Rules(deals=2, max_turns=6), show=None)
    first, last = ends_of_hands(result)
    open_replay(page, result)
    for moves in (first, last - first):
        assert (page.locator(".estimates").count(), page.locator("#values circle").count()) == (2, moves + 2)
        ticks = [
            float(tick.replace("\u2212", "-")) for tick in page.locator("#values text").all_text_contents()
        ]
        values = [opinion.value for opinion in result.opinions.values()]
        assert ticks and min(values) <= min(ticks) <= max(ticks) <= 0
        page.keyboard.press("]")


def test_a_training_bonus_is_named_and_old_records_open(page):
    open_replay(page, replay(SAMPLES / "record-v2.json", show=None))
    assert "champion includes a training bonus of 100 points" in page.inner_text("#value-notes")
    use_screen(page, "short")
    assert faults(page) == []
    open_replay(page, result := replay(SAMPLES / "gin-record-v1.json", show=None))
    assert_sheet_adds_up(page, result.end().scores)


def test_a_recycled_stock_is_announced(page):
    game = Game.from_position(
        Rules(), ["2c", "3c"], discards=[c for c in Game(seed=0).stock if c not in ("2c", "3c")]
    )
    while "recycled" not in str(view_of(game).details):
        game.play("draw stock" if game.phase == "draw" else f"discard {game.hand(game.player)[0]}")
    open_replay(page, replay(game, show=None), "#step=999")
    assert "The discards became the new stock" in page.inner_text("#caption")
    assert page.inner_text("#details").split() == ["Discards", "recycled:", "once"]
    page.click("#back")
    assert "new stock" not in page.inner_text("#table") and "recycled" not in page.inner_text("#table")


@pytest.mark.parametrize(
    "rules",
    [
        pytest.param(Rules(players=6, deals=2), marks=pytest.mark.long),
        GinRules(hollywood=True, spades_double=True, target_score=30),
    ],
)
def test_a_match_fits_every_screen_and_its_sheet_adds_up(page, rules):
    result = with_mistakes(watch([Leaning()] + ["expert"] * (rules.players - 1), rules=rules, show=None), 8)
    open_replay(page, result, "#step=9")
    assert_fits_every_screen(page)
    page.click("#last")
    assert_fits_every_screen(page)
    use_screen(page, "upright")
    assert_sheet_adds_up(page, result.end().scores)
    assert "\u2212" not in page.inner_text("#far") + page.inner_text("#near")  # No score ever falls.


@pytest.mark.parametrize("screens", [["short"], pytest.param(list(SCREENS)[:3], marks=pytest.mark.long)])
def test_nothing_overlaps_at_the_hardest_tables(page, screens):
    open_replay(page, replay(Game(seed=0), show=None))
    games = {name: make() for name, make in HARD_TABLES.items()}
    for screen in screens:
        use_screen(page, screen)
        for name, game in games.items():
            view = for_page(view_of(game, names=["W" * 99] * game.rules.players))
            page.evaluate("(text) => showView(...JSON.parse(text))", to_json([view, sheet_of(Record(game))]))
            assert faults(page) == [], (name, screen)


@pytest.mark.long  # The test of five players is its quick form.
def test_the_fullest_tables_of_manipulation_fit_a_desktop_and_scroll_on_a_phone(page):
    rules = ManipulationRules(players=3)
    sets = [DECK[rank::13][:3] for rank in range(13)]
    runs = [DECK[13 * suit + low : 13 * suit + low + 3] for suit in (0, 1, 2, 3, 3) for low in (0, 3, 6, 9)]
    melds = [(0, meld) for meld in [*sets, *runs, "Ks Kd Jo=Kh"]]
    open_replay(page, replay(Game.from_position(rules, [1] * 3, melds), show=None))
    assert page.locator(".meld").count() == 34
    assert page.evaluate("byId('melds').scrollHeight <= byId('melds').clientHeight")
    for screen in SCREENS:
        use_screen(page, screen)
        assert faults(page) == []
        page.locator(".meld").last.scroll_into_view_if_needed()
        expect(page.locator(".meld").last).to_be_in_viewport(ratio=0.9)
    open_replay(
        page, replay(Game.from_position(ManipulationRules(players=5), [26, 20, 20, 20, 20]), show=None)
    )
    assert_fits_every_screen(page)


def test_cards_fly_and_land(page):
    page.emulate_media(reduced_motion="no-preference")
    open_replay(page, replay(gin_knock(), seat=1, show=None))
    flying = "() => { byId('forward').click(); return [...byId('flights').children].map((n) => n.ariaLabel) }"
    seen = [page.evaluate(flying) for _ in range(4)]
    assert seen == [["hidden card"], [], ["king of diamonds"], ["ace of clubs", "2 of clubs", "3 of clubs"]]
    expect(page.locator("#flights svg")).to_have_count(0)


def test_a_seats_page_has_only_that_seats_mistakes():
    result = with_mistakes(watch("greedy", "greedy", rules=Rules(max_turns=2), seat=0, show=None), 0)
    assert '"points":9.1' in result.to_html()
    result.seat = 1
    assert '"points":9.1' not in result.to_html()


def test_the_index_of_worst_hands_agrees_with_its_replays(page):
    agent = Leaning()
    agent.name = "\u202eleaning"
    evaluate(agent, "greedy", rules=Rules(max_turns=30), deals=3, worst=2, out="worst")
    rows = list(csv.DictReader(Path("worst/index.csv").read_text().splitlines()))
    use_screen(page, "upright")
    page.goto(Path("worst/index.html").resolve().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth") and len(rows) == 2
    assert page.title() == page.text_content("h1") == "The 2 worst hands of ?leaning"
    links = page.eval_on_selector_all("a", "all => all.map((link) => link.getAttribute('href'))")
    assert links[3:] == [f"02.html#step={rows[1]['step']}", "02.html", "02.json"]
    row, entry = rows[0], words_in(page, "li")
    advice, record = words_in(page, "li p"), Record.load(Path("worst", row["record"]))
    page.click("a.turn")
    expect(page.locator("#place")).to_contain_text(f"Move {row['step']} of {len(record.actions)}")
    assert record.end().describe(record.actions[step_of(page) - 1]) == row["played"] and faults(page) == []
    assert words_in(page, ".pill.mistake").startswith("Turning point") and advice in words_in(page, ".remark")
    assert f"Deal {row['deal']}, seat {row['seat']}" in entry
    assert page.text_content("#status").startswith(f"Deal {row['deal']} ")
    assert page.get_attribute(".seat:has(.player .tag)", "data-seat") == row["seat"]
    assert page.locator("#marks .current").count() == 1
    shown = words_in(page, "#readout .value b")
    assert f"{shown} after it" in entry or f"{shown} before the move." in entry


def test_the_replay_of_a_forfeit_says_so(page):
    evaluate(lambda _, masks: masks.argmin(axis=1), "greedy", deals=1, forfeit=True, worst=1, out="worst")
    page.goto(Path("worst/01.html").resolve().as_uri())
    assert "forfeited, which counts as -300" in words_in(page, "#about")
    assert "was illegal" in page.inner_text(".ending") and page.is_hidden("#mistake-steps")


def test_a_review_names_the_whole_turn_and_says_which_part_it_covers(page):
    game = Game.from_position(Rules(), ["4c 5c 6c 7d 7h 7s Th Jh Qh 5d", 10], discards="9s", stock="Kh")
    for move in ("draw stock", "discard Kh", "draw stock"):
        game.play(move)
    result = replay(game, show=None)
    result.review = review(game, "greedy", seat=0, effort=0.05)
    open_replay(page, result, "#step=2")
    remark = words_in(page, ".pill.mistake")
    assert "chose to discard Kh" in remark and "10h Jh Qh Kh" in remark
    assert remark.endswith("discard 5d and go out.")
    assert words_in(page, "#about") == "greedy-v0 reviewed only the moves that Player 0 made."
    result.review = Review("greedy", "greedy", result.names, [], seat=1, hand=2)
    open_replay(page, result)
    assert words_in(page, "#about").endswith("only the moves that Player 1 made in deal 2.")
    assert page.text_content("#mistake-place") == "None in that part"


def test_every_mark_opens_its_own_mistake_and_is_as_tall_as_its_cost(page):
    result = watch("greedy", rules=Rules(deals=5), show=None)
    moves = [*range(14), *range(40, 50), *range(len(result.actions) - 3, len(result.actions))]
    verdicts = [Verdict(move, 1, 0, "a", "b", 47 if move % 2 else 2.5, 1, 64, True) for move in moves]
    result.review = Review("expert", "expert", result.names, verdicts)
    open_replay(page, result)
    click_each = """(marks) => marks.map((mark) => {
        const { x, y, width, height } = mark.getBoundingClientRect();
        document.elementFromPoint(x + width / 2, y + height / 2).click();
        return [frames[at].step, parseFloat(getComputedStyle(mark, "::before").height), Math.round(width)];
    })"""
    use_screen(page, "short")
    steps, heights, widths = zip(*page.eval_on_selector_all("#marks button", click_each), strict=True)
    assert list(steps) == [move + 1 for move in moves] and heights[1] > 5 * heights[0] and min(widths) >= 12


def test_the_chart_falls_into_the_result_and_all_deals_share_a_scale(page):
    result = watch(Leaning(), "expert", rules=Rules(deals=3), show=None)
    ends, nets = ends_of_hands(result), [row.net[0] for row in sheet_of(result).rows]
    use_screen(page, "short")
    open_replay(page, result)
    ticks = page.locator("#values text").all_text_contents()
    page.keyboard.press("f")
    worst = nets.index(min(nets))
    while step_of(page) != ends[worst]:
        assert step_of(page) < ends[worst]
        page.click("#fall-after")
    assert page.locator("#values text").all_text_contents() == ticks and page.is_visible("#values .fall")
    assert re.fullmatch(rf"0 netted {min(nets)} \(-\d+\.\d.*\)", words_in(page, "#readout .value"))
    assert page.is_visible("#readout .loss") and faults(page) == []
    heights = page.eval_on_selector_all("#values circle", "all => all.map((dot) => dot.cy.baseVal.value)")
    assert heights[-1] == max(heights) > heights[-2] + 10


@pytest.mark.parametrize(
    ("note", "value"),
    [
        ("", 28),
        ("includes a training bonus of 100 points for a hand won or lost", 128),
        ("is in hundreds of points", 0.28),
        ("is not in points: it counts a win as 1", 1),
    ],
)
def test_a_result_is_drawn_in_the_unit_of_the_values_and_without_a_games_bonuses(note, value):
    record = Record(gin_knock(target_score=20), value_notes=[note, "is my own"])
    (row,) = sheet_of(record).rows
    assert final_values(record, row) == [value, None] and row.net[0] > 128


def test_six_players_and_their_result_are_in_view_on_a_small_phone(page):
    result = with_mistakes(watch(Leaning(), "expert", rules=Rules(players=6, deals=2), show=None), 8)
    use_screen(page, "short")
    open_replay(page, result, f"#step={ends_of_hands(result)[0] - 1}")
    assert faults(page) == [] and page.locator("#middle").bounding_box()["height"] >= 110
    assert page.locator(".meld").count() > 2 and hidden_by_scrolling(page, ".meld .fresh, .pile") == 0
    page.keyboard.press("PageDown")
    assert faults(page) == [] and hidden_by_scrolling(page, "#receipt") == 0


def test_cards_that_moved_stay_in_view_in_five_player_manipulation(page):
    runs = [DECK[13 * suit + low : 13 * suit + low + 3] for suit in (0, 1, 2) for low in (0, 3, 7, 10)]
    melds = [(0, meld) for meld in ["7s 7h 7d 7c", *runs, *runs, "As 2s 3s", "Js Qs Ks"]]
    game = Game.from_position(ManipulationRules(players=5), ["8s 9s", 4, 4, 4, 4], melds, stock="2s")
    for move in ("draw stock", "play 8s"):
        game.play(move)
    page.set_viewport_size({"width": 320, "height": 480})
    open_replay(page, replay(game, show=None), "#step=2")
    assert page.locator("#melds .moved").count() == 6 and hidden_by_scrolling(page, ".meld") > 0
    assert hidden_by_scrolling(page, "#melds :is(.fresh, .moved)") == 0 and faults(page) == []
    page.evaluate("byId('melds').scrollTop = 0")
    assert faults(page) == []
    page.click(".cue[data-for=melds]")
    assert page.evaluate("byId('melds').scrollTop") > 0


def test_hollywoods_standings_show_all_through_the_match(page):
    result = watch("expert", "greedy", rules=GinRules(hollywood=True, target_score=50), show=None)
    rows = sheet_of(result).rows
    open_replay(page, result, "#deal=3")
    standings = "".join(f"{game}: {one} \u2013 {other}" for game, (one, other) in rows[1].standings)
    assert page.text_content("#piles .standings") == standings and page.is_visible("#piles .standings")
    page.keyboard.press("PageUp")
    assert page.text_content("#receipt .standings") == standings
    page.click("#show-sheet")
    assert page.locator(".standing:visible").count() == 3 * len(rows) > 6


def test_names_keep_what_differs_and_the_sheet_has_them_whole(page):
    long = [
        f"runs/experiment-learning-rate-{rate}-with-a-long-tail/best.safetensors"
        for rate in ("0.001", "0.003")
    ]
    whole = [
        "\u5c71\u7530\u3000\u592a\u90ce",
        "\u0645\u06cc\u200c\u0631\u0648\u0645",
        "\U0001f469\u200d\U0001f4bb",
    ]
    use_screen(page, "short")
    open_replay(page, replay(Record(Game(Rules(players=6), 0), ["a\u202eb", *long, *whole]), show=None))
    names = page.locator(".name").all_text_contents()
    assert names[2:] == [*whole, "a?b"] and "0.001" in names[0] and "0.003" in names[1]
    starts = """all => all.map((part) =>
        part.getBoundingClientRect().x - part.parentNode.getBoundingClientRect().right)"""
    assert max(page.eval_on_selector_all(".name > :last-child", starts)[:2]) < -20  # What differs is in view.
    assert page.get_attribute("#far .name", "title") == long[0]
    page.click("#show-sheet")
    assert page.locator("#whole-names bdi").all_text_contents() == long


def test_space_presses_a_button_that_has_the_focus_and_a_dialog_stops_play(page):
    open_replay(page, replay(gin_knock(), speed=0.1, show=None))
    page.focus("#show-sheet")
    page.keyboard.press("Space")
    assert page.is_visible("#sheet") and page.text_content("#play") == "Play"
    page.keyboard.press("Escape")
    page.click("#play")
    assert page.text_content("#play") == "Pause"
    page.click("#show-rules")
    assert page.text_content("#play") == "Play" and "Coloured edges" in page.inner_text("#rules")


def test_names_stay_text_in_a_notebook(page):
    names = ["</script><img src=x onerror=f()>", "\"'<!--<b>{data}&amp; player 0 7h"]
    page.set_content(replay(Record(gin_knock(), names), show=None)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#last").click()
    assert frame.locator(".name").all_text_contents() == names[::-1]
    assert frame.locator("#receipt h2").text_content() == f"{names[0]} knocked and won"
    frame.locator("#show-sheet").click()
    assert frame.locator("#scores thead .who").all_text_contents() == names
    assert frame.locator("img").count() == 0
