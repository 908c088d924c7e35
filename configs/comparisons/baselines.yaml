# Our three learners, from scratch and with the same network. For another task: --set task=NAME
task: rummy-greedy-v0
seeds: 5
algorithms: [ppo, dqn, dmc]
