"""What every command shares."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from triage_bot.classifier.engine import Classifier
    from triage_bot.config.settings import Config, Environment


def _use_config(path: Path | None) -> None:
    # Through the environment, so that a training process started later reads the same file.
    if path:
        os.environ["TRIAGE_BOT_CONFIG"] = str(path)


ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", help="A TOML file. Default: TRIAGE_BOT_CONFIG.", callback=_use_config, is_eager=True),
]


def options(_config: ConfigOption = None) -> None:
    """`--config` may stand before a command's name or after it."""


def settings() -> "tuple[Config, Environment]":
    from triage_bot.config.settings import Environment, load_config

    environment = Environment()
    return load_config(environment.triage_bot_config), environment


def load_classifier(version: str | None = None) -> "Classifier":
    from triage_bot.classifier.engine import Classifier

    config, environment = settings()
    return Classifier(config, environment.triage_bot_home, version, bulk=True)
