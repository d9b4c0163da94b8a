"""Accuracy and speed beside the peers. Each script is `python -m benchmarks.NAME`, and needs the `bench` extra."""

import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
