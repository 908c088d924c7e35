# Two players of Manipulation against the bots, from scratch: an MLP on the `ranked` encoding.
rules: {game: manipulation}
steps: 3e5
network: {layers: [128, 128]}
eval: {every: 1e5, deals: 100, final_deals: 1000}
