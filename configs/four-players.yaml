# One seat at a table of four: a short imitation of `expert`, then PPO.
steps: 3e6
rules: {players: 4}
opponents: {expert: 3, greedy: 1}
imitation: {teacher: expert, steps: 4e5}
eval: {every: 5e5, deals: 1000, final_deals: 5000}
