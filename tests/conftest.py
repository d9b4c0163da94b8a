"""The sandbox, one loaded model for every test, and the real bot between them."""

from contextlib import AsyncExitStack

import pytest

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
