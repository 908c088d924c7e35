// Sends the person's clicks as moves. The server says which are legal, and why others are not.

const LABELS = { layoff: "Lay off" };
const selected = new Set();
let state = null, busy = false;

const labelOf = (verb) => LABELS[verb] ?? verb[0].toUpperCase() + verb.slice(1);
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

function say(kind, ...content) {
  byId("message").className = kind;
  byId("message").replaceChildren(...content);
}

async function request(path, body) {
  if (busy) return;
  setBusy(true);
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const answer = await fetch(path, body && post).then((response) => response.json()).catch(() => null);
  if (answer) await receive(answer);
  else say("problem", "The server does not answer. Is rummy play still running?");
  setBusy(false);
}

const send = (command, more = {}) => request(`/do/${command}`, { step: state.step, ...more });
const move = (...words) => send("move", { move: words.join(" ") });

function setBusy(value) {
  busy = value;
  document.body.setAttribute("aria-busy", value);
}

async function receive(answer) {
  if (!answer.views) return leave();
  const changed = answer.step !== state?.step;
  state = answer;
  if (changed) await showMoves(answer.views);
  if (answer.hint) showHint(answer.hint);
  if (answer.problem) say("problem", withSuits(`${answer.problem}.`));
  markReady();
}

async function showMoves(views) {
  selected.clear();
  say("", "");
  for (const [place, view] of views.entries()) {
    if (place) await pause(1 / state.speed);
    showView(view, { clickable: true, fly: true });
  }
  showActions();
  say("", prompt());
}

function leave() {
  document.querySelector("footer").replaceChildren(element("p", "", "The game is closed, and this tab can be too."));
  byId("table").inert = true;
}

function prompt() {
  if (state.waits_for !== "move") return state.waits_for === "deal" ? "This hand is over." : "The game is over.";
  const verbs = [...new Set(state.legal.map((legal) => legal.verb))];
  const piles = state.legal.filter((legal) => legal.verb === "draw").map((legal) => (legal.place === "stock" ? "the stock" : "the top discard"));
  const labels = (withCards) => verbs.filter((verb) => verb !== "draw" && state.verbs[verb] === withCards).map((verb) => labelOf(verb).toLowerCase());
  const ways = [
    piles.length && `click ${piles.join(" or ")} to draw`,
    labels(true).length && `select cards to ${labels(true).join(" or ")}`,
    ...labels(false),
  ];
  return `Your turn: ${ways.filter(Boolean).join(", or ")}.`;
}

function button(id, label, action, classes = "") {
  const node = element("button", classes, label);
  node.id = id;
  node.addEventListener("click", action);
  return node;
}

function showActions() {
  const verbs = Object.keys(state.verbs).filter((verb) => verb !== "draw");
  const actions = {
    move: () => verbs.map((verb) => button(`do-${verb}`, labelOf(verb), () => move(verb, ...(state.verbs[verb] ? selected : [])))),
    deal: () => [button("deal", "Next hand", () => send("deal"), "ready")],
    game: () => [
      button("again", "Play again", () => send("new"), "ready"),
      ...(isOver() ? [button("review", "Replay with all cards", () => window.open("/replay"))] : []),
    ],
  };
  byId("actions").replaceChildren(...actions[state.waits_for]());
}

const isOver = () => state.waits_for === "game" && state.views.at(-1).mover === null;

// Lights up whatever would now make a legal move.
function markReady() {
  const fitting = state.legal.filter(({ cards }) => !cards.length || (cards.length === selected.size && cards.every((card) => selected.has(card))));
  const mark = (node, test) => node?.classList.toggle("ready", fitting.some(test));
  for (const verb in state.verbs) mark(byId(`do-${verb}`), (legal) => legal.verb === verb);
  for (const pile of document.querySelectorAll(".pile")) mark(pile, (legal) => legal.place === pile.id);
  for (const card of document.querySelectorAll("#near .card")) card.setAttribute("aria-pressed", selected.has(card.dataset.card));
}

function showHint({ agent, best, moves }) {
  selected.clear();
  for (const card of best.cards) selected.add(card);
  const [first, ...others] = moves.map(([text, figure]) => (figure ? `${text} (${figure})` : text));
  say("hint", `${agent} would `, element("strong", "", withSuits(first)), withSuits(others.length ? `, or else ${others.join(", ")}` : ""));
}

byId("table").addEventListener("click", ({ target }) => {
  const card = target.closest("#near .card")?.dataset.card, pile = target.closest(".pile"), meld = target.closest(".meld");
  if (busy || !state) return;
  if (card) {
    if (!selected.delete(card)) selected.add(card);
    markReady();
  } else if (pile?.id === "discard" && selected.size && !pile.matches(".ready")) {
    move("discard", ...selected);
  } else if (pile) {
    move("draw", pile.id);
  } else if (meld) {
    move("layoff", ...selected, meld.dataset.place);
  }
});
byId("hint").addEventListener("click", () => send("hint"));
byId("quit").addEventListener("click", () => (isOver() || confirm("Leave this game?")) && send("quit"));
byId("new").addEventListener("click", () => (isOver() || confirm("Leave this game?")) && send("new"));
byId("save").addEventListener("click", () => {
  if (isOver()) Object.assign(element("a", ""), { href: "/record", download: "" }).click();
  else say("problem", "A record shows every card, so save it when the game is over. With --out, rummy play keeps one as you go.");
});

request("/state");
