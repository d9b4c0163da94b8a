"""How right a model is, and where it may decide."""
