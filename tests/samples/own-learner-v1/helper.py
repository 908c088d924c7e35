PLAYER = "greedy-v0"
