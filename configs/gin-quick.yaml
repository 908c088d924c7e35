# A short run on Gin: an imitation of `expert`, then MaskablePPO.
rules: {game: gin}
steps: 7e6
tables: 512
opponents: {expert: 1, greedy: 1}
imitation: {teacher: expert, steps: 3e5, entropy: 0.2}
ppo: {epochs: 1, win_bonus: 0.25, reward_scale: 2}
eval: {every: 1e6, deals: 2000, final_deals: 10000}
