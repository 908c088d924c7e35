# Our self-play learners, whose defaults are the winners of `rummy tune self-play-baselines`.
# For one task of the three: --set task=rummy-tiny-v0
task: self-play-v0
algorithms: [ppo, mmd, nfsp, psro]
