// The agents' value estimates over one hand, on a scale that all hands share. A value stands at the view in which
// its agent had to move, so a change shows with the move that brought it about. A line ends in the hand's result.

const MARGIN = { left: 40, right: 12, top: 7, bottom: 7 };
const FEWEST_FALLS = 3; // To mark. A match gets one for each hand.

class Chart {
  // `frames`, `hands` and `marks` are those of replay.js. `results` has, by deal and seat, what the result is worth as a value.
  constructor({ frames, hands, marks, sheet, results, valueNotes, goTo }) {
    Object.assign(this, { frames, marks, valueNotes, svg: byId("values") });
    this.lines = hands.map((hand) => linesOf(frames, hand, sheet.rows.find((row) => row.deal === hand.deal)?.net, results[hand.deal]));
    this.values = this.lines.flat(2);
    this.falls = largestFalls(this.values, Math.max(FEWEST_FALLS, hands.length));
    byId("chart").hidden = !this.values.length;
    this.showNotes();
    this.svg.addEventListener("pointermove", (event) => this.point(this.placeAt(event)));
    this.svg.addEventListener("pointerleave", () => this.point(this.at));
    this.svg.addEventListener("click", (event) => goTo(this.placeAt(event)));
    new ResizeObserver(() => this.show(this.at, true)).observe(this.svg);
  }

  get fallPlaces() {
    return [...new Set(this.falls.map((fall) => fall.place))].sort((a, b) => a - b);
  }

  // Seats with the same note share it.
  showNotes() {
    const { view } = this.frames[0], valued = [...new Set(this.values.map((value) => value.seat))].sort();
    for (const note of new Set(valued.map((seat) => this.valueNotes[seat]).filter(Boolean))) {
      const names = valued.filter((seat) => this.valueNotes[seat] === note).flatMap((seat) => [" and ", who(view, seat)]).slice(1);
      byId("value-notes").append(element("span", "", "The value of ", ...names, ` ${note}. `));
    }
  }

  show(at, afresh = false) {
    if (byId("chart").hidden) return;
    const isNew = afresh || this.hand !== this.frames[at].hand, places = this.fallPlaces;
    Object.assign(this, { at, hand: this.frames[at].hand });
    byId("fall-after").hidden = !places.length;
    byId("fall-after").textContent = places.includes(at) ? `Fall ${places.indexOf(at) + 1} of ${places.length}` : "Next fall";
    this.point(at);
    if (isNew) this.draw();
    byId("cursor").setAttribute("d", this.upright(at));
  }

  x(place) {
    const { first, last } = this.hand;
    return MARGIN.left + ((this.svg.clientWidth - MARGIN.left - MARGIN.right) * (place - first)) / (last - first || 1);
  }

  upright(place) {
    return `M${this.x(place)} 0v${this.svg.clientHeight}`;
  }

  placeAt(event) {
    const { first, last } = this.hand, x = event.clientX - this.svg.getBoundingClientRect().x;
    const share = (x - this.x(first)) / (this.x(last) - this.x(first) || 1);
    return first + Math.round(Math.min(Math.max(share, 0), 1) * (last - first));
  }

  draw() {
    const lines = this.lines[this.hand.number], height = this.svg.clientHeight - MARGIN.top - MARGIN.bottom;
    const { low, high, ticks, digits } = scaleFor(this.values.map((value) => value.points), Math.max(Math.floor(height / 20), 2));
    const y = (points) => MARGIN.top + (height * (high - points)) / (high - low);
    const trace = (values, classes) => shape("polyline", { class: classes, points: values.map((value) => `${this.x(value.place)},${y(value.points)}`).join(" ") });
    const dot = (value) => shape("circle", { class: value.isResult ? "result" : "", cx: this.x(value.place), cy: y(value.points), r: value.isResult ? 4 : 2.5 });
    const isHere = (place) => this.frames[place].hand === this.hand;
    this.svg.replaceChildren(
      ...ticks.flatMap((tick) => [
        shape("path", { class: tick ? "grid" : "grid zero", d: `M${MARGIN.left} ${y(tick)}H${this.x(this.hand.last)}` }),
        shape("text", { x: MARGIN.left - 7, y: y(tick) + 4 }, signed(tick, digits)),
      ]),
      ...this.marks.filter(isHere).map((place) => shape("path", { class: "mistake", d: this.upright(place) })),
      ...this.falls.filter((fall) => isHere(fall.place)).map((fall) => trace([fall.before, fall], "fall")),
      shape("path", { id: "pointed" }),
      shape("path", { id: "cursor" }),
      ...lines.map((line) => shape("g", { class: `seat-${line[0].seat}` }, trace(line, "estimates"), ...line.map(dot))));
  }

  // Names the move at `place`, and each seat's value after it.
  point(place) {
    const { view, step } = this.frames[place], move = view.moves.at(-1);
    const values = this.lines[this.hand.number].map((line) => line.findLast((value) => value.place <= place) ?? { seat: line[0].seat });
    const named = move ? [`Move ${step}: `, who(view, move.seat), " ", sentence(move.text)] : [`Deal ${view.deal}`];
    const unit = values.some((value) => value.isResult) ? "Result" : this.valueNotes.some(Boolean) ? "Value" : "Value in points";
    byId("readout").replaceChildren(element("span", "named", ...named), element("span", "unit", unit), ...values.map((value) => this.valueNode(value, place)));
    byId("pointed")?.setAttribute("d", place === this.at ? "" : this.upright(place));
  }

  // With its change. A value from before `place` stands in grey.
  valueNode({ seat, points, before, place: since, isResult, net }, place) {
    const digits = Math.abs(points) < 1 && this.valueNotes[seat] ? 2 : 1;
    const figure = element("b", "", points === undefined ? "\u2013" : signed(points, digits));
    const result = isResult ? ["netted ", element("b", "", signed(net)), ...(net === points ? [] : [", worth ", figure])] : [figure];
    const node = element("span", since === place ? "value" : "value stale", badge(seat), " ", ...result);
    if (since !== place || !before) return node;
    const when = before.place < place - 1 ? element("span", "since", ` since move ${this.frames[before.place].step}`) : "";
    node.append(element("span", points < before.points ? "loss" : "gain", ` (${signed(points - before.points, digits)}`, when, ")"));
    return node;
  }
}

// A list of values for each seat that has any in this hand. Each value knows the one `before` it.
// Where values are of a whole match, a result is worth the seat's next value.
function linesOf(frames, { first, last }, nets, results) {
  const values = frames.slice(first, last + 1).flatMap((frame, index) => (frame.value ? [{ ...frame.value, place: first + index }] : []));
  const lines = frames[0].view.seats.map((_, seat) => values.filter((value) => value.seat === seat)).filter((line) => line.length);
  for (const line of lines) {
    const { seat } = line[0];
    const points = nets && (results[seat] ?? frames.find((frame, place) => place > last && frame.value?.seat === seat)?.value.points);
    if (points !== undefined) line.push({ seat, points, net: nets[seat], place: last, isResult: true });
    line.forEach((value, index) => (value.before = line[index - 1]));
  }
  return lines;
}

// The values that fell most. None fell less than a quarter as far as the first.
function largestFalls(values, most) {
  const fall = (value) => value.before?.points - value.points;
  const falls = values.filter((value) => fall(value) > 0).sort((a, b) => fall(b) - fall(a));
  return falls.slice(0, most).filter((value) => 4 * fall(value) >= fall(falls[0]));
}

// The range of these points and 0, and up to about `most` round numbers that lie within it.
function scaleFor(points, most) {
  let [low, high] = [Math.min, Math.max].map((pick) => points.reduce((a, b) => pick(a, b), 0));
  if (high - low < 0.05) [low, high] = [low - 1, high + 1];
  const rough = (high - low) / most, power = 10 ** Math.floor(Math.log10(rough));
  const size = power * [1, 2, 5, 10].find((factor) => factor * power >= rough), from = Math.ceil(low / size);
  const ticks = Array.from({ length: Math.floor(high / size) - from + 1 }, (_, index) => (from + index) * size);
  return { low, high, ticks, digits: Math.max(0, -Math.floor(Math.log10(size))) };
}
