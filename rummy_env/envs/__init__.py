"""PettingZoo and Gymnasium adapters, with no rules in them. Private: use `rummy_v0` or `gymnasium.make`."""
