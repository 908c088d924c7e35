// Steps through the views of a record.

const { speed, changes, sheet, results, value_notes: valueNotes, commentary } = JSON.parse(byId("data").textContent);
const RECENT_MOVES = 24, SPEEDS = [1, 2, 4, 0.5];

// A frame for each view. Its `step` is how many moves have been played, which a new deal does not add to.
const frames = [], hands = [], remarkAt = new Map(commentary?.remarks.map((remark) => [remark.step, remark]));
for (const [place, change] of changes.entries()) {
  const before = frames.at(-1), view = { ...before?.view, ...change }, isDeal = view.deal !== before?.view.deal;
  const step = (before?.step ?? 0) + !isDeal;
  if (isDeal) hands.push({ deal: view.deal, first: place, number: hands.length });
  hands.at(-1).last = place;
  frames.push({ view, step, hand: hands.at(-1), remark: isDeal ? null : remarkAt.get(step) });
  if (change.choice && change.choice.value !== null) before.value = { seat: change.choice.seat, points: change.choice.value };
}
const last = frames.length - 1, placesOf = (test) => frames.flatMap((frame, place) => (test(frame) ? [place] : []));
const marks = placesOf((frame) => frame.remark?.points), endings = placesOf((frame) => frame.view.result);
const chart = new Chart({ frames, hands, marks, sheet, results, valueNotes, goTo: jump });
let at = 0, timer = null, pace = SPEEDS[0], addressTimer = null;

function recentMoves() {
  const { first } = frames[at].hand;
  return frames.slice(Math.max(first, at + 1 - RECENT_MOVES), at + 1).flatMap(({ view }) => view.moves);
}

function marksLabel() {
  const { mark_name: name, no_marks: none } = commentary, index = marks.indexOf(at);
  if (!marks.length) return none;
  return index < 0 ? counted(marks.length, name) : `${capital(name)} ${index + 1} of ${marks.length}`;
}

// What the commentary says at this place.
function remarkNodes() {
  const { view, step, remark } = frames[at], words = (text) => sentence(text, view, commentary.agent);
  return [
    remark ? element("span", remark.points ? "pill remark mistake" : "pill remark", words(remark.text)) : "",
    commentary?.ending && step === frames[last].step ? element("span", "pill ending mistake", words(commentary.ending)) : "",
  ];
}

function goTo(place) {
  const from = at;
  at = Math.min(Math.max(place, 0), last);
  const { view, step, hand } = frames[at];
  byId("scrubber").value = at;
  byId("place").textContent = `Move ${step} of ${frames[last].step}`;
  byId("hand-place").textContent = `Deal ${hand.deal}`;
  if (commentary) byId("mistake-place").textContent = marksLabel();
  for (const node of all("#timeline .current")) node.classList.remove("current");
  byId("hands").children[hand.number].classList.add("current");
  byId("marks").children[marks.indexOf(at)]?.classList.add("current");
  for (const [id, target] of Object.entries(TARGETS)) byId(id).setAttribute("aria-disabled", target() === at);
  chart.show(at);
  const { turn } = frames[Math.max(at - 1, hand.first)].view; // That of the move on show, which may have ended it.
  showView({ ...view, turn, moves: recentMoves() }, sheet, { before: frames[at - 1]?.view, remarks: remarkNodes(), fly: at === from + 1 });
}

function setPlaying(playing) {
  clearTimeout(timer);
  timer = null;
  if (playing && at < last) {
    const beats = frames[at].view.result ? 6 : frames[at].remark?.points ? 4 : 1;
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
  "mistake-before": () => placeBefore(marks),
  "mistake-after": () => placeAfter(marks),
  "fall-after": () => placeAfter(chart.fallPlaces, chart.fallPlaces[0]),
};
const KEYS = {
  Home: TARGETS.first, ArrowLeft: TARGETS.back, ArrowRight: TARGETS.forward, End: TARGETS.last,
  "[": TARGETS["hand-before"], "]": TARGETS["hand-after"], M: TARGETS["mistake-before"], m: TARGETS["mistake-after"],
  F: () => placeBefore(chart.fallPlaces, chart.fallPlaces.at(-1)), f: TARGETS["fall-after"],
  PageUp: () => placeBefore(endings, 0), PageDown: () => placeAfter(endings, last),
};

for (const [id, target] of Object.entries(TARGETS)) byId(id).addEventListener("click", () => jump(target()));
byId("play").addEventListener("click", togglePlaying);
byId("speed").addEventListener("click", () => {
  pace = SPEEDS[(SPEEDS.indexOf(pace) + 1) % SPEEDS.length];
  byId("speed").textContent = `${pace}\u00d7`;
  if (timer) setPlaying(true);
});
byId("scrubber").addEventListener("input", (event) => jump(Number(event.target.value)));
addEventListener("hashchange", () => jump(readAddress()));

document.addEventListener("dialog-opened", () => setPlaying(false));

// Space presses a button that has the focus. So a click leaves the focus on none of the controls.
document.addEventListener("click", (event) => event.detail && event.target.closest("footer, #chart") && document.activeElement.blur());
document.addEventListener("keydown", (event) => {
  const isShortcut = event.metaKey || event.ctrlKey !== event.altKey; // Both at once are AltGr.
  const plays = event.key === " " && !event.target.matches("button");
  if (isShortcut || openDialog() || !(plays || event.key in KEYS)) return;
  event.preventDefault();
  if (plays) togglePlaying();
  else jump(KEYS[event.key]());
});

goToResult = (deal) => {
  byId("sheet").close();
  jump(hands.find((hand) => hand.deal === deal).last);
};
showTimeline({ frames, hands, marks, markName: commentary?.mark_name, goTo: jump });
byId("hand-steps").hidden = hands.length < 2;
byId("mistake-steps").hidden = !commentary || !(marks.length || commentary.no_marks);
if (commentary) byId("about").append(sentence(commentary.about, frames[0].view, commentary.agent));
document.addEventListener("drawn", () => document.querySelector(`.seat-${commentary?.agents_seat} .player`)?.append(element("span", "tag", "agent")));
at = readAddress();
goTo(at);
