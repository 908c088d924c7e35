# The first of two runs that make Manipulation's `champion-v0`: self-play from scratch, at every table size.
rules: {game: manipulation}
steps: 1.5e6
network: {kind: ranked, layers: [128, 128]}
ppo: {learning_rate: 6e-3, epochs: 3, gae_lambda: 0.75, entropy: 0.04, final_entropy: 0.01, reward_scale: 1.5}
self_play: {every: 5e4, pool: 8}

tables: 224
opponents: {self: 5, expert-v1: 3, expert-v0: 1, greedy-v0: 1}

variants:
  - {rules: {players: 3}, tables: 96, opponents: &many {self: 8, expert-v1: 10, expert-v0: 1, greedy-v0: 1}}
  - {rules: {players: 4}, tables: 64, opponents: *many}
  - {rules: {players: 5}, tables: 64, opponents: *many}

eval: {every: 1.5e6, deals: 10, opponents: [expert-v1, expert-v0], final_deals: 300}
