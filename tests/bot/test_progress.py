"""Home's room for blind checks is 25 blocks, whatever the config."""

from triage_bot.bot.blocks import checks
from triage_bot.classifier.measuring.certification import Trial
from triage_bot.config.questions import MAX_OPTIONS, MAX_QUESTIONS
from triage_bot.config.settings import parse_config
from triage_bot.sandbox import labels_of
from triage_bot.sandbox.blocks import checked_blocks


def test_the_largest_config_fits_and_every_ready_team_has_its_switch():
    options = [f"{number:x>75}" for number in range(MAX_OPTIONS)]
    question = {"type": "choice", "criteria": dict.fromkeys(options, "")}
    config = parse_config(
        {
            "questions": {f"q{number}": question for number in range(MAX_QUESTIONS)},
            "routes": {team: {"channel": "#team"} for team in options},
        }
    )
    trials = {(name, option): Trial(certified=True) for name in config.questions for option in options}
    blocks = checks.invitation(config, 0) + checks.progress(config, trials, options[:50])
    assert len(labels_of({"blocks": checked_blocks(blocks, limit=25)})) == MAX_OPTIONS
