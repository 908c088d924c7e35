import functools
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from page_checks import assert_fits_every_screen, assert_sheet_adds_up, cards_in, faults, use_screen
from rummy_agents._viewing import reviews
from rummy_agents._viewing.server import serving
from rummy_agents._viewing.session import PlaySession
from rummy_env import Game, GinRules, ManipulationRules, Rules
from rummy_env.records import Record
from tables_to_show import Leaning

_CORNER = (
    "(selector) => (({ x, y }) => [x + 7, y + 20])(document.querySelector(selector).getBoundingClientRect())"
)


def session_at(rules=None, seed=0, opponent="greedy-v0", hint="greedy-v0", position=()):
    rules = rules or Rules()
    session = PlaySession([opponent] * (rules.players - 1), rules, 0, seed, hint)
    session.game = Game.from_position(rules, *position) if position else session.game
    return session


@contextmanager
def playing(page, session, speed=25):
    """Gives the event that Quit sets."""
    with serving(session, 0, speed) as (address, stopped):
        page.goto(address)
        wait(page)
        yield stopped


def wait(page):
    page.evaluate("async () => { while (document.body.ariaBusy !== 'false') await pause(0.02) }")


def click(page, *selectors):
    """With the mouse, on whatever lies on top. A card of a fan shows only its left edge."""
    for selector in selectors:
        page.mouse.click(*page.evaluate(_CORNER, selector))
        wait(page)


def card(name):
    return f"#near [data-card='{name}']"


def message(page):
    return page.text_content("#message").replace("\ufe0e", "")


def hinted(session):
    return session.game.actions[session.game.actions.parse(session.hint().moves[0].move)]


@pytest.mark.parametrize(
    ("screen", "rules", "seed"), [("upright", Rules(players=4), 32), ("sideways", GinRules(), 37)]
)
def test_a_person_plays_a_whole_hand(page, screen, rules, seed):
    session = session_at(rules, seed)
    game, verbs = session.game, set()
    use_screen(page, screen)
    with playing(page, session) as stopped:
        click(page, "#save")
        assert "when the game is over" in message(page)
        while not game.is_over:
            action = hinted(session)
            if action.verb not in verbs:
                page.reload()
                wait(page)
                assert cards_in(page, "#near") == sorted(game.hand(0)) and faults(page) == []
            click(
                page,
                *map(card, action.cards),
                f"#{action.place}.ready" if action.verb == "draw" else f"#do-{action.verb}.ready",
            )
            verbs.add(action.verb)
        assert verbs >= {"draw", "meld", "discard"} and verbs & {"layoff", "knock"}
        assert cards_in(page, "#far") == sorted(
            c for seat in range(1, rules.players) for c in game.hand(seat)
        )
        assert f"+{max(game.scores)}" in page.inner_text("#receipt")
        assert_fits_every_screen(page)
        assert_sheet_adds_up(page, game.scores)

        with page.expect_download() as download:
            click(page, "#save")
        assert Record.load(download.value.path()).end().to_json() == game.to_json()
        with page.expect_popup() as popup:
            click(page, "#review")
        expect(popup.value.locator("#far [data-card]")).to_have_count(10 if rules.players == 2 else 21)
        popup.value.close()
        click(page, "#again")
        assert cards_in(page, "#near") == sorted(session.game.hand(0)) and session.game is not game
        page.once("dialog", lambda dialog: dialog.dismiss())
        click(page, "#quit")
        assert not stopped.is_set()
        page.once("dialog", lambda dialog: dialog.accept())
        click(page, "#quit")
        expect(page.locator("footer")).to_contain_text("The game is closed")
        assert stopped.is_set()


def test_reasons_hints_lay_offs_and_the_next_hand(page):
    position = ["7c 8c 7d", 4], [(1, "4c 5c 6c"), (1, "2s 2h 2d"), (1, "4d 5d 6d")], "3c Kh", "Kd"
    session = session_at(Rules(deals=2), hint=Leaning(), position=position)
    with playing(page, session):
        assert message(page) == "Your turn: draw from the stock, or take the top discard."
        click(page, "#do-meld")
        assert message(page) == "You cannot meld now: a turn starts with a draw."
        click(page, "#stock", "#discard")
        assert message(page) == "You cannot draw now: the card for this turn is drawn already."
        click(page, "#hint")
        assert message(page).startswith("leaning would lay off 7\u2663 on the run (")
        assert cards_in(page, ".meld.ready") == ["4c", "5c", "6c"]  # The hint has selected the card.
        click(page, ".meld.set")
        assert message(page) == "7\u2663 does not fit 2\u2666 2\u2665 2\u2660."
        click(page, ".meld.ready", card("8c"), "#do-layoff", card("7d"), "#do-layoff")
        assert page.locator(".meld.run .tag").all_text_contents() == ["1", "0", "1", "0"]
        click(page, card("Kd"), "#discard")
        page.reload()
        expect(page.locator("#receipt")).to_contain_text("\u00d7 2 for going rummy")
        click(page, "#show-rules")
        assert "A meld is a set" in page.inner_text("#rules")
        click(page, "#rules .close", "#deal")
        assert "Deal 2 of 2" in page.text_content("#status")
        assert cards_in(page, "#near") == sorted(session.game.hand(0))


@pytest.mark.parametrize("place", ["set", "run"])
def test_a_card_that_fits_twice_offers_both(page, place):
    session = session_at(position=(["7c 9d", 4], [(1, "4c 5c 6c"), (1, "7s 7h 7d")], "3c Kh", "Kd"))
    with playing(page, session):
        click(page, "#stock", card("7c"), "#do-layoff")
        assert page.locator("#actions button").all_text_contents() == ["On the set", "On the run"]
        assert page.locator(".meld.ready").count() == 2 and "fits both" in message(page)
        click(page, f"#on-{place}")
        assert "7c" in cards_in(page, f".meld.{place}")


def test_the_table_of_manipulation_rearranges_itself(page):
    position = ["7h Kc Kd 8s 9s 2c", 5], [(1, "5h 6h Jo=7h"), (1, "7s 7d 7c")], "", "Jh 3c Qh"
    session = session_at(ManipulationRules(), position=position)
    with playing(page, session):
        assert page.locator("#discard").count() == 0
        assert page.locator("#melds [aria-label='joker as the 7 of hearts']").count() == 1
        click(page, "#do-draw", card("2c"), "#do-play")
        assert message(page).startswith("You cannot play 2\u2663: the table would not divide")
        assert [idle.get_attribute("data-card") for idle in page.locator(".idle").all()] == ["2c", "Jh"]
        click(page, card("2c"), card("Kc"), "#do-play.ready")
        assert cards_in(page, ".loose") == ["Kc"] and "in no meld yet" in message(page)
        click(page, "#take-back")
        assert cards_in(page, ".loose") == [] and "Kc" in cards_in(page, "#near")
        click(page, *map(card, ("7h", "Kc", "Kd")), "#do-play.ready")
        assert page.locator("#melds .fresh").count() == 3
        assert page.get_attribute("#melds .moved", "data-card").startswith("Jo=K")
        click(page, "#do-end.ready")
        assert page.locator(".naming").count() == 2
        assert_fits_every_screen(page)
        click(page, "#name-Ks")
        assert "name Ks" in [move.text for move in session.game.history(0)]


@pytest.mark.parametrize("players", [2, 4])
def test_a_person_plays_a_hand_of_manipulation(page, players):
    session = session_at(ManipulationRules(players=players), seed=1)
    game = session.game
    with playing(page, session):
        while not game.is_over:
            verb, cards, _ = hinted(session)
            click(
                page, *([f"#name-{cards[0]}"] if verb == "name" else [*map(card, cards), f"#do-{verb}.ready"])
            )
        assert len(cards_in(page, "#table")) + len(game.stock) == 53 * players // 2
        assert_fits_every_screen(page)
        assert_sheet_adds_up(page, game.scores)
        table = cards_in(page, "#melds")
        page.goto(f"{page.url}replay#step=999")
        assert cards_in(page, "#melds") == table and faults(page) == []


def test_a_double_click_on_the_winning_move_presses_nothing_else(page):
    session = session_at(position=(["5h 6h 7h", 4], [], "3c Kh", "Kd"))
    game = session.game
    with playing(page, session):
        click(page, "#stock", *map(card, ("5h", "6h", "7h")), "#do-meld", card("Kd"))
        page.evaluate("""() => new MutationObserver(() => byId("again")?.click())
                           .observe(byId("actions"), { childList: true })""")  # A second tap, as it appears.
        click(page, "#do-discard")
        page.hover("#again")
        page.mouse.down(click_count=2)  # The second click of a slow double click.
        page.mouse.up(click_count=2)
        wait(page)
        assert session.game is game and game.is_over and page.is_visible("#receipt")


def test_the_defender_in_gin_is_told_what_to_do(page):
    session = session_at(GinRules(), 10, "champion-v0", "champion-v0")
    while session.game.phase != "layoff":
        session.play(str(hinted(session)))
    with playing(page, session):
        assert message(page).startswith("champion knocked with deadwood 10. Meld and lay off")
        assert page.locator("#actions .ready").all_text_contents() == ["Arrange best"]
        assert page.text_content("#near .count") == "deadwood 18" and "passed" not in page.inner_text(
            "#table"
        )
        assert_fits_every_screen(page)
        questions = []
        page.once("dialog", lambda dialog: questions.append(dialog.message) or dialog.dismiss())
        click(page, "#do-pass")
        assert "deadwood 48, and you could get down to 8" in questions[0] and not session.game.is_over
        click(page, "#arrange")
        assert session.game.scores == [27, 0] and "You undercut champion" in page.inner_text("#receipt")


def test_the_keyboard_plays_without_losing_its_place(page):
    session = session_at(position=(["5h 6h 7h 9c Qs", 4], [], "3c Kh", "Kd 2s 3s"))

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
            wait(page)
        return page.evaluate("document.activeElement.id || document.activeElement.dataset.card")

    with playing(page, session):
        assert press("Tab") == "stock" and press("Enter") == "Kd"
        assert press("ArrowRight", "Space", "ArrowRight", "Space", "ArrowRight", "Space") == "7h"
        assert press("Tab") == "do-meld" and press("Enter") == "do-meld"
        assert cards_in(page, "#melds") == ["5h", "6h", "7h"]
        assert press("ArrowUp", "Space", "d") == "stock" and session.game.hand(0) == ["Kd", "Qs"]
        assert press("ArrowRight", "h") == "discard" and " would " in message(page)


def test_quit_is_heard_while_an_opponent_thinks(page):
    go_on = threading.Event()

    def slow(observations, masks):
        go_on.wait(120)
        return masks.argmax(axis=1)

    session = session_at(opponent=slow)
    page.once("dialog", lambda dialog: dialog.accept())
    with playing(page, session) as stopped:
        click(page, "#stock", card(session.game.hand(0)[0]))
        page.click("#do-discard")
        page.click("#quit")
        expect(page.locator("#message")).to_contain_text("The game is closed")
        assert stopped.is_set() and not go_on.is_set()
        go_on.set()


def test_new_game_is_heard_while_the_moves_are_shown(page):
    session = session_at(Rules(players=6))
    game = session.game
    page.once("dialog", lambda dialog: dialog.accept())
    with playing(page, session, speed=1):
        click(page, "#stock", card(game.hand(0)[0]))
        page.click("#do-discard")
        expect(page.locator("#message")).to_contain_text("is playing")
        page.click("#new")
        expect(page.locator("#status")).to_have_text("Deal 1 \u00b7 Turn 1")
        wait(page)
        assert session.game is not game and cards_in(page, "#near") == sorted(session.game.hand(0))


@pytest.mark.parametrize("on_return", [False, True])
def test_a_tab_from_before_a_restart_plays_nothing_blindly(page, on_return):
    with playing(page, session_at(seed=1)):
        port = int(page.url.strip("/").rpartition(":")[2])
    with serving(session := session_at(seed=2), port, 25):
        page.evaluate("dispatchEvent(new Event('focus'))") if on_return else page.click("#stock")
        expect(page.locator("#message")).to_contain_text("was started again")
        assert cards_in(page, "#near") == sorted(session.game.hand(0)) and not session.record().actions
        wait(page)
        click(page, "#stock")
        assert len(session.record().actions) == 1


def test_a_failed_opponent_is_named_after_a_reload(page):
    session = session_at(opponent=lambda observations, masks: 1 / 0)
    with playing(page, session):
        click(page, "#stock", card(session.game.hand(0)[0]), "#do-discard")
        page.reload()
        expect(page.locator("#message.problem")).to_contain_text(
            "<lambda> failed to move, so this game cannot go on"
        )


def test_the_review_finds_a_win_that_was_thrown_away(page, monkeypatch):
    monkeypatch.setattr(reviews, "review", functools.partial(reviews.review, effort=0.05))
    session = session_at(Rules(max_turns=2), position=(["5h 6h 7h", 10], [], "3c Kh", "Kd"))
    for move in ("draw stock", "discard 6h"):
        session.play(move)
    with playing(page, session):
        click(page, "#findings-open")
        expect(page.locator("#findings-summary")).to_contain_text("finds 1 clear mistake in your 2 moves")
        assert "You chose to discard 6\u2665" in page.inner_text("#mistakes") and page.is_hidden("progress")
        with page.expect_popup() as popup:
            page.click("#mistakes a")
        expect(popup.value.locator(".pill.mistake")).to_contain_text("would meld 5\u2665")
        assert popup.value.text_content("#place").startswith("Move 2 ")
        popup.value.close()
        click(page, "#findings .close", "#again")
        assert len(cards_in(page, "#near")) == 10
