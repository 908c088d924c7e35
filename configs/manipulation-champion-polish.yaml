# After `rummy train manipulation-champion --out runs/manipulation-champion`. Its weights are Manipulation's `champion-v0`.
rules: {game: manipulation}
seed: 1
steps: 1.6e6
start_from: runs/manipulation-champion
network: {kind: ranked, layers: [128, 128]}
ppo: {learning_rate: 3e-3, epochs: 3, minibatch: 2048, entropy: 0.015, final_entropy: 0.003, reward_scale: 1.5}
self_play: {every: 1e5, pool: 8}

tables: 512
opponents: {self: 11, expert-v1: 7, expert-v0: 1, greedy-v0: 1}

variants:
  - {rules: {players: 3}, tables: 40, opponents: &many {self: 12, expert-v1: 7, expert-v0: 1}}
  - {rules: {players: 4}, tables: 32, opponents: *many}
  - {rules: {players: 5}, tables: 32, opponents: *many}
  - {rules: {target_score: 150}, tables: 12, opponents: &bots {expert-v1: 3, expert-v0: 1, greedy-v0: 1}}
  - {rules: {ace_high: false}, tables: 12, opponents: *bots}

eval: {every: 1.6e6, deals: 10, opponents: [expert-v1, expert-v0], final_deals: 500}
