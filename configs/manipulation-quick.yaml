# Two players of Manipulation: an MLP on the plain observation imitates `expert`, and then learns by PPO.
rules: {game: manipulation}
steps: 3e5
tables: 256
network: {kind: mlp, layers: [128, 64]}
opponents: greedy
imitation: {steps: 1.5e5, entropy: 0.03}
ppo: {optimizer: soap, learning_rate: 3e-3, rollout: 16, epochs: 1, gae_lambda: 0.9, entropy: 0.02}
eval: {every: 1.5e5, deals: 200, opponents: greedy, final_deals: 1000}
