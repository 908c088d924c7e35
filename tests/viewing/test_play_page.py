import functools
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from page_checks import (
    assert_fits_every_screen,
    assert_sheet_adds_up,
    cards_in,
    faults,
    hidden_by_scrolling,
    use_screen,
    words_in,
)
from rummy_agents._viewing import reviews
from rummy_agents._viewing.server import serving
from rummy_agents._viewing.session import PlaySession
from rummy_env import DECK, Game, GinRules, ManipulationRules, Rules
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
    with serving(session, 0, speed) as site:
        page.goto(site.address)
        wait(page)
        yield site.stopped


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


def last_legal(observations, masks):
    return masks.cumsum(axis=1).argmax(axis=1)


def near_the_end(rules, seed, moves):
    """A session in which so many of the person's moves are left, if they follow the hints."""
    trial, session, made = session_at(rules, seed), session_at(rules, seed), []
    while not trial.game.is_over:
        trial.play(move := str(hinted(trial)))
        made.append(move)
    for move in made[:-moves]:
        session.play(move)
    return session


def asked(page, *selectors):
    """The questions that these clicks bring up. Each is answered with no."""
    questions = []

    def refuse(dialog):
        questions.append(dialog.message)
        dialog.dismiss()

    page.on("dialog", refuse)
    click(page, *selectors)
    page.remove_listener("dialog", refuse)
    return questions


def hinted(session):
    return session.game.actions[session.game.actions.parse(session.hint().moves[0].move)]


@pytest.mark.parametrize(
    ("screen", "rules", "seed", "moves"),
    [
        ("sideways", GinRules(), 37, 7),
        pytest.param("upright", Rules(players=4), 32, 999, marks=pytest.mark.long),
    ],
)
def test_a_person_plays_a_hand_to_its_end(page, screen, rules, seed, moves):
    session = near_the_end(rules, seed, moves)
    game, verbs = session.game, set()
    use_screen(page, screen)
    with playing(page, session) as stopped:
        click(page, "#save")
        assert "when the game is over" in message(page)
        while not game.is_over:
            action = hinted(session)
            if action.verb == "meld" and "meld" not in verbs:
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
        assert message(page) == "You cannot draw now: the player has already drawn in this turn."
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


@pytest.mark.parametrize("place", [pytest.param("set", marks=pytest.mark.long), "run"])
def test_a_card_that_fits_twice_offers_both(page, place):
    session = session_at(position=(["7c 9d", 4], [(1, "4c 5c 6c"), (1, "7s 7h 7d")], "3c Kh", "Kd"))
    with playing(page, session):
        click(page, "#stock", card("7c"), "#do-layoff")
        assert page.locator("#actions button").all_text_contents() == ["On the set", "On the run"]
        assert page.locator(".meld.ready").count() == 2 and "fits both" in message(page)
        page.keyboard.press("Escape")
        assert page.is_visible("#do-layoff") and page.locator("[aria-pressed=true]").count() == 0
        click(page, card("7c"), "#do-layoff", f"#on-{place}")
        assert "7c" in cards_in(page, f".meld.{place}")


def test_the_table_of_manipulation_rearranges_itself(page):
    position = ["7h Kc Kd 8s 9s 2c", 5], [(1, "5h 6h Jo=7h"), (1, "7s 7d 7c")], "", "Jh 3c Qh"
    session = session_at(ManipulationRules(), position=position)
    with playing(page, session):
        assert page.locator("#discard").count() == 0
        assert page.locator("#melds [aria-label='joker as the 7 of hearts']").count() == 1
        click(page, "#do-draw", card("2c"), "#do-play")
        assert message(page).startswith("You cannot play 2\u2663: 2\u2663 fits no meld")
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
        click(page, "#name-Ks")
        assert "name Ks" in [move.text for move in session.game.history(0)]


@pytest.mark.parametrize(("players", "moves"), [(2, 5), pytest.param(4, 999, marks=pytest.mark.long)])
def test_a_person_plays_a_hand_of_manipulation(page, players, moves):
    session = near_the_end(ManipulationRules(players=players), 1, moves)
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
        page.goto(page.url.replace("?", "replay?") + "#step=999")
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
        assert page.text_content("#near .count") == "deadwood 8" and "leaves you deadwood 8" in message(page)
        assert "pass" not in page.inner_text("#table") + page.inner_text("footer")
        questions = asked(page, "#do-pass")
        assert "get down to deadwood 8" in questions[0] and not session.game.is_over
        click(page, "#arrange")
        assert session.game.scores == [27, 0] and "You undercut champion" in page.inner_text("#receipt")


def test_a_knocker_can_mend_a_meld_and_is_warned_before_losing_gin(page):
    position = ["4c 5c 6c 7c 8d 8h 8s Th Jh Qh", 10], [], "2s 9s", "Kd"
    session = session_at(GinRules(), position=position)
    three = [*map(card, ("4c", "5c", "6c")), "#do-meld"]
    with playing(page, session):
        click(page, "#stock", card("Kd"), "#do-knock", "#do-discard.ready", "#do-pass")
        assert message(page).startswith("You cannot stop with deadwood") and "pass" not in message(page)
        click(page, *three, "#take-back")
        assert session.game.phase == "discard" and not session.game.melds
        click(page, card("Kd"), "#do-knock", "#do-discard", *three)
        for meld in (("8d", "8h", "8s"), ("Th", "Jh", "Qh")):
            click(page, *map(card, meld), "#do-meld")
        use_screen(page, "short")
        assert faults(page) == []
        assert "get down to deadwood 0" in asked(page, "#do-pass")[0]
        click(page, card("7c"), ".meld.ready")
        assert cards_in(page, ".meld:first-child") == ["4c", "5c", "6c", "7c"]
        assert asked(page, "#do-pass.ready") == [] and "You went gin" in page.inner_text("#receipt")


def test_knock_asks_about_a_last_card_and_p_passes(page):
    position = ["4h", 10], [(1, "5h 6h 7h")], "", "8h"
    session = session_at(ManipulationRules(), opponent=last_legal, position=position)
    with playing(page, session):
        click(page, "#stock", card("8h"), "#do-play", card("4h"))
        (question,) = asked(page, "#do-knock")
        assert "selected 4\u2665" in question and "go out" in question and not session.game.is_over
        session.take_back()
        session.game = Game.from_position(ManipulationRules(), [["4h", "Kc"], 48], [(1, "5h 6h 7h")])
        page.reload()
        wait(page)
        page.keyboard.press("p")
        wait(page)
        assert session.game.history(0)[0].text == "end"


def test_manipulation_lights_only_what_fits_and_hints_at_whole_plays(page):
    position = ["7d 7s 7c 8d 9d Kc", 10], [(1, "2s 2h 2d")], "", "Qh"
    session = session_at(ManipulationRules(), position=position)
    with playing(page, session):
        click(page, "#stock", "#hint")
        cards = page.evaluate("selectedCards()")
        assert len(cards) == 3 and all(one in words_in(page, "#message") for one in cards)
        assert page.is_visible("#do-play.ready") and "end the turn" in message(page)
        page.keyboard.press("Escape")
        click(page, card("7s"), card("8d"))  # Each needs the one 7d.
        assert page.locator("#do-play.ready").count() == 0
        click(page, card("8d"), card("7d"), "#do-play.ready")
        assert page.locator("#near .card:not(.idle)").get_attribute("data-card") == "7c"
        click(page, "#show-rules")
        assert "came from another meld" in page.inner_text("#rules")


def test_an_opponents_rearrangement_is_still_marked_in_the_persons_turn(page):
    position = ["Kc Qd", "8s 9s 2d 4c"], [(1, "7s 7h 7d 7c")], "", "Ah 3d 5h Jc Td"
    session = session_at(ManipulationRules(), position=position)
    with playing(page, session):
        click(page, "#stock", "#stock", "#stock")
        for _ in range(2):
            marked = page.eval_on_selector_all(
                "#melds :is(.fresh, .moved)", "all => all.map(n => n.className)"
            )
            assert sorted(marked) == ["card fresh", "card fresh", "card moved"]
            click(page, "#stock")


def test_many_names_for_a_joker_leave_the_melds_and_the_message_readable(page):
    melds = [(1, DECK[rank::13][:3]) for rank in range(12)]
    session = session_at(ManipulationRules(players=4), position=(["Jo Kc", 5, 5, 5], melds, "", "Kd"))
    for move in ("draw stock", "play Jo", "end"):
        session.play(move)
    with playing(page, session):
        assert page.locator(".naming").count() >= 15
        assert page.locator("#message").bounding_box()["height"] < 50
        assert hidden_by_scrolling(page, ".meld") == 0 and faults(page) == []


def test_a_card_never_joins_another_run_than_the_one_clicked(page):
    session = session_at(position=(["7c 9d", 4], [(1, "4c 5c 6c"), (1, "8c 9c Tc")], "3c Kh", "Kd"))
    with playing(page, session):
        click(page, "#stock", card("7c"), ".meld:last-child")
        assert "it would join 4c 5c 6c" in words_in(page, "#message") and "7c" in session.game.hand(0)
        assert cards_in(page, ".meld.ready") == ["4c", "5c", "6c"]


def test_the_last_moves_wait_behind_a_dialog_and_new_game_asks_before_the_result(page, tab):
    session = session_at(position=(["Kc Qd", "4c 5c 6c"], [], "3d Kh", "9s 2h"))
    with playing(page, session, speed=3):
        click(page, "#stock", card("Kc"))
        page.evaluate("byId('do-discard').click(); byId('show-sheet').click()")
        page.evaluate("async () => { while (state.waits_for !== 'game') await pause(0.02) }")
        page.wait_for_timeout(700)  # Enough for two moves.
        assert "discarded" in page.text_content("#caption") and page.is_hidden("#receipt")
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.evaluate("byId('sheet').close(); byId('new').click()")
        wait(page)
        assert session.game.is_over and page.is_visible("#receipt")
    click(page, "#save")
    expect(page.locator("#message.problem")).to_contain_text("The record was not saved")
    tab[1].clear()  # The browser logs the request that failed.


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
        use_screen(page, "upright")  # The table is drawn again.
        assert faults(page) == [] and press() == "7h"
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


def test_a_tab_from_before_a_restart_plays_nothing_and_says_why(page, tab):
    with playing(page, session_at(seed=1)):
        port = urlsplit(page.url).port
    with serving(session := session_at(seed=2), port, 25):
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.locator("#message")).to_contain_text("open the new address")
        click(page, "#stock")
        assert "open the new address" in message(page) and not session.record().actions
    tab[1].clear()  # The browser logs each refused request.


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
        assert words_in(page, "#mistakes").startswith("Deal 1, turn 1, move 2You chose to discard 6h")
        assert words_in(page, "#mistakes").endswith("discard Kd and go out.") and page.is_hidden("progress")
        with page.expect_popup() as popup:
            page.click("#mistakes a")
        expect(popup.value.locator(".pill.mistake")).to_contain_text("would meld 5\u2665")
        assert popup.value.text_content("#place").startswith("Move 2 ")
        click(page, "#findings .close", "#again")
        assert len(cards_in(page, "#near")) == 10
        popup.value.reload()  # It keeps its own game.
        expect(popup.value.locator(".pill.mistake")).to_contain_text("would meld 5\u2665")
        popup.value.close()
