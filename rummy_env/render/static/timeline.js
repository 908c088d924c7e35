// The strip of hands under the slider, and the marks above it.

const WIDEST_MARK = 0.04; // As a share of the timeline.

// It is for the pointer: keys and buttons reach the same places.
function timelineButton(label, title, press, style) {
  const node = Object.assign(button(label, press), { title, tabIndex: -1 });
  node.setAttribute("aria-label", title);
  Object.assign(node.style, style);
  return node;
}

// Rising positions from 0 to 1, each as near to its own as it can be with `width` between any two.
function spreadOut(positions, width) {
  const groups = []; // Of neighbours that touch. `sum` is that of the starts that its members would choose.
  const start = ({ sum, size }) => Math.min(Math.max(sum / size, 0), 1 - (size - 1) * width);
  for (const position of positions) {
    let group = { sum: position, size: 1 };
    while (groups.length && start(groups.at(-1)) + groups.at(-1).size * width > start(group)) {
      const before = groups.pop();
      group = { sum: before.sum + group.sum - group.size * before.size * width, size: before.size + group.size };
    }
    groups.push(group);
  }
  return groups.flatMap((group) => Array.from({ length: group.size }, (_, index) => start(group) + index * width));
}

// No two marks overlap, and each is as tall as what it cost.
function showTimeline({ frames, hands, marks, markName, goTo }) {
  const last = frames.length - 1, width = Math.min(WIDEST_MARK, 1 / marks.length), percent = (share) => `${100 * share}%`;
  const most = Math.max(...marks.map((place) => frames[place].remark.points));
  byId("scrubber").max = last;
  byId("hands").hidden = hands.length < 2;
  byId("marks").hidden = !marks.length;
  for (const { deal, first, last: end } of hands) {
    byId("hands").append(timelineButton(deal, `Deal ${deal}`, () => goTo(first), { flexGrow: end - first + 1 }));
  }
  spreadOut(marks.map((place) => place / (last || 1)), width).forEach((position, index) => {
    const { step, remark } = frames[marks[index]], title = `The ${markName} of move ${step}: ${counted(remark.points, "point")}`;
    const mark = timelineButton("", title, () => goTo(marks[index]), { left: percent(position), width: percent(width) });
    mark.style.setProperty("--height", percent(remark.points / most));
    byId("marks").append(mark);
  });
}
