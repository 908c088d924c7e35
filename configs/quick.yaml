# Two players against the bots, from scratch, in about a minute.
steps: 2e6
tables: 512
opponents: {expert: 3, greedy: 1}
takes_wins: true
ppo: {optimizer: soap, learning_rate: 9e-3, rollout: 16, epochs: 1, gae_lambda: 0.75, entropy: 0.08, final_entropy: 0.02}
eval: {every: 5e5, deals: 1000, final_deals: 5000}
