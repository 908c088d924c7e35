version: 3
seed: 0
steps: 2048
rules:
  game: rummy
  players: 2
  ace_high: false
  must_discard: false
  one_meld_per_turn: false
  meld_before_layoff: false
  recycle: shuffle
  target_score: null
  deals: null
  max_turns: 30
reward: points
tables: 16
opponents:
  greedy: 1.0
  self: 1.0
variants: []
self_play:
  every: 256
  pool: 3
  seated: 1
network:
  kind: cards
  card_width: 8
  context_width: 16
  layers:
  - 16
takes_wins: true
start_from: null
imitation:
  teacher: expert
  steps: 512
  learning_rate: 0.005
  entropy: 0.1
ppo:
  rollout: 16
  minibatch: 128
  epochs: 1
  optimizer: soap
  learning_rate: 0.009
  gamma: 1.0
  gae_lambda: 0.75
  clip: 0.2
  entropy: 0.08
  final_entropy: 0.02
  value_weight: 0.5
  reward_scale: 3.0
  win_bonus: 0.0
eval:
  every: 1024
  deals: 4
  opponents:
  - greedy
  final_deals: 4
versions:
  greedy: greedy-v0
  expert: expert-v0
overlap: true
checkpoint_seconds: 0.0
device: cpu
threads: 1
