// Follows each card from one view to the next, and shows it on its way.

const FLIGHT = { duration: 300, easing: "ease-in-out" };
const REARRANGING = { duration: 600, easing: "ease-in-out" };

const faceOf = (card) => card.split("=")[0];

// Every card that shows, with a key such as `7h#2@table`, since two decks hold each card twice.
function spotsOf(view) {
  const copies = {}, list = [];
  const place = (cards, zone, keys) => cards.map((card, index) => {
    const face = faceOf(card), copy = (copies[face + zone] = (copies[face + zone] ?? 0) + 1);
    const key = keys?.[index] ?? (copy > 1 ? `${face}#${copy}` : face);
    list.push({ card, face, key: `${key}@${zone}`, fresh: keys && view.fresh.includes(key), moved: keys && view.moved.includes(key) });
    return list.at(-1);
  });
  return {
    hands: view.seats.map((seat, number) => seat.groups.map((group) => place(group, number))),
    melds: view.melds.map((meld) => place(meld.cards, "table", meld.keys)),
    pile: place(view.discards?.slice(-2) ?? [], "pile"),
    list,
  };
}

// The same, with `from` for each card that showed in `before`, and `fresh` for those that the last move brought.
function followedSpots(view, before) {
  const spots = spotsOf(view), move = view.moves.at(-1), earlier = before?.deal === view.deal ? spotsOf(before).list : [];
  const gone = earlier.filter((old) => !spots.list.some((spot) => spot.key === old.key));
  const unmarked = new Set(move?.cards);
  for (const spot of spots.list) {
    const stayed = earlier.find((old) => old.key === spot.key), origin = gone.findIndex((old) => old.face === spot.face);
    spot.from = stayed ?? (origin < 0 ? null : gone.splice(origin, 1)[0]);
    spot.arrived = !stayed && Boolean(spot.from || move?.cards.includes(spot.face));
    const isLookalike = !view.discards && !(move?.from_stock && spot.key.endsWith(`@${move.seat}`));
    spot.fresh ||= !stayed && !isLookalike && unmarked.delete(spot.face);
  }
  return spots;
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
  const paths = spots.list.filter((spot) => spot.from || spot.arrived).map((spot) => ({
    node: nodes.get(spot.key), start: spot.from ? boxes.get(spot.from.key) : unseen, far: spot.arrived || spot.moved,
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
