// The keyboard. The piles, the hand and the buttons are rows: Tab stops once in the hand, and arrows go along.

const ROWS = [".pile, .meld.ready", "#near .card", "#actions button"];

const nameOf = (node) => node.id || node.dataset.key;
const findAgain = (name) => all(ROWS.join()).find((node) => nameOf(node) === name);
let lastFocused = null; // By name, since the table is made anew at each move.

function setTabStops() {
  const cards = all("#near .card"), stop = cards.find((card) => nameOf(card) === lastFocused) ?? cards[0];
  for (const card of cards) card.tabIndex = card === stop ? 0 : -1;
  for (const meld of all("button.meld")) meld.tabIndex = meld.matches(".ready") ? 0 : -1;
}

// Puts the focus on the first of these that is there, unless the person has taken it elsewhere.
function focusOn(...choices) {
  const active = document.activeElement;
  if (active !== document.body && !active.matches(ROWS.join())) return;
  choices.map((choice) => (typeof choice === "string" ? document.querySelector(choice) : choice)).find(Boolean)?.focus({ preventScroll: true });
}

function stepFrom(node, key) {
  const rows = ROWS.map(all).filter((row) => row.length), row = rows.findIndex((nodes) => nodes.includes(node));
  if (row < 0) return findAgain(lastFocused) ?? document.querySelector("#near .card");
  const along = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (along) return rows[row].at((rows[row].indexOf(node) + along) % rows[row].length);
  const next = rows.at((row + (key === "ArrowUp" ? -1 : 1)) % rows.length);
  return next.find((other) => other.matches(".ready, [aria-pressed=true]")) ?? next[0];
}

// Of two buttons with one letter, such as Play and Pass, the one that takes cards if any are selected.
function buttonFor(letter) {
  const nodes = all("#actions .move, #hint").filter((node) => node.textContent[0] === letter || (letter === "P" && node.id === "do-pass"));
  return nodes.find((node) => Boolean(state?.verbs[node.id.replace("do-", "")]) === selected.size > 0) ?? nodes[0];
}

document.addEventListener("focusin", ({ target }) => {
  if (target.matches(ROWS.join())) lastFocused = nameOf(target);
  setTabStops();
});
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey || openDialog()) return;
  if (event.key.startsWith("Arrow")) {
    event.preventDefault();
    stepFrom(event.target, event.key)?.focus();
  } else if (event.repeat) {
    if (event.key !== "Tab") event.preventDefault(); // A key that is held would press whatever comes next.
  } else if (/^[a-z]$/i.test(event.key)) {
    buttonFor(event.key.toUpperCase())?.click();
  }
});
