# As `quick`, on Gin. It needs still more entropy, or it learns to knock at once and never tries waiting.
rules: {game: gin}
steps: 2e6
tables: 512
opponents: {expert: 3, greedy: 1}
takes_wins: true
ppo: {optimizer: soap, learning_rate: 9e-3, rollout: 16, epochs: 1, gae_lambda: 0.8, entropy: 0.15, final_entropy: 0.04}
eval: {every: 5e5, deals: 1000, final_deals: 5000}
