// Sends the person's clicks as moves. The server says which are legal, and why others are not.

const SETTLING = 0.6; // Seconds in which new buttons take no click, so that none meant for the old ones lands there.
let state = null, working = Promise.resolve(); // The server's last answer, and the showing of it.
let busy = false, watching = false; // An answer is awaited or being shown; the table is not yet as it says.
let hurry = false, closed = false, waits = 0;

const stamp = () => ({ step: state.step });
const lastView = () => state?.views.at(-1);
const sayProblem = (problem) => say("problem", sentence(`${problem}.`, lastView()));

function say(kind, ...content) {
  if (closed) return;
  byId("message").className = kind;
  byId("message").replaceChildren(...content);
}

// The page says that it is busy until all such promises are settled.
function waitFor(promise) {
  const count = (change) => document.body.setAttribute("aria-busy", (waits += change) > 0);
  count(1);
  return promise.finally(() => count(-1));
}

// One answer at a time is awaited and shown.
function take(answering) {
  busy = true;
  working = waitFor(answering.then(receive).finally(() => (busy = false)));
}

function send(command, more = {}) {
  if (!busy && state) take(ask(`/do/${command}`, { ...stamp(), ...more }));
}

const move = (...words) => send("move", { move: words.join(" ") });

// An answer with no views is only a problem.
async function receive(answer) {
  const earlier = state, changed = answer.views && answer.step !== earlier?.step;
  if (answer.views) state = answer;
  if (changed) await showMoves(answer.problem ? undefined : earlier?.views.at(-1));
  if (closed) return;
  if (answer.hint) showHint(answer.hint);
  if (answer.problem) sayProblem(answer.problem);
  markReady();
  if (changed && earlier) focusOn("#arrange, .naming", "#near .fresh", ".pile.ready", "#actions .ready", findAgain(lastFocused), "#near .card");
  if (changed && earlier && state.waits_for !== "move") await pause(SETTLING);
}

async function showMoves(before) {
  if (lastView().moves.at(-1)?.text !== "knocked" || lastView().result) selected.clear(); // A discard follows a knock.
  fitTogether = null;
  watching = true;
  for (const [place, view] of state.views.entries()) {
    const isQuick = view.moves.at(-1)?.seat === view.viewer || (view.fresh.length && before?.fresh.length && !before.moved.length);
    if (place && !hurry) await pause((isQuick ? 0.5 : 1) / state.speed); // One's own moves, and a string of plays.
    while (place && openDialog()) await pause(0.1);
    if (closed) return;
    const sheet = { ...state.sheet, rows: state.sheet.rows.filter((row) => row.deal < view.deal || view.result) };
    showView(view, sheet, { before: view.moves.length ? before : undefined, clickable: true, fly: !hurry });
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
      action("review", "Replay", () => window.open(addressOf("/replay", state.game))),
      action("again", "Play again", () => send("new")),
    ],
  };
  byId("actions").replaceChildren(...buttons[state.waits_for]());
}

function press(verb) {
  const fitting = fittingMoves().filter((legal) => legal.verb === verb), warning = warningFor(verb);
  if (warning && !confirm(`${sentence(warning).textContent} Press ${state.guidance.buttons[verb]} all the same?`)) return;
  if (verb === "layoff" && fitting.length > 1) askWhere(fitting.map((legal) => legal.place));
  else if (verb === "extend") extendMeld(fitting[0]?.meld);
  else move(verb, ...(verb === "draw" ? ["stock"] : state.verbs[verb] ? selectedCards() : []));
}

const extendMeld = (meld) => send("extend", { move: selectedCards().join(" "), meld });

function askWhere(places) {
  const [card] = selectedCards();
  say("", sentence(`${card} fits both melds that are lit. Click one of them or a button, or press Escape.`));
  byId("actions").replaceChildren(...places.map((place) => action(`on-${place}`, `On the ${place}`, () => move("layoff", card, place), "ready")));
  focusOn("#actions button");
}

function showHint({ agent, cards, words: [first, ...others] }) {
  selectCards(cards);
  say("hint", sentence(`{agent} would **${first}**${others.length ? `, or else ${others.join(", or ")}` : ""}.`, lastView(), agent));
}

function clickMeld(meld) {
  const place = all(".meld").indexOf(meld);
  if (state.legal.some((legal) => legal.verb === "extend" && legal.meld === place)) extendMeld(place);
  else move("layoff", ...selectedCards(), "on", ...lastView().melds[place].cards);
}

function clickTable({ target }) {
  const key = target.closest("#near .card")?.dataset.key, pile = target.closest(".pile"), meld = target.closest(".meld");
  if (busy || !state || state.waits_for !== "move") return;
  if (key) {
    select(selected.has(key) ? [...selected].filter((other) => other !== key) : [...selected, key]);
    showPrompt();
  } else if (pile?.id === "discard" && selected.size && !pile.matches(".ready")) {
    move("discard", ...selectedCards());
  } else if (pile) {
    move("draw", pile.id);
  } else if (meld && "layoff" in state.verbs) {
    clickMeld(meld);
  }
}

// While the last moves are being shown, the server has a result that the person has not seen.
const mayLeave = () => state && ((state.waits_for === "game" && !watching) || confirm("Leave this game before its result?"));

async function newGame() {
  if (!mayLeave()) return;
  hurry = true;
  await working;
  hurry = false;
  send("new");
}

async function quit() {
  if (!mayLeave()) return;
  await ask("/do/quit", {});
  say("", "The game is closed, and this tab can be too.");
  closed = byId("table").inert = byId("actions").hidden = byId("commands").hidden = true;
}

async function save() {
  if (state?.waits_for !== "game") return sayProblem("A record shows every card, so save it when the game is over. With --out, rummy play keeps one as you go");
  const { problem } = await downloadRecord(state.game);
  if (problem) sayProblem(`The record was not saved. ${problem}`);
}

// On coming back to this tab: another may have played, or the server may be a new one.
async function catchUp() {
  if (busy || closed || !state || document.hidden) return;
  const known = state, answer = await ask("/state");
  if (!busy && known === state && answer.step !== state.step) take(Promise.resolve(answer));
}

// The second click of a double click is for nothing: what it was aimed at may be gone. Nor is one for a move while busy.
document.addEventListener("click", (event) => {
  const isMove = event.target.closest("#actions, .pile, .meld");
  if ((event.detail > 1 && (isMove || event.target.closest("footer"))) || (busy && isMove)) event.stopPropagation();
}, true);
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || busy || openDialog() || state?.waits_for !== "move") return;
  select([]);
  showPrompt();
  focusOn(findAgain(lastFocused), "#near .card");
});
document.addEventListener("drawn", markReady);
document.addEventListener("visibilitychange", catchUp);
addEventListener("focus", catchUp);
byId("table").addEventListener("click", clickTable);
byId("hint").addEventListener("click", () => send("hint"));
byId("save").addEventListener("click", save);
byId("new").addEventListener("click", newGame);
byId("quit").addEventListener("click", quit);

take(ask("/state"));
