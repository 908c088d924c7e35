"""The networks, in NumPy for play and in torch for training, and their weights files."""
