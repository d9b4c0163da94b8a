"""Block Kit, built by pure functions."""
