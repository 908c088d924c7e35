# How the settings in `rummy compare baselines` were found. Each learner gets seven settings, and the same trials.
task: rummy-greedy-v0
steps: 2e5
deals: 1000
trials: 16
final_seeds: 1
algorithms:
  ppo:
    space:
      optimizer: [adam, soap]
      learning_rate: &rates {low: 1e-3, high: 2e-2, log: true}
      minibatch: &sizes [250, 500, 1000]
      epochs: [1, 2]
      rollout: &rollouts [4, 8, 20]
      entropy: &entropies {low: 0.01, high: 0.2, log: true}
      gae_lambda: &lambdas {low: 0.5, high: 0.95}
  dqn:
    space:
      optimizer: [adam, soap]
      learning_rate: *rates
      minibatch: *sizes
      replay_ratio: [1, 2]
      target_every: {low: 1000, high: 20000, log: true}
      exploration: &explorations {low: 0.005, high: 0.1, log: true}
      n_steps: {low: 1, high: 10}
  dmc:
    space:
      optimizer: [adam, soap]
      learning_rate: *rates
      minibatch: *sizes
      epochs: [1, 2]
      rollout: *rollouts
      exploration: *explorations
      gamma: {low: 0.9, high: 1}
  maskable-ppo:
    space:
      clip: [0.2, 0.4]
      learning_rate: *rates
      minibatch: *sizes
      epochs: [2, 4]
      rollout: *rollouts
      entropy: *entropies
      gae_lambda: *lambdas
