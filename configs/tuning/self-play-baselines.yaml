# How the settings in `rummy compare self-play-baselines` were found. Each learner gets six settings, and
# the same trials, network, optimiser and minibatch. Gin is left out, to show how the settings carry over.
task: [rummy-tiny-v0, rummy-self-play-v0]
steps: 1e6
deals: 2000
exploiter_steps: 0
trials: 8
finalists: 2
final_seeds: 1
algorithms:
  ppo:
    space:
      learning_rate: &policy_rates {low: 2.5e-3, high: 1e-2, log: true}
      entropy: {low: 0.015, high: 0.1, log: true}
      clip: [0.1, 0.2, 0.4]
      rollout: [4, 8, 16]
      gae_lambda: &lambdas {low: 0.6, high: 0.9}
      epochs: &epochs [1, 2]
  mmd:
    space:
      learning_rate: *policy_rates
      temperature: {low: 0.04, high: 0.2, log: true}
      final_temperature: {low: 0.004, high: 0.02, log: true}
      kl_weight: {low: 0.1, high: 1.5, log: true}
      gae_lambda: *lambdas
      epochs: *epochs
  nfsp:
    space:
      learning_rate: &value_rates {low: 1.2e-3, high: 6e-3, log: true}
      average_learning_rate: *policy_rates
      anticipatory: {low: 0.1, high: 0.7}
      epsilon: {low: 0.01, high: 0.06, log: true}
      gamma: &gammas {low: 0.92, high: 0.99}
      target_every: &targets {low: 1000, high: 5000, log: true}
  psro:
    space:
      learning_rate: *value_rates
      iterations: {low: 3, high: 10}
      meta_exploration: {low: 0.05, high: 0.4}
      simulation_share: {low: 0.05, high: 0.2}
      gamma: *gammas
      target_every: *targets
