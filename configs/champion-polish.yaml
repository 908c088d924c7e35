# The second of three runs. After `rummy train champion --out runs/champion`.
seed: 1
steps: 1.5e7
start_from: runs/champion
network: {card_width: 64, context_width: 160}
ppo: {learning_rate: 1.5e-3, rollout: 10, minibatch: 4096, entropy: 0.01, final_entropy: 0.002}
self_play: {every: 1e6, pool: 8}

tables: 3840
opponents: {expert-v0: 11, champion-v0: 5, self: 2, greedy-v0: 1.4, prompt-v0: 0.2, holder-v0: 0.2, timed-v0: 0.2}

variants:
  - {rules: {target_score: 150}, tables: 64, opponents: &bots {expert-v0: 6, greedy-v0: 1}}
  - {rules: {players: 3}, tables: 96, opponents: *bots}
  - {rules: {players: 4}, tables: 512, opponents: {expert-v0: 4, champion-v0: 5, greedy-v0: 1}}
  - {rules: {players: 5, meld_before_layoff: true}, tables: 48, opponents: *bots}
  - {rules: {players: 6}, tables: 128, opponents: *bots}
  - {rules: {one_meld_per_turn: true}, tables: 192, opponents: *bots}
  - {rules: {ace_high: true, recycle: turn}, tables: 128, opponents: *bots}
  - {rules: {must_discard: true, meld_before_layoff: true, target_score: 100}, tables: 64, opponents: *bots}

eval: {every: 1.5e7, deals: 200, opponents: [expert-v0, champion-v0, greedy-v0, timed-v0], final_deals: 100}
