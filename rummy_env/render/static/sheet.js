// The heading, the score sheet and the rules. Every number here was worked out by the engine.

let goToResult = null; // The replay page sets it, to go from a row of the sheet to its hand.

function showDialog(id) {
  byId(id).showModal();
  document.dispatchEvent(new Event("dialog-opened"));
}

function termsOf(sheet) {
  return [capital(sheet.goal), ...(sheet.house_rules.length ? [`House rules: ${sheet.house_rules.join(", ")}`] : [])].join(" \u00b7 ");
}

function showHeading(view, sheet) {
  byId("title").textContent = document.title = view.title;
  byId("status").textContent = `Deal ${view.deal}${sheet.deals ? ` of ${sheet.deals}` : ""} \u00b7 Turn ${view.turn}`;
  byId("terms").textContent = byId("terms").title = termsOf(sheet);
}

function countNode(view, { seat, cards, values, points }) {
  const tiles = cards.map((card, place) => element("span", "valued", drawing(card, "tile"), element("small", "", values[place])));
  return element("div", "counted", element("span", "", who(view, seat), " held ", element("b", "", points)), ...tiles);
}

const sumNode = ({ sum, reason }) => element("span", "", element("b", "sum", sum), ` ${reason}`);

// Where several games are scored at once: each seat's points in each.
function standingsNode({ standings }) {
  const score = (points, seat) => [seat ? " \u2013 " : ": ", element("b", `who seat-${seat}`, points)];
  return element("p", "standings", ...standings.map(([game, points]) => element("span", "", game, ...points.flatMap(score))));
}

function showReceipt(view, row) {
  const receipt = byId("receipt");
  receipt.hidden = !view.result;
  byId("middle").classList.toggle("scored", Boolean(view.result));
  if (!view.result) return receipt.replaceChildren();
  if (!row) return receipt.replaceChildren(element("h2", "", view.result)); // The record starts after this hand.
  const lines = row.scoring.lines.map((line) =>
    element("p", "line", sumNode(line), element("span", "amount", who(view, line.seat), " ", element("b", "", signed(line.points)))));
  const { headline, counts } = row.scoring;
  const held = counts.map((count) => countNode(view, counts.length > 2 ? { ...count, cards: [] } : count)); // Their cards lie open anyway.
  receipt.replaceChildren(element("h2", "", sentence(headline, view)), ...lines, element("div", "counts", ...held), standingsNode(view));
}

function sheetLine(classes, label, cells) {
  return element("tr", classes, element("th", "", ...label), ...cells.map((cell) => element("td", "", cell)));
}

const standingLines = (row) => (row?.standings ?? []).map(([game, points]) => sheetLine("aside standing", [`${game}, without bonuses`], points));

function handRows(view, row) {
  const none = view.seats.map(() => ""), name = `Deal ${row.deal}`;
  const deal = goToResult ? button(name, () => goToResult(row.deal), "link") : element("span", "", name);
  const counts = element("div", "counts", ...row.scoring.counts.map((count) => countNode(view, count)));
  const heading = sheetLine("deal", [deal, " ", sentence(row.scoring.headline, view), counts], []);
  heading.firstChild.colSpan = none.length + 1;
  return element("tbody", view.deal === row.deal ? "current" : "", heading,
    ...row.scoring.lines.map((line) => sheetLine("points", [sumNode(line)], none.map((_, seat) => (seat === line.seat ? signed(line.points) : "")))),
    sheetLine("totals", [`Total after deal ${row.deal}`], row.totals),
    ...standingLines(row));
}

function showSheet(view, sheet) {
  const last = sheet.rows.at(-1);
  const net = view.seats.map((_, seat) => signed(sheet.rows.reduce((sum, row) => sum + row.net[seat], 0)));
  byId("sheet-terms").textContent = `${view.title} \u00b7 ${termsOf(sheet)}`;
  byId("scores").className = `players-${view.seats.length}`;
  byId("scores").replaceChildren(
    element("thead", "", element("tr", "", element("th", ""), ...view.seats.map((_, seat) => element("th", "", who(view, seat))))),
    element("tbody", "", sheet.opening.some(Boolean) ? sheetLine("points", ["Brought forward"], sheet.opening) : ""),
    ...sheet.rows.map((row) => handRows(view, row)),
    element("tfoot", "",
      sheetLine("totals", [last ? "Total" : "No hand has ended yet"], last?.totals ?? sheet.opening),
      ...standingLines(last),
      last && goToResult ? sheetLine("aside", ["Won less paid, as rewards count it"], net) : ""));
  byId("whole-names").replaceChildren(...view.seats.flatMap(({ name, whole_name: whole }, seat) =>
    (name === whole ? [] : [element("li", "", badge(seat), " ", element("bdi", "", whole))])));
  showDialog("sheet");
  document.querySelector("#scores .current")?.scrollIntoView({ block: "center" });
}

function showRules(view, sheet) {
  byId("rules-terms").textContent = `${view.title} \u00b7 ${termsOf(sheet)}`;
  byId("rule-list").replaceChildren(...sheet.rules.map((rule) => element("li", "", rule)));
  byId("rules").classList.toggle("no-pile", !view.discards);
  showDialog("rules");
}

byId("show-sheet").addEventListener("click", () => onShow && showSheet(...onShow));
byId("show-rules").addEventListener("click", () => onShow && showRules(...onShow));
for (const dialog of all("dialog")) {
  dialog.addEventListener("click", (event) => {
    const box = dialog.getBoundingClientRect(), { clientX: x, clientY: y, target } = event;
    const isOutside = target === dialog && (x < box.left || x > box.right || y < box.top || y > box.bottom);
    if (event.detail < 2 && (isOutside || target.matches(".close"))) dialog.close(); // Not by the double click that opened it.
  });
}
