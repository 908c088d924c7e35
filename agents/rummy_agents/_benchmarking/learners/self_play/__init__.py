"""The baselines of the self-play tasks. `networks.py`, `rollouts.py` and `q_learning.py` are their parts."""
