"use strict";
// Draws a view of the table. Texts only ever become text nodes, so no name can be markup.

const SUITS = { c: ["\u2663", "clubs"], d: ["\u2666", "diamonds"], h: ["\u2665", "hearts"], s: ["\u2660", "spades"] };
const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
const byId = (id) => document.getElementById(id);

function element(tag, classes, ...children) {
  const node = document.createElement(tag);
  node.className = classes;
  node.append(...children);
  return node;
}

function shape(tag, attributes = {}) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function signed(number, digits = 0) {
  return (number < 0 ? "\u2212" : "+") + Math.abs(number).toFixed(digits);
}

function withSuits(text) {
  const pieces = text.split(/\b([A2-9TJQK][cdhs])\b/).map((piece, place) =>
    place % 2 ? element("b", `suit-${piece[1]}`, `${piece[0].replace("T", "10")}${SUITS[piece[1]][0]}\ufe0e`) : piece);
  return element("span", "", ...pieces);
}

function drawing(card, kind = "face") {
  const picture = shape("svg", { class: kind, role: "img" });
  picture.setAttribute("aria-label", card ? `${RANKS[card[0]] ?? card[0]} of ${SUITS[card[1]][1]}` : "hidden card");
  picture.append(shape("use", { href: card ? `#${kind}-${card}` : "#back" }));
  return picture;
}

function cardNode(card, view, tag = "span") {
  const node = element(tag, "card", drawing(card));
  if (card) node.dataset.card = card;
  node.classList.toggle("fresh", view.moves.at(-1)?.cards.includes(card) ?? false);
  return node;
}

function badge(seat) {
  return element("span", `badge seat-${seat}`, seat);
}

function seatNode(view, number, clickable) {
  const seat = view.seats[number];
  const groups = [...seat.groups, Array(seat.hidden).fill(null)].filter((group) => group.length);
  const cards = groups.flatMap((group, place) => [
    ...(place ? [element("i", "gap")] : []),
    ...group.map((card) => cardNode(card, view, clickable ? "button" : "span")),
  ]);
  const points = seat.points ? element("b", seat.points > 0 ? "gain" : "loss", signed(seat.points)) : "";
  const name = element("span", "name", seat.name);
  name.title = seat.name;
  const score = element("span", "score", element("small", "", "score "), seat.score);
  const node = element("section", `seat seat-${number}`,
    element("header", "", badge(number), name, points, score),
    element("div", "hand", ...(cards.length ? cards : [element("span", "empty", "No cards left")])));
  node.classList.toggle("to-move", number === view.mover);
  node.classList.toggle("winner", seat.points > 0);
  return node;
}

function meldNode(view, meld, tag) {
  const node = element(tag, "meld");
  node.dataset.place = meld.kind;
  meld.cards.forEach((card, place) => {
    const player = meld.played_by[place];
    if (player !== meld.played_by[place - 1]) {
      const label = element("span", `tag seat-${player}`, player);
      label.title = `Played by ${view.seats[player].name}`;
      node.append(element("span", player === meld.owner ? "part" : "part laid-off", element("span", "fan"), label));
    }
    node.lastChild.firstChild.append(cardNode(card, view));
  });
  return node;
}

function pileNode(id, label, cards, tag) {
  const node = element(tag, "pile", element("span", "label", label), element("span", "place", ...cards));
  node.id = id;
  return node;
}

function captionNodes(view) {
  const move = view.moves.at(-1);
  const seat = move?.seat ?? view.mover;
  const name = seat === null ? null : element("span", `who seat-${seat}`, view.seats[seat].name);
  return [
    ...(name ? [element("span", "pill", name, " ", withSuits(move?.text ?? "to move"))] : []),
    ...[view.result, view.match_result].filter(Boolean).map((text) => element("span", "pill result", text)),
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
    return element("div", move === choice.move ? "odds chosen" : "odds", withSuits(move), percent, element("div", "bar", bar));
  });
  const title = element("h3", "", element("span", "who", view.seats[choice.seat].name), " last choice");
  byId("choice").replaceChildren(title, ...rows);
  if (choice.value === null) return;
  const value = element("b", choice.value < 0 ? "loss" : "gain", signed(choice.value, 1));
  byId("choice").append(element("div", "value", "Value estimate", value));
}

// With `clickable`, the viewer's cards, the piles and the melds are buttons. With `fly`, the last move is shown.
function showView(view, { clickable = false, fly = false } = {}) {
  const starts = fly ? flightStarts(view) : [];
  const own = view.viewer ?? 0, count = view.seats.length, tag = clickable ? "button" : "div";
  const others = Array.from({ length: count - 1 }, (_, steps) => (own + 1 + steps) % count);
  byId("table").className = `players-${count}`;
  byId("far").replaceChildren(...others.map((number) => seatNode(view, number, false)));
  byId("near").replaceChildren(seatNode(view, own, clickable));
  byId("caption").replaceChildren(...captionNodes(view));
  byId("piles").replaceChildren(
    pileNode("stock", `Stock ${view.stock}`, view.stock ? [cardNode(null, view)] : [], tag),
    pileNode("discard", `Discards ${view.discards.length}`, view.discards.slice(-2).map((card) => cardNode(card, view)), tag),
    element("div", "tiles", ...view.discards.map((card) => drawing(card, "tile"))));
  const melds = view.melds.map((meld) => meldNode(view, meld, tag));
  byId("melds").replaceChildren(...(melds.length ? melds : [element("span", "empty", "No melds")]));
  byId("melds").classList.toggle("crowded", melds.length > 8);
  byId("title").textContent = document.title = view.title;
  byId("status").textContent = `Deal ${view.deal} \u00b7 Turn ${view.turn}`;
  byId("details").replaceChildren(...view.details.flatMap(([label, text]) => [element("dt", "", label), element("dd", "", text)]));
  byId("moves").replaceChildren(...view.moves.map((move) => element("li", "", badge(move.seat), withSuits(move.text))).reverse());
  showChoice(view);
  for (const [card, start] of starts) flyFrom(start, placeOf(card, view));
}

// A card that does not show stands for the last of its player's hand.
function placeOf(card, view) {
  return document.querySelector(`[data-card="${card}"] svg`)
    ?? document.querySelector(`.seat.seat-${view.moves.at(-1).seat} .card:last-child svg`);
}

function flightStarts(view) {
  const move = view.moves.at(-1);
  if (!move || matchMedia("(prefers-reduced-motion: reduce)").matches) return [];
  const cards = move.from_stock ? [move.cards[0]] : move.cards;
  const start = (card) => (move.from_stock ? document.querySelector("#stock .place") : placeOf(card, view));
  return cards.filter(start).map((card) => [card, start(card).getBoundingClientRect()]);
}

function flyFrom(start, node) {
  if (!node) return;
  const end = node.getBoundingClientRect();
  const transform = [`translate(${start.x - end.x}px, ${start.y - end.y}px)`, "none"];
  node.animate({ transform, zIndex: [5, 5] }, { duration: 280, easing: "ease-in-out" });
}
