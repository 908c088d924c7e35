# Two players, mostly against the learner's own past versions.
steps: 5e6
opponents: {self: 3, expert: 1}
self_play: {every: 2.5e5}
eval: {every: 1e6, deals: 2000, final_deals: 10000}
