# After `rummy train gin-champion --out runs/gin-champion`. Gin's `champion-v1` is this run's best weights.
rules: {game: gin}
seed: 1
steps: 6e6
start_from: runs/gin-champion
network: {card_width: 48, context_width: 128}
ppo: {learning_rate: 3e-3, rollout: 12, minibatch: 2048, gae_lambda: 0.75, entropy: 0.05, final_entropy: 0.01}
self_play: {pool: 8}

tables: 2304
opponents: {expert-v0: 5, champion-v0: 3, self: 2}

variants:
  - {rules: {target_score: 100}, reward: win, tables: 1280, opponents: &bots {expert-v0: 9, greedy-v0: 1}}
  - {rules: {oklahoma: true, spades_double: true}, tables: 224, opponents: *bots}
  - {rules: {oklahoma: true, target_score: 150}, reward: win, tables: 96, opponents: *bots}
  - {rules: {hollywood: true, target_score: 100}, reward: win, tables: 160, opponents: *bots}
  - {rules: {knock_limit: 0}, tables: 32, opponents: *bots}

eval: {every: 6e6, deals: 200, opponents: [expert-v0, champion-v0, greedy-v0], final_deals: 200}
