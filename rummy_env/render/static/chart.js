// The agents' value estimates over one hand. A value stands at the view in which its agent had to move,
// so a change shows with the move that brought it about.

const MARGIN = { left: 40, right: 12, top: 7, bottom: 7 };

class Chart {
  // `frames` are those of replay.js.
  constructor(frames, sheet, valueNotes, goTo) {
    Object.assign(this, { frames, sheet, valueNotes, svg: byId("values") });
    byId("chart").hidden = !frames.some((frame) => frame.value);
    this.showNotes();
    this.svg.addEventListener("pointermove", (event) => this.point(this.placeAt(event)));
    this.svg.addEventListener("pointerleave", () => this.point(this.at));
    this.svg.addEventListener("click", (event) => goTo(this.placeAt(event)));
    addEventListener("resize", () => this.show(this.at, true));
  }

  // Seats with the same note share it.
  showNotes() {
    const { view } = this.frames[0], valued = [...new Set(this.frames.flatMap(({ value }) => (value ? [value.seat] : [])))].sort();
    for (const note of new Set(valued.map((seat) => this.valueNotes[seat]).filter(Boolean))) {
      const names = valued.filter((seat) => this.valueNotes[seat] === note).flatMap((seat) => [" and ", who(view, seat)]).slice(1);
      byId("value-notes").append(element("span", "", "The value of ", ...names, ` ${note}. `));
    }
  }

  show(at, afresh = false) {
    if (byId("chart").hidden) return;
    this.at = at;
    const isNew = afresh || this.hand !== this.frames[at].hand;
    this.hand = this.frames[at].hand;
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

  // For each seat that has values in this hand: those, and its net points if they are of the same kind.
  lines() {
    const { first, last, deal } = this.hand, row = this.sheet.rows.find((one) => one.deal === deal);
    const values = this.frames.slice(first, last + 1).flatMap((frame, index) => (frame.value ? [{ ...frame.value, place: first + index }] : []));
    return this.frames[0].view.seats.map((_, seat) => ({
      seat,
      values: values.filter((value) => value.seat === seat),
      result: row && !this.valueNotes[seat] ? { place: last, points: row.net[seat] } : null,
    })).filter((line) => line.values.length);
  }

  draw() {
    const lines = this.lines(), height = this.svg.clientHeight - MARGIN.top - MARGIN.bottom;
    const points = lines.flatMap((line) => line.values.map((value) => value.points));
    const { low, high, ticks, digits } = scaleFor(points, Math.max(Math.floor(height / 20), 3));
    const y = (value) => MARGIN.top + (height * (high - value)) / (high - low);
    const trace = (values) => values.map((value) => `${this.x(value.place)},${y(value.points)}`).join(" ");
    const mistakes = this.frames.slice(this.hand.first, this.hand.last + 1).flatMap((frame, index) => (frame.remark?.mistake ? [this.hand.first + index] : []));
    this.svg.replaceChildren(
      ...ticks.flatMap((tick) => [
        shape("path", { class: tick ? "grid" : "grid zero", d: `M${MARGIN.left} ${y(tick)}H${this.x(this.hand.last)}` }),
        shape("text", { x: MARGIN.left - 7, y: y(tick) + 4 }, signed(tick, digits)),
      ]),
      ...mistakes.map((place) => shape("path", { class: "mistake", d: this.upright(place) })),
      shape("path", { id: "pointed" }),
      shape("path", { id: "cursor" }),
      ...lines.map(({ seat, values }) => shape("g", { class: `seat-${seat}` },
        shape("polyline", { points: trace(values) }),
        ...values.map((value) => shape("circle", { cx: this.x(value.place), cy: y(value.points), r: 2.5 })))));
  }

  // Names the move at `place`, and each seat's value after it. One that is older stands in grey.
  point(place) {
    const { view, step } = this.frames[place], move = view.moves.at(-1);
    const lines = this.lines(), figures = lines.map(({ seat, values, result }) => {
      const [now, before] = values.filter((value) => value.place <= place).reverse(), name = [badge(seat), " "];
      if (place === result?.place) return element("span", "value", ...name, lines.length > 2 ? "" : "netted ", element("b", "", signed(result.points)));
      const digits = Math.abs(now?.points) < 1 && this.valueNotes[seat] ? 2 : 1;
      const node = element("span", now?.place === place ? "value" : "value stale", ...name, element("b", "", now ? signed(now.points, digits) : "\u2013"));
      if (now?.place !== place || !before) return node;
      const change = now.points - before.points, since = before.place < place - 1 ? ` since move ${this.frames[before.place].step}` : "";
      node.append(element("span", since ? "since" : change < 0 ? "loss" : "gain", ` (${signed(change, digits)}${since})`));
      return node;
    });
    const named = move ? [`Move ${step}: `, who(view, move.seat), " ", sentence(move.text)] : [`Deal ${view.deal}`];
    const unit = lines.some(({ result }) => result?.place === place) ? "Result" : this.valueNotes.some(Boolean) ? "Value" : "Value in points";
    byId("readout").replaceChildren(element("span", "named", ...named), element("span", "unit", unit), ...figures);
    byId("pointed")?.setAttribute("d", place === this.at ? "" : this.upright(place));
  }
}

// The range of these points, and up to about `most` round numbers that lie within it.
function scaleFor(points, most) {
  let [low, high] = points.length ? [Math.min(...points), Math.max(...points)] : [0, 0];
  if (high - low < 0.05) [low, high] = [low - 1, high + 1];
  const rough = (high - low) / most, power = 10 ** Math.floor(Math.log10(rough));
  const size = power * [1, 2, 5, 10].find((factor) => factor * power >= rough), from = Math.ceil(low / size);
  const ticks = Array.from({ length: Math.floor(high / size) - from + 1 }, (_, index) => (from + index) * size);
  return { low, high, ticks, digits: Math.max(0, -Math.floor(Math.log10(size))) };
}
