# The first of three runs that make basic Rummy's `champion-v1`: one network for every table size and option.
steps: 4e7
network: {card_width: 64, context_width: 160}
ppo: {learning_rate: 6e-3, rollout: 10, minibatch: 4096, entropy: 0.07, final_entropy: 0.008}
self_play: {pool: 16}

tables: 3584
opponents: {self: 7, expert-v0: 7, champion-v0: 3, greedy-v0: 2, prompt-v0: 0.3, holder-v0: 0.3, timed-v0: 0.4}

variants:
  - {rules: {target_score: 150}, tables: 96, opponents: &bots {expert-v0: 6, greedy-v0: 1}}
  - {rules: {players: 3}, tables: 192, opponents: *bots}
  - {rules: {players: 4}, tables: 384, opponents: &crowd {expert-v0: 6, self: 3, greedy-v0: 1}}
  - {rules: {players: 5, meld_before_layoff: true}, tables: 96, opponents: *bots}
  - {rules: {players: 6}, tables: 320, opponents: *crowd}
  - {rules: {one_meld_per_turn: true}, tables: 512, opponents: *bots}
  - {rules: {ace_high: true, recycle: turn}, tables: 256, opponents: *crowd}
  - {rules: {must_discard: true, meld_before_layoff: true, target_score: 100}, tables: 128, opponents: *bots}

eval: {every: 1e7, deals: 2000, opponents: [expert-v0, champion-v0, greedy-v0, timed-v0], final_deals: 200}
