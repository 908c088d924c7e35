// The selected cards, and which moves they would make. Whatever would make a legal move lights up.

const selected = new Set(); // The keys of cards.
let fitTogether = null; // Selected cards that the server has found can all be played to the table.

const selectedCards = () => [...selected].map((key) => key.split(/[#@]/)[0]).sort();
const isPlayable = (card) => state.legal.some(({ verb, cards }) => verb === "play" && cards[0] === card);

// The legal moves that take the selected cards, or no card. Several can be played to the table at once.
function fittingMoves() {
  const cards = selectedCards().join();
  const takes = (move) => [...move.cards].sort().join() === cards || (move.verb === "play" && fitTogether === cards);
  return state.legal.filter((move) => !move.cards.length || takes(move));
}

function select(keys) {
  selected.clear();
  for (const key of keys) selected.add(key);
  fitTogether = null;
  if (byId("on-set")) showActions();
  markReady();
  if (selected.size > 1 && selectedCards().every(isPlayable)) waitFor(checkFit(selectedCards()));
}

// Two decks hold each card twice.
function selectCards(cards) {
  const nodes = all("#near .card"), take = (card) => nodes.splice(nodes.findIndex((node) => node.dataset.card === card), 1)[0];
  select(cards.map((card) => take(card).dataset.key));
}

async function checkFit(cards) {
  const { fits } = await ask("/do/try", { ...stamp(), move: `play ${cards.join(" ")}` });
  if (fits && cards.join() === selectedCards().join()) fitTogether = cards.join();
  markReady();
}

function markReady() {
  if (!state || watching) return;
  const fitting = fittingMoves(), mark = (node, test) => node?.classList.toggle("ready", fitting.some(test));
  for (const verb in state.guidance?.buttons) mark(byId(`do-${verb}`), (move) => move.verb === verb && !warningFor(verb));
  for (const pile of all(".pile")) mark(pile, (move) => move.place === pile.id);
  all(".meld").forEach((meld, place) => mark(meld, (move) => move.meld === place));
  for (const card of all("#near .card")) {
    card.setAttribute("aria-pressed", selected.has(card.dataset.key));
    card.classList.toggle("idle", "play" in state.verbs && state.waits_for === "move" && !isPlayable(card.dataset.card));
  }
  setTabStops();
}

// What the person may have overlooked, if this button ends their turn.
function warningFor(verb) {
  if (!state.legal.some((move) => move.verb === verb && move.ends_turn)) return "";
  const isUnplayed = fittingMoves().some((move) => move.cards.length);
  return [isUnplayed && `You have selected ${selectedCards().join(" ")}, which is still in your hand.`, state.guidance.warnings[verb]].filter(Boolean).join(" ");
}
