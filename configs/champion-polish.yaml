# After `rummy train champion --out runs/champion`: larger batches and smaller steps.
# The shipped `champion` is this run's last weights.
seed: 1
steps: 1.4e7
start_from: runs/champion/last.safetensors
network: {card_width: 48, context_width: 128}
ppo: {minibatch: 4096, learning_rate: 8e-4, entropy: 0.004, gae_lambda: 0.85}
self_play: {every: 1e6, pool: 16}

tables: 1440
opponents: {expert: 16, self: 2, greedy: 2, prompt: 0.2, holder: 0.2, timed: 0.4}

variants:
  - {rules: {target_score: 150}, tables: 192, opponents: {expert: 9, greedy: 1}}
  - {rules: {players: 3}, tables: 96, opponents: &crowd {expert: 6, greedy: 1}}
  - {rules: {players: 4}, tables: 96, opponents: *crowd}
  - {rules: {players: 5}, tables: 48, opponents: *crowd}
  - {rules: {players: 6}, tables: 64, opponents: *crowd}
  - {rules: {ace_high: true, must_discard: true, recycle: turn}, tables: 40, opponents: *crowd}
  - {rules: {one_meld_per_turn: true, target_score: 100}, tables: 32, opponents: *crowd}
  - {rules: {players: 4, meld_before_layoff: true, ace_high: true}, tables: 40, opponents: *crowd}

eval: {every: 4e6, deals: 4000, final_deals: 10000}
