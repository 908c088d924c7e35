// The review of a finished game. The server works at it while the page asks how far it is.

async function showReview() {
  const dialog = byId("findings"), bar = byId("findings-progress"), summary = byId("findings-summary");
  summary.textContent = "Trying other moves, with the cards that you could not see dealt afresh\u2026";
  byId("mistakes").replaceChildren();
  Object.assign(bar, { hidden: false, value: 0 });
  showDialog("findings");
  while (dialog.open) {
    const answer = await ask("/do/review", stamp()), review = answer.review;
    if (review?.mistakes) return showFindings(review);
    if (!review) {
      bar.hidden = true;
      summary.textContent = `${answer.problem}.`;
      return;
    }
    bar.value = review.done;
    await pause(0.25);
  }
}

function showFindings({ reviewer, moves, mistakes }) {
  byId("findings-progress").hidden = true;
  const found = mistakes.length ? counted(mistakes.length, "clear mistake") : "no clear mistake";
  byId("findings-summary").replaceChildren(element("bdi", "", reviewer), ` finds ${found} in your ${counted(moves, "move")}, judged only by what you could know.`);
  byId("mistakes").replaceChildren(...mistakes.map(({ step, when, text }) => {
    const link = Object.assign(element("a", "", when), { href: `${addressOf("/replay", state.game)}#step=${step}`, target: "_blank" });
    return element("li", "", link, sentence(text, lastView(), reviewer));
  }));
}
