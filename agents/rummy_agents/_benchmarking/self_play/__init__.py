"""What the self-play tasks add: their score, their exploiter, and the rule that no bot may help."""
