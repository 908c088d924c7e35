task: rummy-random-v0
seeds: 2
algorithms:
  dmc: {settings: {epochs: 1, network: {kind: mlp, layers: [8]}}}
