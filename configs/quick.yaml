# Two players against the bots, from scratch, in about a minute.
steps: 2e6
