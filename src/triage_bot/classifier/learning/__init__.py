"""Training, and the models that a team has trained."""
