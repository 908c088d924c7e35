# A plain MLP on the observation, from scratch, with Adam: what stock MaskablePPO can be compared with.
steps: 3e6
tables: 256
network: {kind: mlp}
opponents: greedy
ppo: {optimizer: adam, learning_rate: 1e-3, rollout: 32, epochs: 2, gae_lambda: 0.9, entropy: 0.01}
eval: {deals: 2000, final_deals: 10000}
