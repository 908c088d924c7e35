// Steps through the views of a record.

const { speed, changes, sheet, value_notes: valueNotes, remarks } = JSON.parse(byId("data").textContent);
const RECENT_MOVES = 24, SPEEDS = [1, 2, 4, 0.5];

// A frame for each view. Its `step` is how many moves have been played, which a new deal does not add to.
const frames = [], hands = [], remarkAt = new Map(remarks?.map((remark) => [remark.step, remark]));
for (const [place, change] of changes.entries()) {
  const before = frames.at(-1), view = { ...before?.view, ...change }, isDeal = view.deal !== before?.view.deal;
  const step = (before?.step ?? 0) + !isDeal;
  if (isDeal) hands.push({ deal: view.deal, first: place, number: hands.length });
  hands.at(-1).last = place;
  frames.push({ view, step, hand: hands.at(-1), remark: isDeal ? null : remarkAt.get(step) });
  if (change.choice && change.choice.value !== null) before.value = { seat: change.choice.seat, points: change.choice.value };
}
const last = frames.length - 1, placesOf = (test) => frames.flatMap((frame, place) => (test(frame) ? [place] : []));
const mistakes = placesOf((frame) => frame.remark?.mistake), results = placesOf((frame) => frame.view.result);
const chart = new Chart(frames, sheet, valueNotes, jump);
let at = 0, timer = null, pace = SPEEDS[0], addressTimer = null;

function recentMoves() {
  const { first } = frames[at].hand;
  return frames.slice(Math.max(first, at + 1 - RECENT_MOVES), at + 1).flatMap(({ view }) => view.moves);
}

function goTo(place) {
  const from = at;
  at = Math.min(Math.max(place, 0), last);
  const { view, step, hand, remark } = frames[at], mistake = mistakes.indexOf(at);
  byId("scrubber").value = at;
  byId("place").textContent = `Move ${step} of ${frames[last].step}`;
  byId("hand-place").textContent = `Deal ${hand.deal}`;
  byId("mistake-place").textContent = mistake >= 0 ? `Mistake ${mistake + 1} of ${mistakes.length}` : mistakes.length ? counted(mistakes.length, "mistake") : "No clear mistake";
  document.querySelector("#hands .current")?.classList.remove("current");
  byId("hands").children[hand.number]?.classList.add("current");
  for (const [id, target] of Object.entries(TARGETS)) byId(id).setAttribute("aria-disabled", target() === at);
  chart.show(at);
  showView({ ...view, moves: recentMoves() }, sheet, { before: frames[at - 1]?.view, remark, fly: at === from + 1 });
}

function setPlaying(playing) {
  clearTimeout(timer);
  timer = null;
  if (playing && at < last) {
    const beats = frames[at].view.result ? 6 : frames[at].remark?.mistake ? 4 : 1;
    timer = setTimeout(() => {
      goTo(at + 1);
      setPlaying(true);
    }, (1000 * beats) / speed / pace);
  }
  byId("play").textContent = timer ? "Pause" : "Play";
  clearTimeout(addressTimer);
  if (!timer) addressTimer = setTimeout(writeAddress, 100); // Browsers limit how often it may change.
}

function togglePlaying() {
  if (!timer && at === last) goTo(0);
  setPlaying(!timer);
}

function jump(place) {
  goTo(place);
  setPlaying(false);
}

function writeAddress() {
  const { step, hand } = frames[at];
  if (location.protocol !== "about:") history.replaceState(null, "", at && at === hand.first ? `#deal=${hand.deal}` : `#step=${step}`);
}

// A number past the end goes to the end, and anything else that is not a place stays where it is.
function readAddress() {
  const [, kind, number] = location.hash.match(/^#(step|deal)=(\d+)$/) ?? [];
  const place = kind && frames.findIndex((frame) => (kind === "step" ? frame.step : frame.hand.deal) >= Number(number));
  return kind ? (place < 0 ? last : place) : at;
}

const placeBefore = (places, otherwise = at) => places.findLast((place) => place < at) ?? otherwise;
const placeAfter = (places, otherwise = at) => places.find((place) => place > at) ?? otherwise;

const TARGETS = { // Where each of these buttons leads.
  first: () => 0,
  back: () => Math.max(at - 1, 0),
  forward: () => Math.min(at + 1, last),
  last: () => last,
  "hand-before": () => hands[frames[at].hand.number - 1]?.first ?? at,
  "hand-after": () => hands[frames[at].hand.number + 1]?.first ?? at,
  "mistake-before": () => placeBefore(mistakes),
  "mistake-after": () => placeAfter(mistakes),
};
const KEYS = {
  Home: TARGETS.first, ArrowLeft: TARGETS.back, ArrowRight: TARGETS.forward, End: TARGETS.last,
  "[": TARGETS["hand-before"], "]": TARGETS["hand-after"], M: TARGETS["mistake-before"], m: TARGETS["mistake-after"],
  PageUp: () => placeBefore(results, 0), PageDown: () => placeAfter(results, last),
};

// A mark is for the pointer: keys and buttons reach the same places.
function mark(label, title, place, style) {
  const node = Object.assign(button(label, () => jump(place)), { title, tabIndex: -1 });
  node.setAttribute("aria-label", title);
  Object.assign(node.style, style);
  return node;
}

function markTimeline() {
  const share = (place) => `${(100 * place) / (last || 1)}%`;
  byId("scrubber").max = last;
  byId("hand-steps").hidden = byId("hands").hidden = hands.length < 2;
  byId("mistake-steps").hidden = !remarks;
  byId("marks").hidden = !mistakes.length;
  for (const hand of hands) byId("hands").append(mark(hand.deal, `Deal ${hand.deal}`, hand.first, { flexGrow: hand.last - hand.first + 1 }));
  for (const place of mistakes) byId("marks").append(mark("", `The mistake of move ${frames[place].step}`, place, { left: share(place) }));
}

for (const [id, target] of Object.entries(TARGETS)) byId(id).addEventListener("click", () => jump(target()));
byId("play").addEventListener("click", togglePlaying);
byId("speed").addEventListener("click", () => {
  pace = SPEEDS[(SPEEDS.indexOf(pace) + 1) % SPEEDS.length];
  byId("speed").textContent = `${pace}\u00d7`;
  if (timer) setPlaying(true);
});
byId("scrubber").addEventListener("input", (event) => jump(Number(event.target.value)));
addEventListener("hashchange", () => jump(readAddress()));

const isForThePage = (event) => !(event.metaKey || event.ctrlKey !== event.altKey || document.querySelector("dialog[open]")); // Both are AltGr.
document.addEventListener("keydown", (event) => {
  if (!isForThePage(event) || !(event.key === " " || event.key in KEYS)) return;
  event.preventDefault();
  if (event.key === " ") togglePlaying();
  else jump(KEYS[event.key]());
});
document.addEventListener("keyup", (event) => event.key === " " && isForThePage(event) && event.preventDefault()); // Or a button would click.

goToResult = (deal) => {
  byId("sheet").close();
  jump(hands.find((hand) => hand.deal === deal).last);
};
markTimeline();
at = readAddress();
goTo(at);
