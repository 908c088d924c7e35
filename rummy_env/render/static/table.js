// Draws a view of the table.

const SMALL_SCREEN = matchMedia("(max-width: 760px), (max-height: 500px)");
const SHORT_PHONE = matchMedia("(max-width: 500px) and (max-height: 780px)");
const MELD_SIZES = [["large", "face"], ["medium", "face"], ["small", "tile"], ["smaller", "tile"], ["least", "tile"]];
const RECYCLED = "The discards became the new stock";
let onShow = null, drawnSize = null; // What `showView` was last given, and the table's size then.

const tableSize = () => `${byId("table").offsetWidth} ${byId("table").offsetHeight}`;
const sizeOf = (seat) => seat.groups.flat().length + seat.hidden;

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
  const count = row ? row.scoring.counts.find(({ seat }) => seat === number)?.points : view.seats[number].deadwood;
  const figure = (classes, label, value) => element("span", classes, element("small", "", `${label} `), value);
  const isDeadwood = view.seats[number].deadwood !== null && view.discards !== null;
  return [
    count === null || count === undefined ? "" : figure("count", isDeadwood ? "deadwood" : "in hand", count),
    row?.gains[number] ? element("b", "gain", signed(row.gains[number])) : "",
    figure("score", "score", view.seats[number].score),
  ];
}

// A name that does not fit first loses what it starts with in common with another seat's.
function nameNode({ seats }, number) {
  const letters = [...seats[number].name], shared = (other) => letters.findIndex((letter, place) => letter !== [...other.name][place]);
  const split = /^[ -~]*$/.test(letters.join("")) ? Math.max(...seats.map(shared), 0) : 0; // Other scripts join their letters.
  const parts = [element("span", "shared", letters.slice(0, split).join("")), element("span", "", letters.slice(split).join(""))];
  return Object.assign(element("bdi", "name", ...parts), { title: seats[number].whole_name });
}

function seatNode(view, number, spots, row, kind, tag = "span") {
  const seat = view.seats[number];
  const node = element("section", `seat seat-${number}`,
    element("header", "", element("span", "player", badge(number), nameNode(view, number)), element("span", "figures", ...figuresOf(view, number, row))),
    handNode(spots.hands[number], seat.hidden, kind, tag));
  node.dataset.seat = number;
  node.style.setProperty("--open", Math.max(seat.groups.flat().length, 4));
  node.classList.toggle("to-move", number === view.mover);
  node.classList.toggle("winner", seat.points > 0);
  return node;
}

function meldNode(view, meld, spots, kind, tag) {
  const node = element(tag, `meld ${meld.kind}`), players = view.discards ? meld.played_by : []; // A table that is rearranged is nobody's.
  spots.forEach((spot, place) => {
    const player = players[place];
    if (!place || player !== players[place - 1]) {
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

// At the largest size that needs no scrolling, or else at the smallest, scrolled to the cards that changed.
function showMelds(view, spots, tag) {
  const area = byId("melds"), scroller = canScroll(area) ? area : byId("middle");
  for (const [size, kind] of MELD_SIZES) {
    const melds = view.melds.map((meld, number) => meldNode(view, meld, spots.melds[number], kind, tag));
    area.className = `${size} of-${kind}s`;
    area.replaceChildren(...(melds.length ? melds : [element("span", "empty", "No melds")]));
    const isSqueezed = all("#melds .meld").some((meld) => meld.offsetWidth >= area.clientWidth - 20 && !meld.matches(".loose"));
    if (!melds.length || !(isSqueezed || overflows(scroller))) return;
  }
  const changed = all("#melds :is(.fresh, .moved)");
  if (view.result && scroller !== area) scroller.scrollTop = 0;
  else if (changed.length) scrollToCards(changed, scroller);
}

function pileNodes(view, spots, tag) {
  const pile = (id, label, cards) => Object.assign(element(tag, "pile", element("span", "label", label), element("span", "place", ...cards)), { id });
  const details = view.details.map(([label, text]) => element("span", "", `${label}: `, element("b", "", text)));
  return [
    pile("stock", `Stock ${view.stock}`, view.stock ? [cardNode(null)] : []),
    view.discards ? pile("discard", `Discards ${view.discards.length}`, spots.pile.map((spot) => cardNode(spot))) : "",
    element("div", "beside",
      element("div", "tiles", ...(view.discards ?? []).map((card) => drawing(card, "tile"))),
      Object.assign(element("p", "", ...details), { id: "details" }),
      view.result ? "" : standingsNode(view)),
  ];
}

// Cards that are played to the table one by one are told together.
function lastDeed({ moves }) {
  const isPlay = (move) => move.text.startsWith("played ") && move.seat === moves.at(-1).seat;
  const plays = moves.slice(moves.findLastIndex((move) => !isPlay(move)) + 1);
  if (plays.length > 6) return `played ${plays.length < moves.length ? plays.length : "many"} cards, ending with ${plays.at(-1).cards[0]}`;
  return plays.length > 1 ? `played ${plays.flatMap((move) => move.cards).join(" ")}` : moves.at(-1)?.text ?? "to move";
}

function captionNodes(view, before) {
  const move = view.moves.at(-1), seat = move?.seat ?? view.mover;
  return [
    seat === null ? "" : element("span", "pill deed", who(view, seat), " ", sentence(lastDeed(view))),
    view.recycles > before?.recycles ? element("span", "pill news", RECYCLED) : "",
    view.match_result && element("span", "pill result", view.match_result),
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

// How many cards of the near hand can be shown whole. Cards that are clicked stay larger for longer.
function mostFaces(players, clickable) {
  if (SHORT_PHONE.matches && !clickable && (players > 2 || innerHeight < 620)) return 0;
  return innerWidth < 501 ? 13 : SMALL_SCREEN.matches ? 17 : 32;
}

// `before` is the view of one move earlier, and with `fly` the cards go from there to here.
// `remarks` are nodes for the caption. With `clickable`, the viewer's cards, the piles and the melds are buttons.
function showView(view, sheet, { before, remarks = [], clickable = false, fly = false } = {}) {
  onShow = [view, sheet, { before, remarks, clickable }];
  const boxes = fly && before ? cardBoxes() : null, spots = followedSpots(view, before);
  const own = view.viewer ?? 0, count = view.seats.length, tag = clickable ? "button" : "div";
  const others = Array.from({ length: count - 1 }, (_, steps) => (own + 1 + steps) % count);
  const row = view.result ? sheet.rows.find(({ deal }) => deal === view.deal) : null;
  const isCrowded = others.some((number) => sizeOf(view.seats[number]) > 36 / others.length + 1);
  const farKind = SMALL_SCREEN.matches || isCrowded ? "tile" : "face";
  const nearKind = sizeOf(view.seats[own]) > mostFaces(count, clickable) ? "tile" : "face";
  byId("flights").replaceChildren();
  byId("table").className = `players-${count}${view.discards ? "" : " no-pile"}`;
  byId("far").className = `of-${farKind}s`;
  byId("far").replaceChildren(...others.map((number) => seatNode(view, number, spots, row, farKind)));
  byId("near").replaceChildren(seatNode(view, own, spots, row, nearKind, clickable ? "button" : "span"));
  byId("caption").replaceChildren(...captionNodes(view, before), ...remarks);
  byId("piles").replaceChildren(...pileNodes(view, spots, tag));
  showReceipt(view, row);
  showHeading(view, sheet);
  drawnSize = tableSize();
  makeRoomInMiddle();
  showMelds(view, spots, view.discards ? tag : "div");
  showScrollCues();
  showChoice(view);
  byId("moves").replaceChildren(...view.moves.map((move) => element("li", "", badge(move.seat), sentence(move.text))).reverse());
  document.dispatchEvent(new Event("drawn"));
  if (boxes) showFlights(view, spots, boxes);
}

// The table also changes its size when a message or the buttons take another line. The focus stays where it was.
function drawAgain() {
  if (!onShow || drawnSize === tableSize()) return;
  const { id, dataset: { key } } = document.activeElement;
  showView(...onShow);
  (id ? byId(id) : document.querySelector(`[data-key="${key}"]`))?.focus({ preventScroll: true });
}

new ResizeObserver(drawAgain).observe(byId("table"));
byId("show-moves").addEventListener("click", ({ target }) => target.setAttribute("aria-expanded", document.body.classList.toggle("moves-open")));
