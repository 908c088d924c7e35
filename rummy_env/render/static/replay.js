// Steps through the views of a record.

const { speed, changes } = JSON.parse(byId("data").textContent);
const views = [];
for (const change of changes) views.push({ ...views.at(-1), ...change });
const last = views.length - 1;
const RECENT_MOVES = 24;
let at = 0, timer = null;

function recentMoves() {
  const recent = views.slice(Math.max(0, at + 1 - RECENT_MOVES), at + 1);
  return recent.filter((view) => view.deal === views[at].deal).flatMap((view) => view.moves);
}

function goTo(place) {
  const before = at;
  at = Math.min(Math.max(place, 0), last);
  showView({ ...views[at], moves: recentMoves() }, { fly: at === before + 1 });
  byId("scrubber").value = at;
  byId("place").textContent = `${at} / ${last}`;
  byId("cursor")?.setAttribute("d", `M${(1000 * at) / last} 0V100`);
}

function setPlaying(playing) {
  clearTimeout(timer);
  timer = null;
  if (playing && at < last) {
    const beats = views[at].result ? 4 : 1;
    timer = setTimeout(() => {
      goTo(at + 1);
      setPlaying(true);
    }, (1000 * beats) / speed / byId("speed").value);
  }
  byId("play").textContent = timer ? "Pause" : "Play";
}

function togglePlaying() {
  if (!timer && at === last) goTo(0);
  setPlaying(!timer);
}

function jump(place) {
  setPlaying(false);
  goTo(place);
}

function nextResult(direction) {
  let place = at + direction;
  while (views[place] && !views[place].result) place += direction;
  return place;
}

function drawValues() {
  const points = changes.flatMap(({ choice }, place) => (choice && choice.value !== null ? [{ place, ...choice }] : []));
  if (!points.length) return;
  const low = points.reduce((least, point) => Math.min(least, point.value), 0);
  const high = points.reduce((most, point) => Math.max(most, point.value), 0);
  const y = (value) => 94 - (88 * (value - low)) / (high - low || 1);
  const lines = views[0].seats.map((_, seat) => shape("polyline", {
    class: `seat-${seat}`,
    points: points.filter((point) => point.seat === seat).map((point) => `${(1000 * point.place) / last},${y(point.value)}`).join(" "),
  }));
  byId("values").append(shape("path", { d: `M0 ${y(0)}H1000` }), ...lines, shape("path", { id: "cursor" }));
  byId("scale").textContent = `Value estimate, ${signed(low, 1)} to ${signed(high, 1)}`;
  byId("chart").hidden = false;
}

const keys = {
  " ": togglePlaying,
  ArrowLeft: () => jump(at - 1),
  ArrowRight: () => jump(at + 1),
  Home: () => jump(0),
  End: () => jump(last),
  PageUp: () => jump(nextResult(-1)),
  PageDown: () => jump(nextResult(1)),
};
const buttons = { first: "Home", back: "ArrowLeft", play: " ", forward: "ArrowRight", last: "End" };
for (const [id, key] of Object.entries(buttons)) byId(id).addEventListener("click", keys[key]);
byId("scrubber").addEventListener("input", (event) => jump(Number(event.target.value)));
document.addEventListener("keydown", (event) => {
  if (!(event.key in keys) || event.ctrlKey || event.altKey || event.metaKey || event.target.matches("select")) return;
  event.preventDefault();
  keys[event.key]();
});
document.addEventListener("keyup", (event) => event.key === " " && event.preventDefault()); // Or a button would click.

byId("scrubber").max = last;
drawValues();
goTo(0);
