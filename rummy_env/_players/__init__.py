"""Each kind of player, and the tables that they sit at."""
