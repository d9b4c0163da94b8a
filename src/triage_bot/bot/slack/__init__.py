"""Talking to Slack: calls, lookups, and the gate that every write passes."""
