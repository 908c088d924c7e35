# One network for every table size. `champion-polish` goes on from this run, to the shipped `champion`.
steps: 4.4e7
network: {card_width: 48, context_width: 128}
imitation: {teacher: expert, steps: 8e5}
ppo: {minibatch: 2048}
self_play: {every: 1e6, pool: 16}

tables: 480
opponents: {expert: 9, self: 5, greedy: 4, prompt: 0.5, holder: 0.5, timed: 1}

variants:
  - {rules: {target_score: 150}, tables: 96, opponents: {expert: 9, greedy: 1}}
  - {rules: {players: 3}, tables: 96, opponents: &crowd {expert: 6, greedy: 1}}
  - {rules: {players: 4}, tables: 96, opponents: *crowd}
  - {rules: {players: 5}, tables: 48, opponents: *crowd}
  - {rules: {players: 6}, tables: 96, opponents: *crowd}
  - {rules: {ace_high: true, must_discard: true, recycle: turn}, tables: 40, opponents: *crowd}
  - {rules: {one_meld_per_turn: true, target_score: 100}, tables: 32, opponents: *crowd}
  - {rules: {players: 4, meld_before_layoff: true, ace_high: true}, tables: 40, opponents: *crowd}

eval: {every: 4e6, deals: 4000, final_deals: 10000}
