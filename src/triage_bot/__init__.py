"""A self-hosted Slack bot that routes customer messages with a local encoder."""
