"""One folder for each game, and the parts that games share."""
