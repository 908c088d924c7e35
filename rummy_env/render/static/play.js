// Sends the person's clicks as moves. The server says which are legal, and why others are not.

const NO_SERVER = "The server does not answer. Is rummy play still running";
const RESTARTED = "rummy play was started again, and this is its game. No move was made";
const SETTLING = 0.6; // Seconds in which new buttons take no click, so that none meant for the old ones lands there.
const selected = new Set(); // The keys of cards.
let state = null, working = Promise.resolve(); // The server's last answer, and the showing of it.
let busy = false, watching = false; // An answer is awaited or being shown; the table is not yet as it says.
let hurry = false, closed = false;

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
const stamp = () => ({ session: state.session, step: state.step });
const selectedCards = () => [...selected].map((key) => key.split(/[#@]/)[0]);
const lastView = () => state.views.at(-1);

function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return fetch(path, body && post).then((response) => response.json()).catch(() => null);
}

function say(kind, ...content) {
  if (closed) return;
  byId("message").className = kind;
  byId("message").replaceChildren(...content);
}

// One answer at a time is awaited and shown.
function take(answering) {
  const setBusy = (value) => document.body.setAttribute("aria-busy", (busy = value));
  setBusy(true);
  working = answering.then((answer) => (answer ? receive(answer) : say("problem", `${NO_SERVER}?`))).finally(() => setBusy(false));
}

function send(command, more = {}) {
  if (!busy && state) take(ask(`/do/${command}`, { ...stamp(), ...more }));
}

const move = (...words) => send("move", { move: words.join(" ") });

async function receive(answer) {
  const earlier = state, restarted = earlier && earlier.session !== answer.session;
  const changed = restarted || answer.step !== earlier?.step;
  state = answer;
  if (changed) await showMoves(restarted || answer.problem ? undefined : earlier?.views.at(-1));
  if (closed) return;
  if (answer.hint) showHint(answer.hint);
  if (restarted || answer.problem) say("problem", sentence(`${restarted ? RESTARTED : answer.problem}.`, lastView()));
  markReady();
  if (changed && earlier) focusOn("#arrange, .naming", "#near .fresh", ".pile.ready", "#actions .ready", findAgain(lastFocused), "#near .card");
  if (changed && earlier && (restarted || state.waits_for !== "move")) await pause(SETTLING);
}

async function showMoves(before) {
  selected.clear();
  watching = true;
  for (const [place, view] of state.views.entries()) {
    const isQuick = view.moves.at(-1)?.seat === view.viewer || (view.fresh.length && before?.fresh.length && !before.moved.length);
    if (place && !hurry) await pause((isQuick ? 0.5 : 1) / state.speed); // One's own moves, and a string of plays.
    if (closed) return;
    showView(view, state.sheet, { before: view.moves.length ? before : undefined, clickable: true, fly: !hurry });
    say("", view.mover === null || view.mover === view.viewer ? "" : sentence(`player ${view.mover} is playing\u2026`, view));
    before = view;
  }
  watching = false;
  showActions();
  showPrompt();
}

function showPrompt() {
  const ended = state.waits_for === "deal" ? "This hand is over." : "The game is over.";
  say("", sentence(state.guidance?.prompt ?? ended, lastView()));
}

function action(id, label, press, classes = "") {
  return Object.assign(button(label, press, classes), { id });
}

function moveButtons() {
  const { buttons, best } = state.guidance;
  const arrange = best ? [action("arrange", "Arrange best", () => send("arrange"), "move ready")] : [];
  const back = state.can_take_back ? [action("take-back", "Take back", () => send("take-back"), "move")] : [];
  const names = state.legal.filter(({ verb }) => verb === "name").map(({ cards: [card] }) =>
    action(`name-${card}`, sentence(card), () => move("name", card), "naming"));
  return [...arrange, ...back, ...names, ...Object.entries(buttons).map(([verb, label]) => action(`do-${verb}`, label, () => press(verb), "move"))];
}

function showActions() {
  const buttons = {
    move: moveButtons,
    deal: () => [action("deal", "Next hand", () => send("deal"), "ready")],
    game: () => [
      action("findings-open", "Review my moves", showReview, "ready"),
      action("review", "Replay", () => window.open("/replay")),
      action("again", "Play again", () => send("new")),
    ],
  };
  byId("actions").replaceChildren(...buttons[state.waits_for]());
}

const isPlayable = (card) => state.legal.some(({ verb, cards }) => verb === "play" && cards[0] === card);

// The legal moves that take the selected cards, or no card. Any number can be played to the table at once.
function fittingMoves() {
  const cards = selectedCards().sort(), playable = cards.length && cards.every(isPlayable);
  return state.legal.filter((legal) => (legal.verb === "play" ? playable : !legal.cards.length || [...legal.cards].sort().join() === cards.join()));
}

const wouldWaste = () => state.guidance?.best?.leaves < state.guidance?.best?.instead_of;

function press(verb) {
  const places = fittingMoves().filter((legal) => legal.verb === verb).map((legal) => legal.place);
  if (verb === "layoff" && places.length > 1) return askWhere(places);
  if (verb === "pass" && places.length && wouldWaste()) {
    const { leaves, instead_of: kept } = state.guidance.best;
    if (!confirm(`This leaves you with deadwood ${kept}, and you could get down to ${leaves}. Stop here all the same?`)) return;
  }
  move(verb, ...(verb === "draw" ? ["stock"] : state.verbs[verb] ? selectedCards() : []));
}

function askWhere(places) {
  const [card] = selectedCards();
  say("", sentence(`${card} fits both melds that are lit. Click one of them, or a button.`));
  byId("actions").replaceChildren(...places.map((place) => action(`on-${place}`, `On the ${place}`, () => move("layoff", card, place), "ready")));
  focusOn("#actions button");
}

// Lights up whatever would now make a legal move.
function markReady() {
  if (!state || watching) return;
  const fitting = fittingMoves(), mark = (node, test) => node?.classList.toggle("ready", fitting.some(test));
  for (const verb in state.verbs) mark(byId(`do-${verb}`), (legal) => legal.verb === verb && !(verb === "pass" && wouldWaste()));
  for (const pile of all(".pile")) mark(pile, (legal) => legal.place === pile.id);
  all(".meld").forEach((meld, place) => mark(meld, (legal) => legal.meld === place));
  const dims = "play" in state.verbs && state.legal.length > 1;
  for (const card of all("#near .card")) {
    card.setAttribute("aria-pressed", selected.has(card.dataset.key));
    card.classList.toggle("idle", dims && !isPlayable(card.dataset.card));
  }
  setTabStops();
}

function select(keys) {
  selected.clear();
  for (const key of keys) selected.add(key);
  if (byId("on-set")) showActions();
}

function showHint({ agent, best, moves, words }) {
  select((best.verb === "name" ? [] : best.cards).map((card) => document.querySelector(`#near [data-card="${card}"]`)?.dataset.key).filter(Boolean));
  const label = state.guidance.buttons[best.verb];
  words[0] = { Done: "stop here", Pass: "pass" }[label] ?? words[0];
  const [first, ...others] = moves.map(([, figure], place) => (figure ? `${words[place]} (${figure})` : words[place])).filter((text, place) => !place || !text.endsWith("(0.0%)"));
  say("hint", element("bdi", "", agent), " would ", element("strong", "", sentence(first)), sentence(`${others.length ? `, or else ${others.join(", or ")}` : ""}.`));
}

function clickTable({ target }) {
  const key = target.closest("#near .card")?.dataset.key, pile = target.closest(".pile"), meld = target.closest(".meld");
  if (busy || !state || state.waits_for !== "move") return;
  if (key) {
    select(selected.has(key) ? [...selected].filter((other) => other !== key) : [...selected, key]);
    showPrompt();
    markReady();
  } else if (pile?.id === "discard" && selected.size && !pile.matches(".ready")) {
    move("discard", ...selectedCards());
  } else if (pile) {
    move("draw", pile.id);
  } else if (meld && "layoff" in state.verbs) {
    move("layoff", ...selectedCards(), "on", meld.querySelector(".card").dataset.card);
  }
}

const mayLeave = () => state && (state.waits_for === "game" || confirm("Leave this game?"));

async function newGame() {
  if (!mayLeave()) return;
  hurry = true;
  await working;
  hurry = false;
  send("new");
}

async function quit() {
  if (!mayLeave()) return;
  const answer = await ask("/do/quit", stamp());
  if (answer?.views) return take(Promise.resolve(answer)); // It was meant for an earlier server.
  say("", "The game is closed, and this tab can be too.");
  closed = byId("table").inert = byId("actions").hidden = byId("commands").hidden = true;
}

function save() {
  if (state?.waits_for === "game") Object.assign(element("a", ""), { href: "/record", download: "" }).click();
  else say("problem", "A record shows every card, so save it when the game is over. With --out, rummy play keeps one as you go.");
}

// On coming back to this tab: another may have played, or the server may be a new one.
async function catchUp() {
  if (busy || closed || !state || document.hidden) return;
  const known = state, answer = await ask("/state");
  if (answer && !busy && known === state && (answer.session !== state.session || answer.step !== state.step)) take(Promise.resolve(answer));
}

// The second click of a double click is for nothing: what it was aimed at may be gone. Nor is one for a move while busy.
document.addEventListener("click", (event) => {
  const isMove = event.target.closest("#actions, .pile, .meld");
  if ((event.detail > 1 && (isMove || event.target.closest("footer"))) || (busy && isMove)) event.stopPropagation();
}, true);
document.addEventListener("drawn", markReady);
document.addEventListener("visibilitychange", catchUp);
addEventListener("focus", catchUp);
byId("table").addEventListener("click", clickTable);
byId("hint").addEventListener("click", () => send("hint"));
byId("save").addEventListener("click", save);
byId("new").addEventListener("click", newGame);
byId("quit").addEventListener("click", quit);

take(ask("/state"));
