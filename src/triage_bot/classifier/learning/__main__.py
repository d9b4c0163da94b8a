"""Rebuild the shipped adapters from the bank: `make adapters`."""

from triage_bot.classifier.encoders.adapter import shipped_adapter
from triage_bot.classifier.learning.tuning import RECIPES, tune
from triage_bot.config.settings import Environment, load_config

for lane in RECIPES:
    rebuilt = shipped_adapter(lane).with_suffix(".partial")
    tune(lane, load_config(Environment().triage_bot_config).model, rebuilt)
    rebuilt.chmod(0o644)
    rebuilt.replace(shipped_adapter(lane))
