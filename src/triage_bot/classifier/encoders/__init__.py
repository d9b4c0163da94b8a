"""The networks: where they come from, how they are compiled, and how they run."""
