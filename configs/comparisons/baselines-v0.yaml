# Our three learners with their defaults, which are not tuned. For another task: --set task=NAME
task: rummy-greedy-v0
seeds: 5
algorithms: [ppo, dqn, dmc]
