"""Leads review what agents said, and the model learns from what they approve."""
