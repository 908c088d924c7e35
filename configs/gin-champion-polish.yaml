# After `rummy train gin-champion --out runs/gin-champion`: larger batches, smaller steps, and more weight on winning.
# Gin's shipped `champion` is this run's last weights. It meets our own bots and itself, and no outside bot.
rules: {game: gin}
seed: 1
steps: 8e7
start_from: runs/gin-champion/last.safetensors
ppo: {epochs: 1, minibatch: 4096, learning_rate: 1.2e-3, entropy: 0.005, win_bonus: 1, reward_scale: 1}
self_play: {every: 2e6, pool: 8}

tables: 1744
opponents: {greedy: 12, expert: 5, self: 1}

variants:
  - {rules: {oklahoma: true, spades_double: true}, tables: 192, opponents: &bots [greedy, expert]}
  - {rules: {knock_limit: 0}, tables: 48, opponents: *bots}
  - {rules: {target_score: 100}, tables: 48, opponents: *bots}
  - {rules: {hollywood: true, oklahoma: true, target_score: 150}, tables: 16, opponents: *bots}

eval: {every: 1e7, deals: 5000, final_deals: 1000}
