# The first of the two runs that make Gin's `champion`; gin-champion-polish goes on from its last weights.
rules: {game: gin}
steps: 3e7
imitation: {teacher: expert, steps: 6e5, entropy: 0.2}
ppo: {epochs: 1, entropy: 0.02, win_bonus: 0.5, reward_scale: 1.5}
self_play: {every: 1e6, pool: 8}

tables: 872
opponents: {greedy: 3, expert: 2, self: 1}

variants:
  - {rules: {oklahoma: true, spades_double: true}, tables: 128, opponents: &bots [greedy, expert]}
  - {rules: {target_score: 100}, tables: 16, opponents: *bots}
  - {rules: {hollywood: true, oklahoma: true, target_score: 150}, tables: 8, opponents: *bots}

eval: {every: 5e6, deals: 3000, final_deals: 1000}
