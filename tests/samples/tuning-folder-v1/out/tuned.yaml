task: rummy-random-v0
algorithms:
  dmc:
    learner: dmc
    settings:
      network:
        kind: mlp
        layers:
        - 8
      learning_rate: 0.00354
