"""The TOML file and the environment, validated."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from triage_bot.config.errors import TriageError, explain
from triage_bot.config.questions import Choice, Questions, Strict, words

RUBRIC_VERSION = 1
DEFAULTS = tomllib.loads(Path(__file__).with_name("default.toml").read_text(encoding="utf-8"))
RESERVED = {"id", "text"}  # a labelled row holds these beside one field per question

Role = Literal["english", "multilingual", "entailment"]
Share = Annotated[float, Field(gt=0, lt=1)]


class Slack(Strict):
    feed: str | None = None
    watch: list[str] | None = None
    leads: list[str] = []
    ignore: list[str] = []
    """Integrations whose posts are not requests, by name, bot ID or app ID."""
    thread_cards: list[str] = []
    """Internal channels whose cards go in the source thread."""


class Route(Strict):
    channel: str


class Policy(Strict):
    route_by: str | None = None
    """The choice question whose options are the teams. Default: the first one."""
    quiet: str | None = None
    """The team that needs no click when nothing else is flagged."""


class AlertRule(Strict, coerce_numbers_to_str=True):
    option: str = "true"
    level: Share
    words: str
    blocker: bool = False


class Alerts(Strict):
    group: str | None = None
    """Whom alerts ping: a user group's handle or ID, a user's ID, or @here. Without it, alerts only mark the card."""
    flood_minutes: NonNegativeFloat = 10
    """Alerts of one kind that follow a ping within this time are added to it, and do not ping again."""
    when: dict[str, AlertRule] = {}


class Timing(Strict):
    burst_seconds: NonNegativeFloat = 120
    remind_minutes: PositiveFloat = 120
    blocker_remind_minutes: PositiveFloat = 10


class Labels(Strict):
    blind_per_day: Annotated[int, Field(ge=0)] = 20
    retired: list[str] = []
    """Questions (`mood`) and options (`department.sales`) whose stored labels are kept but unused."""


class Data(Strict):
    retention_days: PositiveInt = 90


class Model(Strict):
    budget: Share = 0.05
    confidence: Share = 0.95
    threads: PositiveInt | None = None
    folders: dict[Role, Path] = {}
    """Local copies of the backbones, used instead of the Hugging Face hub."""


class Config(Strict):
    slack: Slack = Slack()
    routes: dict[str, Route] = {}
    questions: Questions
    policy: Policy = Policy()
    alerts: Alerts = Alerts()
    timing: Timing = Timing()
    labels: Labels = Labels()
    data: Data = Data()
    model: Model = Model()

    @property
    def teams(self) -> list[str]:
        return self.questions[self.policy.route_by].options if self.policy.route_by else []

    @property
    def destinations(self) -> list[str]:
        """The feed and the teams' channels."""
        channels = [self.slack.feed, *(route.channel for route in self.routes.values())]
        return list(dict.fromkeys(filter(None, channels)))

    def has(self, question: str, option: str) -> bool:
        return question in self.questions and option in self.questions[question].options

    def title(self, question: str) -> str:
        """What people call a question."""
        return self.questions[question].label or words(question)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if clash := RESERVED & {name.lower() for name in self.questions}:
            raise ValueError(f"questions: {clash.pop()!r} is a column of every labelled row; choose another name")
        if self.policy.route_by and not isinstance(self.questions.get(self.policy.route_by), Choice):
            raise ValueError(f"policy.route_by: {self.policy.route_by!r} is not a choice question; name one")
        named = {f"routes.{team}": team for team in self.routes} | {"policy.quiet": self.policy.quiet or ""}
        for key, team in named.items():
            if team and team not in self.teams:
                raise ValueError(f"{key}: {team!r} is not a team ({', '.join(self.teams)}); rename or remove it")
        for name, rule in self.alerts.when.items():
            if not self.has(name, rule.option):
                raise ValueError(
                    f"alerts.when.{name}: no such question with an option {rule.option!r}; fix or remove it"
                )
        return self


class _Schema(Strict):
    questions: Questions


def parse_config(given: dict[str, Any]) -> Config:
    """Validate a file's tables, adding each default that fits its questions."""
    shipped = _Schema(questions=DEFAULTS["questions"]).questions
    questions = _Schema(questions=given.get("questions", shipped)).questions
    kept = {name for name, question in questions.items() if name in shipped and shipped[name].type == question.type}
    for name in kept:
        questions[name] = questions[name].model_copy(update={"label": questions[name].label or shipped[name].label})

    config = {**given, "questions": questions}
    if isinstance(policy := given.get("policy", {}), dict):
        choices = [name for name, question in questions.items() if isinstance(question, Choice)]
        usual = DEFAULTS["policy"]
        route_by = policy.get(
            "route_by", usual["route_by"] if usual["route_by"] in choices else next(iter(choices), None)
        )
        quiet = route_by in choices and usual["quiet"] in questions[route_by].options
        config["policy"] = {"route_by": route_by, "quiet": usual["quiet"] if quiet else None} | policy
    if isinstance(alerts := given.get("alerts", {}), dict):
        rules = DEFAULTS["alerts"]["when"]
        when = {
            name: rules[name] for name in rules if name in kept and questions[name].options == shipped[name].options
        }
        config["alerts"] = {"when": when} | alerts
    return Config.model_validate(config)


def load_config(path: Path | None) -> Config:
    try:
        return parse_config(tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {})
    except OSError as error:
        raise TriageError(
            f"Cannot read the config {path}: {error.strerror}. Check --config or TRIAGE_BOT_CONFIG."
        ) from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TriageError(f"{path} is not valid UTF-8 TOML: {error}. Correct it and run again.") from error
    except ValidationError as error:
        raise TriageError(f"{path}: {explain(error)}") from error


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, str_strip_whitespace=True)

    slack_bot_token: SecretStr | None = None
    slack_signing_secret: SecretStr | None = None
    slack_app_token: SecretStr | None = None
    slack_api_url: str = "https://slack.com/api/"
    triage_bot_config: Path | None = None
    triage_bot_home: Path = Field(default_factory=lambda: platformdirs.user_data_path("triage-bot"))
    triage_bot_api_token: SecretStr | None = None
