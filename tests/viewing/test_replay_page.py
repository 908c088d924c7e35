import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from page_checks import SCREENS, assert_fits_every_screen, assert_sheet_adds_up, cards_in, faults, use_screen
from rummy_agents import evaluate, replay, watch
from rummy_agents._reviewing import Review, Verdict
from rummy_env import DECK, Game, GinRules, ManipulationRules, Rules
from rummy_env.records import Record
from rummy_env.render._pages import for_page, to_json
from rummy_env.render._sheet import sheet_of
from rummy_env.render._view import view_of
from tables_to_show import HARD_TABLES, Leaning, gin_knock

SAMPLES = Path(__file__).parents[1] / "samples"


def open_replay(page, result, place=""):
    result.save("page.html")
    page.goto("about:blank")
    page.goto(Path("page.html").resolve().as_uri() + place)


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
    assert (
        page.text_content(".pill.mistake")
        == "That cost 9.1 \u00b1 2.3 points: <b>As would discard K\u2666\ufe0e."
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
    page.click("#speed")  # It keeps the focus, and takes no key.
    presses = [("ArrowRight", 10), ("ArrowLeft", 9), ("PageDown", first), ("End", last), ("PageUp", first)]
    for key, step in [*presses, ("[", first), ("Home", 0), ("m", 5), ("m", 10), ("M", 5), ("]", first)]:
        page.keyboard.press(key)
        assert step_of(page) == step, key
    page.wait_for_url("**/page.html#deal=2")
    for label in ("Pause", "Play"):
        page.keyboard.press("Space")
        assert (page.text_content("#play"), page.text_content("#speed")) == (label, "2\u00d7")
    page.keyboard.press("ArrowRight")
    page.wait_for_url(f"**/page.html#step={first + 1}")
    page.evaluate("location.hash = 'step=3'")
    expect(page.locator("#place")).to_contain_text("Move 3 ")
    for place, step in [(f"#step={first}", first), ("#step=" + "9" * 400, last), ("#step=-1", 0), ("#%", 0)]:
        open_replay(page, result, place)
        assert (step_of(page), page.is_visible("#receipt")) == (step, step > 0)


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
        assert (page.locator("#values polyline").count(), page.locator("#values circle").count()) == (
            2,
            moves,
        )
        ticks = [
            float(tick.replace("\u2212", "-")) for tick in page.locator("#values text").all_text_contents()
        ]
        values = [opinion.value for opinion in result.opinions.values()]
        assert ticks and min(values) <= min(ticks) <= max(ticks) <= max(values) < 0
        page.keyboard.press("]")


def test_a_training_bonus_is_named_and_old_records_open(page):
    open_replay(page, replay(SAMPLES / "record-v2.json", show=None))
    assert "champion includes a training bonus of 100 points" in page.inner_text("#value-notes")
    assert_fits_every_screen(page)
    for name in ("record-v1.json", "gin-record-v1.json"):
        open_replay(page, result := replay(SAMPLES / name, show=None))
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
    "rules", [Rules(players=6, deals=2), GinRules(hollywood=True, spades_double=True, target_score=30)]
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


def test_nothing_overlaps_at_the_hardest_tables(page):
    open_replay(page, replay(Game(seed=0), show=None))
    games = {name: make() for name, make in HARD_TABLES.items()}
    for screen in SCREENS:
        use_screen(page, screen)
        for name, game in games.items():
            view = for_page(view_of(game, names=["W" * 99] * game.rules.players), game.rules)
            page.evaluate("(text) => showView(...JSON.parse(text))", to_json([view, sheet_of(Record(game))]))
            assert faults(page) == [], (name, screen)


def test_the_fullest_tables_of_manipulation_fit_a_desktop_and_scroll_on_a_phone(page):
    rules = ManipulationRules(players=3)
    sets = [DECK[rank::13][:3] for rank in range(13)]
    runs = [DECK[13 * suit + low : 13 * suit + low + 3] for suit in (0, 1, 2, 3, 3) for low in (0, 3, 6, 9)]
    melds = [(0, meld) for meld in [*sets, *runs, "Ks Kd Jo=Kh"]]
    open_replay(page, replay(Game.from_position(rules, [1] * 3, melds), show=None))
    assert page.locator(".meld").count() == 34
    assert page.evaluate("byId('melds').scrollHeight <= byId('melds').clientHeight")
    assert_fits_every_screen(page)
    for screen in ("upright", "sideways"):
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
    assert '"mistake":true' in result.to_html()
    result.seat = 1
    assert '"mistake":true' not in result.to_html()


def test_every_link_of_the_index_of_worst_hands(page):
    evaluate(Leaning(), "greedy", rules=Rules(max_turns=30), deals=3, worst=2, out="worst")
    rows = list(csv.DictReader(Path("worst/index.csv").read_text().splitlines()))
    index = Path("worst/index.html").resolve().as_uri()
    use_screen(page, "upright")
    page.goto(index)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth") and len(rows) == 2
    assert page.locator("a").count() == 3 * len(rows)
    for place, row in enumerate(rows):
        record = Record.load(Path("worst", row["record"]))
        turn, whole, file = page.locator("li").nth(place).locator("a").all()
        assert file.get_attribute("href") == row["record"]
        turn.click()
        expect(page.locator("#place")).to_contain_text(f"Move {row['step']} of {len(record.actions)}")
        assert (
            record.end().describe(record.actions[step_of(page) - 1]) == row["played"] and faults(page) == []
        )
        page.go_back()
        whole.click()
        expect(page.locator("#place")).to_have_text(f"Move 0 of {len(record.actions)}")
        page.go_back()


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
