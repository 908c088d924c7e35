// Sphinx's own weights, and then a bonus for each word of the query that begins a word of the result's title.
// Without it, pages that merely mention all the words come first, in alphabetical order.
var Scorer = {
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,

  score: ([, title, , , score]) => {
    const stems = (text) => (text.toLowerCase().match(/[a-z]{3,}/g) || []).map((word) => word.slice(0, 5));
    const inTitle = stems(title);
    const query = stems(new URLSearchParams(window.location.search).get("q") || "");
    return score + 12 * query.filter((stem) => inTitle.includes(stem)).length;
  },
};
