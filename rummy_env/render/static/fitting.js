// Shares a small screen among the parts of the table, and says where there is more to scroll to.

const SCROLLERS = "#far, #middle, #piles, #melds, #receipt, #actions, #message, dialog[open]";
const LEAST_HEIGHT = { far: 48, middle: 110 }; // In pixels.

const canScroll = (node) => getComputedStyle(node).overflowY === "auto";
const overflows = (node) => node.scrollHeight > node.clientHeight + 1;

// The other seats give way to the middle of the table, and to all of a result.
function makeRoomInMiddle() {
  const setLeast = (height) => byId("table").style.setProperty("--least-middle", `${height}px`);
  setLeast(0);
  const most = byId("middle").offsetHeight + Math.max(byId("far").offsetHeight - LEAST_HEIGHT.far, 0);
  setLeast(Math.min(Math.max(LEAST_HEIGHT.middle, byId("receipt").scrollHeight + 1), most));
}

// If these cards lie too far apart to be seen at once, their melds go first.
function scrollToCards(cards, scroller) {
  const frame = scroller.getBoundingClientRect(), edges = (side) => cards.map((card) => card.getBoundingClientRect()[side]);
  const margin = 6, span = () => [Math.min(...edges("top")) - margin, Math.max(...edges("bottom")) + margin];
  if (span()[1] - span()[0] > frame.height) for (const card of cards) card.closest(".meld").classList.add("first");
  const [top, bottom] = span();
  scroller.scrollTop += Math.min(top - frame.top, Math.max(bottom - frame.bottom, 0));
}

function scrollCue(node, direction) {
  const box = node.getBoundingClientRect();
  const cue = button(direction > 0 ? "more \u25be" : "more \u25b4", () => node.scrollBy({ top: 0.7 * direction * box.height }), "cue");
  Object.assign(cue.style, { left: `${box.right}px`, top: `${direction > 0 ? box.bottom : box.top}px` });
  cue.tabIndex = -1;
  cue.dataset.for = node.id;
  return cue;
}

// Phones hide their scroll bars. A dialog's cue lies inside it, since it covers all else.
function showScrollCues() {
  for (const cue of all(".cue")) cue.remove();
  for (const node of all(SCROLLERS).filter(canScroll).filter(overflows)) {
    const hasMoreBelow = node.scrollTop + node.clientHeight < node.scrollHeight - 2, dialog = node.closest("dialog");
    if (node.scrollTop > 2 && !dialog) document.body.append(scrollCue(node, -1));
    if (hasMoreBelow) (dialog ?? document.body).append(scrollCue(node, 1));
  }
}

document.addEventListener("scroll", showScrollCues, true);
const sizeWatcher = new ResizeObserver(showScrollCues);
for (const node of all(`${SCROLLERS}, dialog`)) sizeWatcher.observe(node);
