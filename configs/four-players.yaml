# One seat at a table of four, against the bots.
steps: 3e6
rules: {players: 4}
