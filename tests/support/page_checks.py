"""What must hold on every page, whatever it shows."""

from playwright.sync_api import expect

from tables_to_show import worked_out

expect.set_options(timeout=120_000)

SCREENS = {"desktop": (1280, 720), "upright": (390, 720), "sideways": (720, 390), "short": (375, 553)}

# What is out of view, covered or cut off, or hides the rank and suit of a card.
_FAULTS = """async () => {
  await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  const faults = [], box = (node) => node.getBoundingClientRect(), page = document.documentElement;
  const all = (selector) => [...document.querySelectorAll(selector)].filter((node) => box(node).width);
  const name = (node) => node.id || node.ariaLabel || node.className;
  const within = (a, b) =>
    Math.max(b.left - a.left, a.right - b.right, b.top - a.top, a.bottom - b.bottom) < 1;
  const cued = (id) => document.querySelector(`.cue[data-for="${id}"]`);
  for (const node of all("#far, #middle, #piles, #melds, #receipt, #actions"))
    if (getComputedStyle(node).overflowY !== "visible" && node.scrollHeight > node.clientHeight + 4)
      if (!cued(node.id)) faults.push(`nothing shows that ${node.id} scrolls`);
  const ids = [...document.querySelectorAll("[id]")].map((node) => node.id);
  faults.push(...ids.filter((id, place) => ids.indexOf(id) !== place).map((id) => `two have the id ${id}`));
  if (page.scrollWidth > innerWidth || page.scrollHeight > innerHeight) faults.push("the page scrolls");
  for (const node of all(".hand svg, .seat .name, .pill, #message, #values, .buttons button")) {
    const own = box(node), area = node.closest(".seat, footer, #head, #chart, #table");
    const top = document.elementFromPoint(own.left + Math.min(own.width / 2, 5), own.top + 8);
    if (cued(node.closest("#far, #actions")?.id)) continue;
    if (!within(own, box(page)) || !within(own, box(area))) faults.push(`${name(node)} is outside its area`);
    else if (!node.contains(top) && !top.matches(".cue") && node.ariaLabel !== "hidden card")
      faults.push(`${name(node)} is covered`);
  }
  for (const node of all(".seat .name, .buttons button, #middle, #piles, #melds, #receipt, dialog"))
    if (node.scrollWidth > node.clientWidth + 1 && node.textContent.length < (node.title ? 13 : Infinity))
      faults.push(`${node.textContent.slice(0, 30)} is cut`);
  if (box(document.querySelector("#middle")).height < 70) faults.push("the middle has no room");
  for (const fan of all(".hand, .meld")) {
    const cards = [...fan.querySelectorAll("[data-card] svg")].map(box);
    const gap = (card, before) => Math.max(card.left - before.left, card.top - before.top - card.width / 3);
    if (cards.some((card, n) => n && gap(card, cards[n - 1]) < 0.28 * card.width))
      faults.push("a fan is tight");
  }
  const meet = (a, b) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const groups = ["#far, #near, .pill, #middle", "#far .seat", ".pile, .tiles, .meld, #receipt"];
  for (const areas of groups.map((group) => all(group).map(box)))
    if (areas.some((a, n) => areas.slice(n + 1).some((b) => meet(a, b)))) faults.push("two areas overlap");
  return faults;
}"""


def use_screen(page, screen):
    page.set_viewport_size(dict(zip(("width", "height"), SCREENS[screen], strict=True)))


def faults(page):
    return page.evaluate(_FAULTS)


def hidden_by_scrolling(page, selector):
    """How many of these are not wholly inside the parts of the table that hold them."""
    script = """(nodes) => nodes.filter((node) => {
        const own = node.getBoundingClientRect();
        const frames = [node.closest("#melds"), node.closest("#middle")].filter(Boolean);
        return frames.map((frame) => frame.getBoundingClientRect())
          .some((frame) => own.top < frame.top - 1 || own.bottom > frame.bottom + 1);
    }).length"""
    return page.eval_on_selector_all(selector, script)


def words_in(page, selector):
    """With cards as they are typed, but for the ten."""
    return page.text_content(selector).translate(
        str.maketrans("\u2663\u2666\u2665\u2660\u2212", "cdhs-", "\ufe0e")
    )


def assert_fits_every_screen(page):
    for screen in reversed(SCREENS):
        use_screen(page, screen)
        assert not (found := faults(page)), (screen, found)


def cards_in(page, selector):
    return sorted(page.eval_on_selector_all(f"{selector} [data-card]", "all => all.map(n => n.dataset.card)"))


def assert_sheet_adds_up(page, scores):
    """As a reader would check it: each sum, and then each column."""
    page.click("#show-sheet")
    cells = """all => all.map(row =>
        [row.className, row.querySelector(".sum")?.textContent, ...[...row.cells].map(c => c.textContent)])"""
    totals = [0] * len(scores)
    for kind, terms, _, *figures in page.eval_on_selector_all("#scores :is(.points, .totals)", cells):
        figures = [int(figure or 0) for figure in figures]
        if kind == "points":
            assert worked_out(terms) == sum(figures)
            totals = [total + figure for total, figure in zip(totals, figures, strict=True)]
        else:
            assert figures == totals
    assert totals == scores and page.evaluate("() => byId('sheet').scrollWidth <= byId('sheet').clientWidth")
    page.click("#sheet .close")
    expect(page.locator("#sheet")).to_be_hidden()
