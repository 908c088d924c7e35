# The first of two runs that make Gin's `champion-v1`. Single hands pay points, and games pay the winner.
rules: {game: gin}
steps: 1.2e7
network: {card_width: 48, context_width: 128}
ppo: {learning_rate: 8e-3, rollout: 12, minibatch: 2048, entropy: 0.13, final_entropy: 0.01}
self_play: {every: 3e5, pool: 16}

tables: 1152
opponents: {expert-v0: 4, self: 4, greedy-v0: 1}

variants:
  - {rules: {target_score: 100}, reward: win, tables: 2048, opponents: {self: 8, expert-v0: 6, champion-v0: 5, greedy-v0: 1}}
  - {rules: {oklahoma: true, spades_double: true}, tables: 384, opponents: &bots {expert-v0: 5, greedy-v0: 1}}
  - {rules: {oklahoma: true, target_score: 150}, reward: win, tables: 256, opponents: *bots}
  - {rules: {hollywood: true, target_score: 100}, reward: win, tables: 192, opponents: *bots}
  - {rules: {knock_limit: 0}, tables: 64, opponents: *bots}

eval: {every: 4e6, deals: 2000, opponents: [expert-v0, champion-v0, greedy-v0], final_deals: 500}
