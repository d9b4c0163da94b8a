"""Typed settings, the question schema and the Slack manifest."""
