"""The sandbox, one loaded model for every test, the real bot between them, and the people who use it."""

import shutil
from contextlib import AsyncExitStack

import pytest
from playwright.async_api import async_playwright, expect

from tests.data_kit import Operator
from tests.kit import Bot, Process
from triage_bot.classifier.engine import Classifier
from triage_bot.config.settings import load_config
from triage_bot.sandbox import Sandbox


@pytest.fixture(scope="session")
def desk_classifier(tmp_path_factory):
    """The shipped model with thresholds of its own, so that a card's wording does not hang on what qualified."""
    config = load_config(None)
    classifier = Classifier(config, tmp_path_factory.mktemp("model"))
    classifier.warm()
    classifier.record_thresholds(
        "english", {name: dict.fromkeys(q.options, 0.6) for name, q in config.questions.items()}
    )
    return classifier


@pytest.fixture
async def slack():
    async with Sandbox() as sandbox:
        sandbox.delivery.ack_timeout = sandbox.trigger_lifetime = 30
        yield sandbox


@pytest.fixture
def transport():
    """Tests marked `both_transports` also run over Socket Mode."""
    return "http"


@pytest.fixture
async def start(slack, transport, tmp_path, desk_classifier):
    """`await start(routes=..., slack=...)` runs the bot with those tables of the config changed."""
    async with AsyncExitStack() as stack:

        async def start(load=lambda config, home: desk_classifier, wait=True, **tables):
            bot = Bot(slack, transport, tmp_path / "home", load, tables)
            stack.push_async_callback(bot.stop)
            await bot.start(wait)
            return bot

        yield start


@pytest.fixture
async def bot(start):
    return await start()


@pytest.fixture
async def process(slack, transport, tmp_path):
    process = Process(slack, transport, tmp_path)
    yield process
    await process.kill()


@pytest.fixture
def team(tmp_path):
    return Operator(tmp_path)


@pytest.fixture
async def visit():
    """`await visit(slack)` is that sandbox's page, loaded in Chromium. An error in its scripts fails the test."""
    expect.set_options(timeout=60_000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, errors = await browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))

        async def visit(slack):
            await page.goto(slack.url)
            await expect(page.get_by_role("button", name="Refund")).to_be_visible()
            return page

        yield visit
        await browser.close()
    assert errors == []
