"use strict";
// Small parts that every script builds with. Texts only ever become text nodes, so no name can be markup.

const SUITS = { c: ["\u2663", "clubs"], d: ["\u2666", "diamonds"], h: ["\u2665", "hearts"], s: ["\u2660", "spades"] };
const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
const JOKER = "Jo";

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const openDialog = () => document.querySelector("dialog[open]");
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, classes, ...children) {
  const node = document.createElement(tag);
  node.className = classes;
  node.append(...children);
  return node;
}

function button(label, action, classes = "") {
  const node = element("button", classes, label);
  node.addEventListener("click", action);
  return node;
}

function shape(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function signed(number, digits = 0) {
  const size = Math.abs(number).toFixed(digits);
  return (Number(size) ? (number < 0 ? "\u2212" : "+") : "") + size;
}

const badge = (seat) => element("span", `badge seat-${seat}`, seat);
const who = (view, seat) => Object.assign(element("bdi", `who seat-${seat}`, view.seats[seat].name), { title: view.seats[seat].whole_name });

// Our own sentences, never a name: `7h` becomes a card, `**this**` bold, `player 1` that seat's name and `{agent}` the name given.
function sentence(text, view, agent) {
  const pieces = text.split(/(\*\*.*?\*\*|\{agent\}|\b(?:[A2-9TJQK][cdhs]|Jo|player \d)\b)/).map((piece, place) => {
    if (place % 2 === 0) return piece;
    if (piece.startsWith("**")) return element("strong", "", sentence(piece.slice(2, -2), view));
    if (piece === "{agent}") return element("bdi", "", agent);
    if (piece.startsWith("player")) return view?.seats[piece.at(-1)] ? who(view, piece.at(-1)) : piece;
    if (piece === JOKER) return element("b", "", "joker");
    return element("b", `suit-${piece[1]}`, `${piece[0].replace("T", "10")}${SUITS[piece[1]][0]}\ufe0e`);
  });
  return element("span", "", ...pieces);
}

function cardName(card) {
  if (!card) return "hidden card";
  if (card.startsWith(JOKER)) return card === JOKER ? "joker" : `joker as the ${cardName(card.slice(-2))}`;
  return `${RANKS[card[0]] ?? card[0]} of ${SUITS[card[1]][1]}`;
}

// `kind` is "face", or "tile" for only the rank and the suit. A joker shows the card that it stands for.
function drawing(card, kind = "face") {
  const picture = shape("svg", { class: kind, role: "img", "aria-label": cardName(card) });
  picture.append(shape("use", { href: card ? `#${kind}-${card}` : "#face-hidden" }));
  return picture;
}
