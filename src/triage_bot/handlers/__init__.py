"""Every way in: Slack listeners, the HTTP API and the command line."""
