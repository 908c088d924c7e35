"""An agent's worst hands in an evaluation: their records, their turning points and their index."""
