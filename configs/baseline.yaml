# A plain MLP on the observation, from scratch: what stock MaskablePPO settings can be compared with.
steps: 3e6
network: {kind: mlp, layers: [256, 256]}
opponents: greedy
ppo: {learning_rate: 1e-3}
eval: {every: 5e5, deals: 2000, final_deals: 10000}
