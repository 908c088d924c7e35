"""Other people's agents on one task, each in processes of its own, and their leaderboard."""
