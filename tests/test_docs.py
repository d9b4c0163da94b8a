import re
from pathlib import Path

import pytest
import typer
from pydantic import BaseModel

from triage_bot.config.settings import Config, Environment
from triage_bot.handlers.cli import app
from triage_bot.handlers.slack.commands import SUBCOMMANDS

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def commands(command, name="triage-bot"):
    if not hasattr(command, "commands"):
        return [(name, command)]
    return [found for part, each in command.commands.items() for found in commands(each, f"{name} {part}")]


def test_every_command_and_option_is_documented():
    for name, command in commands(typer.main.get_command(app)):
        [row] = [line for line in PAGES[ROOT / "docs/commands.md"].splitlines() if line.startswith(f"| `{name}")]
        shown = {each.opts[0] for each in command.params if each.opts[0].startswith("--") and not each.hidden}
        assert all(option in row for option in shown - {"--config"}), name
    assert all(f"/triage {name}" in "".join(PAGES.values()) for name in SUBCOMMANDS)


def test_every_setting_is_documented():
    names = [name.upper() for name in Environment.model_fields]
    for table, field in Config.model_fields.items():
        if isinstance(field.default, BaseModel):
            names += [f"{table}.{key}" for key in field.annotation.model_fields]
    assert [name for name in names if f"`{name}`" not in PAGES[ROOT / "docs/configuration.md"]] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (page.parent / target).resolve() if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", PAGES[path], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor
