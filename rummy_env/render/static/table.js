// Draws a view of the table.

const SMALL_SCREEN = matchMedia("(max-width: 760px), (max-height: 500px)");
const RECYCLED = "The discards became the new stock";
let onShow = null; // What `showView` was last given.

function cardNode(spot, kind = "face", tag = "span") {
  const node = element(tag, "card", drawing(spot?.card, kind));
  if (spot) Object.assign(node.dataset, { key: spot.key, card: spot.card });
  node.classList.toggle("fresh", Boolean(spot?.fresh));
  node.classList.toggle("moved", Boolean(spot?.moved));
  return node;
}

function handNode(groups, hidden, kind, tag) {
  const cards = [...groups, Array(hidden).fill(null)].filter((group) => group.length).flatMap((group, place) => {
    const nodes = group.map((spot) => cardNode(spot, kind, tag));
    nodes[0].classList.toggle("apart", place > 0);
    return nodes;
  });
  const node = element("div", `hand of-${kind}s`, ...(cards.length ? cards : [element("span", "empty", "No cards left")]));
  node.style.setProperty("--steps", Math.max(cards.length - 1 + 0.3 * node.querySelectorAll(".apart").length, 1));
  node.style.setProperty("--hidden", Math.max(hidden, 1));
  return node;
}

// At the end of a hand, what its cards counted and what its score rose by.
function figuresOf(view, number, row) {
  const count = row ? row.scoring.counts.find(({ seat }) => seat === number)?.points : view.deadwood[number];
  const figure = (classes, label, value) => element("span", classes, element("small", "", `${label} `), value);
  const isDeadwood = view.deadwood[number] !== null && view.discards !== null;
  return [
    count === null || count === undefined ? "" : figure("count", isDeadwood ? "deadwood" : "in hand", count),
    row?.gains[number] ? element("b", "gain", signed(row.gains[number])) : "",
    figure("score", "score", view.seats[number].score),
  ];
}

function seatNode(view, number, spots, row, kind, tag = "span") {
  const seat = view.seats[number], name = element("bdi", "name", seat.name);
  name.title = seat.name;
  const node = element("section", `seat seat-${number}`,
    element("header", "", element("span", "player", badge(number), name), element("span", "figures", ...figuresOf(view, number, row))),
    handNode(spots.hands[number], seat.hidden, kind, tag));
  node.dataset.seat = number;
  node.classList.toggle("to-move", number === view.mover);
  node.classList.toggle("winner", seat.points > 0);
  return node;
}

function meldNode(view, meld, spots, kind, tag) {
  const node = element(tag, `meld ${meld.kind}`);
  spots.forEach((spot, place) => {
    const player = meld.played_by[place];
    if (!place || player !== meld.played_by[place - 1]) {
      node.append(element("span", player === undefined || player === meld.owner ? "part" : "part laid-off", element("span", "fan")));
      if (player !== undefined) {
        node.lastChild.append(Object.assign(element("span", `tag seat-${player}`, player), { title: `Played by ${view.seats[player].name}` }));
      }
    }
    node.lastChild.firstChild.append(cardNode(spot, kind));
  });
  if (meld.kind === "loose") node.lastChild.append(element("span", "tag", "in no meld yet"));
  return node;
}

// At the largest size that needs no scrolling, or else at the smallest.
function showMelds(view, spots, tag) {
  const area = byId("melds"), middle = byId("middle");
  for (const [size, kind] of [["large", "face"], ["medium", "face"], ["small", "tile"], ["least", "tile"]]) {
    const melds = view.melds.map((meld, number) => meldNode(view, meld, spots.melds[number], kind, tag));
    area.className = `${size} of-${kind}s`;
    area.replaceChildren(...(melds.length ? melds : [element("span", "empty", "No melds")]));
    const scroller = getComputedStyle(area).overflowY === "visible" ? middle : area;
    if (!melds.length || scroller.scrollHeight <= scroller.clientHeight) return;
  }
}

function pileNodes(view, spots, tag) {
  const pile = (id, label, cards) => Object.assign(element(tag, "pile", element("span", "label", label), element("span", "place", ...cards)), { id });
  const details = view.details.map(([label, text]) => element("span", "", `${label}: `, element("b", "", text)));
  return [
    pile("stock", `Stock ${view.stock}`, view.stock ? [cardNode(null)] : []),
    view.discards ? pile("discard", `Discards ${view.discards.length}`, spots.pile.map((spot) => cardNode(spot))) : "",
    element("div", "beside",
      element("div", "tiles", ...(view.discards ?? []).map((card) => drawing(card, "tile"))),
      Object.assign(element("p", "", ...details), { id: "details" })),
  ];
}

function captionNodes(view, before, remark) {
  const move = view.moves.at(-1), seat = move?.seat ?? view.mover;
  return [
    seat === null ? "" : element("span", "pill", who(view, seat), " ", sentence(move?.text ?? "to move")),
    view.recycles > before?.recycles ? element("span", "pill news", RECYCLED) : "",
    view.match_result && element("span", "pill result", view.match_result),
    remark ? element("span", `pill remark ${remark.mistake ? "mistake" : ""}`, remarkNode(remark)) : "",
  ];
}

function showChoice(view) {
  const choice = view.choice;
  byId("choice").hidden = !choice;
  if (!choice) return;
  byId("choice").className = `seat-${choice.seat}`;
  const rows = choice.probabilities.map(([move, probability]) => {
    const bar = element("i", "");
    bar.style.width = `${100 * probability}%`;
    const percent = element("span", "", `${Math.round(100 * probability)}%`);
    return element("div", move === choice.move ? "odds chosen" : "odds", sentence(move), percent, element("div", "bar", bar));
  });
  byId("choice").replaceChildren(element("h3", "", "Last choice of ", who(view, choice.seat)), ...rows);
}

function markedSpots(view, before) {
  const spots = spotsOf(view), moved = (view.moves.at(-1)?.cards ?? []).map(faceOf);
  if (before?.deal === view.deal) follow(spots, spotsOf(before));
  for (const spot of spots.list) spot.fresh = moved.includes(spot.face) && spot.from?.zone !== spot.zone;
  return spots;
}

// `before` is the view of one move earlier, and with `fly` the cards go from there to here.
// With `clickable`, the viewer's cards, the piles and the melds are buttons.
function showView(view, sheet, { before, remark, clickable = false, fly = false } = {}) {
  onShow = [view, sheet, { before, remark, clickable }];
  const boxes = fly && before ? cardBoxes() : null, spots = markedSpots(view, before);
  const own = view.viewer ?? 0, count = view.seats.length, tag = clickable ? "button" : "div";
  const others = Array.from({ length: count - 1 }, (_, steps) => (own + 1 + steps) % count);
  const row = view.result ? sheet.rows.find(({ deal }) => deal === view.deal) : null;
  const isCrowded = others.some((number) => spots.hands[number].flat().length + view.seats[number].hidden > 36 / others.length + 1);
  const farKind = SMALL_SCREEN.matches || isCrowded ? "tile" : "face";
  byId("flights").replaceChildren();
  byId("table").className = `players-${count}${view.discards ? "" : " no-pile"}`;
  byId("far").replaceChildren(...others.map((number) => seatNode(view, number, spots, row, farKind)));
  byId("near").replaceChildren(seatNode(view, own, spots, row, "face", clickable ? "button" : "span"));
  byId("caption").replaceChildren(...captionNodes(view, before, remark));
  byId("piles").replaceChildren(...pileNodes(view, spots, tag));
  showReceipt(view, row);
  showMelds(view, spots, tag);
  showHeading(view, sheet);
  showChoice(view);
  byId("moves").replaceChildren(...view.moves.map((move) => element("li", "", badge(move.seat), sentence(move.text))).reverse());
  document.dispatchEvent(new Event("drawn"));
  if (boxes) showFlights(view, spots, boxes);
}

addEventListener("resize", () => onShow && showView(...onShow));
byId("show-moves").addEventListener("click", ({ target }) => target.setAttribute("aria-expanded", document.body.classList.toggle("moves-open")));
