task: rummy-random-v0
steps: 5000
deals: 10
trials: 3
batch: 2
finalists: 1
final_seeds: 1
algorithms:
  dmc:
    settings: {network: {kind: mlp, layers: [8]}}
    space: {learning_rate: {low: 1e-3, high: 1e-2, log: true}}
