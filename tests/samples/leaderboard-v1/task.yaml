version: 1
name: sample
opponents: expert-v0
deals: 10
seed: 7
