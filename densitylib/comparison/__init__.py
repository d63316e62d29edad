"""The leaderboard and the ensemble."""
