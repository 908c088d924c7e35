# Two players in about five minutes: a short imitation of `expert`, then MaskablePPO.
steps: 5e6
opponents: {expert: 3, greedy: 1}
imitation: {teacher: expert, steps: 4e5}
eval: {every: 1e6, deals: 2000, final_deals: 10000}
