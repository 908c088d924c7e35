// Follows each card from one view to the next, and shows it on its way.

const FLIGHT = { duration: 300, easing: "ease-in-out" };
const REARRANGING = { duration: 600, easing: "ease-in-out" };

const faceOf = (card) => card.split("=")[0];

// Gives every card that shows a key such as `7h#2`, since two decks hold each card twice.
function spotsOf(view) {
  const copies = {}, list = [];
  const place = (cards, zone, meld = null) => cards.map((card) => {
    const face = faceOf(card);
    copies[face] = (copies[face] ?? 0) + 1;
    list.push({ card, face, zone, meld, mates: cards, key: `${face}#${copies[face]}` });
    return list.at(-1);
  });
  return {
    hands: view.seats.map((seat, number) => seat.groups.map((group) => place(group, number))),
    melds: view.melds.map((meld, number) => place(meld.cards, "table", number)),
    pile: place(view.discards?.slice(-2) ?? [], "pile"),
    list,
  };
}

// Sets `from` on each spot that was in view before. Of two equal cards, the one among the same cards stayed.
function follow(spots, earlier) {
  const likeness = (a, b) => (a.zone === b.zone) * 100 + a.mates.filter((card) => b.mates.includes(card)).length - Math.abs(a.meld - b.meld) / 100;
  const pairs = spots.list.flatMap((spot) => earlier.list.filter((old) => old.face === spot.face).map((old) => [likeness(spot, old), spot, old]));
  const taken = new Set();
  for (const [, spot, old] of pairs.sort((a, b) => b[0] - a[0])) {
    if (spot.from || taken.has(old)) continue;
    spot.from = old;
    taken.add(old);
  }
  for (const meld of spots.melds) markMoved(meld);
}

// A card has moved if it lay on the table, and not in the meld that most of its new one comes from.
function markMoved(meld) {
  const old = meld.filter((spot) => spot.from?.zone === "table");
  const together = (spot) => old.filter((other) => other.from.meld === spot.from.meld).length;
  const stayed = old.filter((spot) => 2 * together(spot) > spot.from.mates.length);
  for (const spot of old) spot.moved = !stayed.includes(spot);
}

function cardBoxes() {
  const boxes = new Map(all("[data-key]").map((node) => [node.dataset.key, node.firstChild.getBoundingClientRect()]));
  for (const seat of all(".seat")) boxes.set(seat.dataset.seat, (seat.querySelector(".hand > :last-child svg") ?? seat).getBoundingClientRect());
  return boxes.set("stock", document.querySelector("#stock .place")?.getBoundingClientRect());
}

// `boxes` is what `cardBoxes` gave before the table was drawn again.
function showFlights(view, spots, boxes) {
  const move = view.moves.at(-1);
  if (!move || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const unseen = boxes.get(move.from_stock ? "stock" : String(move.seat));
  const nodes = new Map(all("[data-key]").map((node) => [node.dataset.key, node.firstChild]));
  const paths = spots.list.filter((spot) => spot.from || spot.fresh).map((spot) => ({
    node: nodes.get(spot.key), start: spot.from ? boxes.get(spot.from.key) : unseen, far: spot.fresh || spot.moved,
  }));
  if (move.from_stock && !move.cards.length) {
    paths.push({ node: document.querySelector(`.seat.seat-${move.seat} .hand > :last-child svg`), start: unseen, far: true });
  }
  const timing = spots.list.some((spot) => spot.moved) ? REARRANGING : FLIGHT;
  const known = paths.filter(({ node, start }) => node && start?.width);
  for (const path of known) path.end = path.node.getBoundingClientRect();
  for (const path of known) if (path.end.width) (path.far ? fly : slide)(path, timing);
}

function slide({ node, start, end }, timing) {
  const [x, y] = [start.x - end.x, start.y - end.y];
  if (Math.hypot(x, y) > 1) node.animate({ transform: [`translate(${x}px, ${y}px)`, "none"] }, timing);
}

// A copy flies above the page, since the middle of the table cuts off what lies outside it.
function fly({ node, start, end }, timing) {
  const copy = node.cloneNode(true);
  Object.assign(copy.style, { left: `${end.x}px`, top: `${end.y}px`, width: `${end.width}px`, height: `${end.height}px` });
  byId("flights").append(copy);
  const transform = [`translate(${start.x - end.x}px, ${start.y - end.y}px) scale(${start.width / end.width})`, "none"];
  copy.animate({ transform }, timing).onfinish = () => copy.remove();
  node.parentNode.animate({ opacity: [0, 0] }, timing);
}
