# The winners of `rummy tune baselines`. For another task, or a suite: --set task=NAME
task: rummy-greedy-v0
seeds: 5
algorithms:
  ppo:
    settings:
      optimizer: soap
      learning_rate: 0.00956
      minibatch: 250
      epochs: 2
      rollout: 8
      entropy: 0.0281
      gae_lambda: 0.883
  dqn:
    settings:
      optimizer: soap
      learning_rate: 0.00392
      minibatch: 250
      replay_ratio: 1
      target_every: 4038
      exploration: 0.00849
      n_steps: 2
  dmc:
    settings:
      optimizer: soap
      learning_rate: 0.00356
      minibatch: 500
      epochs: 2
      rollout: 20
      exploration: 0.0539
      gamma: 0.937
  maskable-ppo:
    settings:
      clip: 0.2
      learning_rate: 0.00324
      minibatch: 250
      epochs: 2
      rollout: 8
      entropy: 0.0557
      gae_lambda: 0.513
