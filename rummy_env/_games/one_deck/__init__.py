"""What the games with one deck, a stock and a discard pile share."""
