# Our learners, whose defaults are the winners of `rummy tune baselines`. For another task, or a suite: --set task=NAME
task: rummy-greedy-v0
algorithms: [ppo, dqn, dmc, maskable-ppo]
