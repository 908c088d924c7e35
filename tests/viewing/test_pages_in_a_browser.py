from pathlib import Path

import pytest
from playwright.sync_api import expect

from rummy_agents import replay, watch
from rummy_agents._viewing.server import serving
from rummy_agents._viewing.session import PlaySession
from rummy_env import Game, GinRules, Rules
from rummy_env.records import Record
from rummy_env.render._pages import to_json
from rummy_env.render._view import view_of
from tables_to_show import HARD_TABLES, Leaning, gin_knock

expect.set_options(timeout=120_000)

# What is cut off, lies outside its area, or hides the rank and suit of a card.
FAULTS = """() => {
  const faults = [], box = (node) => node.getBoundingClientRect();
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const picture of document.querySelectorAll("#table svg")) {
    const own = box(picture), area = box(picture.closest(".seat, #melds, #piles"));
    const past = [area.left - own.left, own.right - area.right, area.top - own.top, own.bottom - area.bottom];
    if (Math.max(...past) > 1)
      faults.push(`${picture.ariaLabel} is outside its area`);
  }
  for (const fan of document.querySelectorAll(".hand, .meld")) {
    const cards = [...fan.querySelectorAll("svg")].map(box);
    if (cards.some((card, n) => n && card.left - cards[n - 1].left < 0.28 * card.width))
      faults.push("a fan is too tight");
  }
  const areas = [...document.querySelectorAll(".seat, .pill, .pile, .tiles, .meld")].map(box);
  const meet = (a, b) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  if (areas.some((a, n) => areas.slice(n + 1).some((b) => meet(a, b)))) faults.push("two areas overlap");
  return faults;
}"""


def open_replay(page, result):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    result.save("page.html")
    page.goto(Path("page.html").resolve().as_uri())
    return requests


def cards_in(page, selector):
    return sorted(page.eval_on_selector_all(f"{selector} [data-card]", "all => all.map(n => n.dataset.card)"))


def test_a_replay_scrubs_steps_and_plays(page):
    result = watch(Leaning(), "greedy", rules=Rules(deals=2), speed=25, show=None)
    requests, last = open_replay(page, result), len(result.actions) + 1
    place, game = page.locator("#place"), result.start()
    assert cards_in(page, "#far") == sorted(game.hand(1))

    page.click("#forward")
    assert page.locator(".odds").all_text_contents() == ["draw stock67%", "draw discard33%"]
    assert page.text_content(".odds.chosen") == "draw stock67%"
    assert page.text_content(".value") == "Value estimate\u221210.0"
    expect(page.locator("#chart")).to_be_visible()

    page.locator("#scrubber").fill("9")
    for action in result.actions[:9]:
        game.play(action)
    assert cards_in(page, "#near") == sorted(game.hand(0))
    assert page.locator("#moves li").count() == 9

    track = page.locator("#scrubber").bounding_box()
    page.mouse.move(track["x"] + 10, track["y"] + 12)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] - 1, track["y"] + 12, steps=4)
    page.mouse.up()
    expect(page.locator("#caption")).to_contain_text("the match")
    for key, expected in [("ArrowLeft", last - 1), ("Home", 0), ("ArrowRight", 1), ("End", last)]:
        page.keyboard.press(key)
        expect(place).to_have_text(f"{expected} / {last}")
    page.keyboard.press("PageUp")
    expect(page.locator("#status")).to_contain_text("Deal 1")
    assert page.locator(".pill.result").count() == 1

    page.locator("#scrubber").fill(str(last - 5))
    page.focus("#back")
    page.keyboard.press("Space")
    expect(place).to_have_text(f"{last} / {last}")
    expect(page.locator("#play")).to_have_text("Play")
    assert len(requests) == 1


def test_nothing_overlaps_at_the_hardest_tables(page):
    open_replay(page, replay(Game(seed=0), show=None))
    for name, make in HARD_TABLES.items():
        game = make()
        view = view_of(game, names=["W" * 99] * game.rules.players)
        page.evaluate("(text) => showView(JSON.parse(text))", to_json(view))
        assert page.evaluate(FAULTS) == [], name


@pytest.mark.parametrize("page", ["desktop"], indirect=True)
def test_names_stay_text_in_a_notebook(page):
    names = ["</script><img src=x onerror=f()>", "\"'<!--<b>{data}&amp;"]
    page.set_content(replay(Record(gin_knock(), names), show=None)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#last").click()
    assert frame.locator(".name").all_text_contents() == names[::-1]
    expect(frame.locator("#details")).to_contain_text(names[0])
    assert frame.locator("img").count() == 0


def click(page, selector):
    """A card of a fan shows only its left edge."""
    page.click(selector, position={"x": 7, "y": 30})
    page.wait_for_selector("body[aria-busy=false]")


def make_move(page, action):
    if action.verb == "draw":
        return click(page, f"#{action.place}")
    for card in action.cards:
        click(page, f"#near [data-card='{card}']")
    return click(page, f"#do-{action.verb}.ready")


@pytest.mark.parametrize(
    ("page", "rules", "seed"),
    [("desktop", Rules(players=3), 32), ("phone", Rules(players=3), 32), ("phone", GinRules(), 37)],
    indirect=["page"],
)
def test_a_person_plays_a_whole_hand(page, rules, seed):
    page.emulate_media(reduced_motion="reduce")
    session = PlaySession(["greedy-v0"] * (rules.players - 1), rules, 0, seed, "greedy-v0")
    game, verbs = session.game, set()
    with serving(session, 0, 25) as (address, stopped):
        page.goto(address)
        click(page, "#do-meld")
        expect(page.locator("#message.problem")).to_have_text("That takes 3 to 11 cards, not 0.")
        click(page, "#save")
        expect(page.locator("#message.problem")).to_contain_text("when the game is over")
        while not game.is_over:
            action = game.actions[game.actions.parse(session.hint().moves[0].move)]
            if action.verb == "discard" and "discard" not in verbs:
                page.reload()
                page.wait_for_selector("#near .card")
                assert cards_in(page, "#near") == sorted(game.hand(0))
                assert page.evaluate(FAULTS) == []
            make_move(page, action)
            verbs.add(action.verb)
        assert verbs >= {"draw", "meld", "discard"} and verbs & {"layoff", "knock"}
        expect(page.locator(".pill.result")).to_contain_text(f"won {max(game.scores)} points")

        with page.expect_download() as download:
            click(page, "#save")
        assert Record.load(download.value.path()).end().to_json() == game.to_json()
        with page.expect_popup() as popup:
            click(page, "#review")
        expect(popup.value.locator("#far [data-card]")).to_have_count(10 if rules.players == 2 else 14)
        popup.value.close()
        click(page, "#again")
        assert cards_in(page, "#near") == sorted(session.game.hand(0)) and session.game is not game
        page.on("dialog", lambda dialog: dialog.accept())
        page.click("#quit")
        expect(page.locator("footer")).to_contain_text("The game is closed")
        assert stopped.is_set()


@pytest.mark.parametrize("page", ["desktop"], indirect=True)
def test_reasons_hints_lay_offs_and_the_next_hand(page):
    rules = Rules(deals=2)
    session = PlaySession(["greedy"], rules, 0, 0, Leaning())
    session.game = Game.from_position(rules, ["7c 8c", 4], [(1, "4c 5c 6c"), (1, "7s 7h 7d")], "3c Kh", "Kd")
    with serving(session, 0, 25) as (address, _):
        page.goto(address)
        message = page.locator("#message")
        expect(message).to_have_text("Your turn: click the stock or the top discard to draw.")
        click(page, "#stock")
        click(page, "#stock")
        expect(message).to_have_text("You cannot draw stock: the card for this turn is drawn already.")
        click(page, "#hint")
        expect(message).to_contain_text("leaning would layoff 7\u2663\ufe0e set (51.6%)")
        click(page, "#do-layoff")  # The hint has selected the card.
        expect(message).to_contain_text("fits both a set and a run")
        click(page, ".meld[data-place=run]")
        page.focus("#near [data-card='8c']")
        page.keyboard.press("Enter")
        click(page, "#do-layoff")
        assert page.locator(".meld[data-place=run] .tag").all_text_contents() == ["1", "0"]
        click(page, "#near [data-card='Kd']")
        click(page, "#discard")
        page.reload()
        expect(page.locator(".pill.result")).to_contain_text("You won")
        click(page, "#deal")
        expect(page.locator("#status")).to_contain_text("Deal 2")
        assert cards_in(page, "#near") == sorted(session.game.hand(0))
