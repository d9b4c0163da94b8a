"""Earning trust on a team's own traffic: blind checks, certification, auto-routing, and figures on what it is worth."""
