"""A week in figures."""

from triage_bot.bot.blocks import kit
from triage_bot.bot.blocks.kit import Json, dotted, escape
from triage_bot.bot.blocks.wording import team_name
from triage_bot.bot.trust.stats import Week
from triage_bot.config.settings import Config


def figures(config: Config, title: str, week: Week) -> list[Json]:
    blocks = [kit.section(f"*{title}: {kit.count(week.volume.requests, 'request')}*")]
    if week.volume.requests:
        alerts = [f"{escape(rule.words)}: {week.alerted.get(name, 0):,}" for name, rule in config.alerts.when.items()]
        if lines := [*(_routing(week) if config.teams else []), *alerts]:
            blocks.append(kit.section("\n".join(lines)))
    if not week.blind:
        return [*blocks, kit.context("No blind checks in this time, so accuracy is unmeasured.")]
    accuracy = [
        f"{escape(config.title(name))}: {right.count:,} of {right.of:,}, {right.value:.0%} "
        f"(likely {right.low:.0%} to {right.high:.0%})"
        for name, right in week.blind.items()
    ]
    note = "Blind checks score the model's best guess, sure or not. “Likely” is the exact 95% interval."
    return [*blocks, kit.section("\n".join(["*Right in blind checks*", *accuracy])), kit.context(note)]


def _routing(week: Week) -> list[str]:
    volume = week.volume
    lines = [
        dotted(
            f"Team suggested: {_part(volume.suggested, volume.requests)}",
            f"unsure: {_part(volume.requests - volume.suggested, volume.requests)}",
        )
    ]
    if volume.suggested:
        lines.append(f"Suggestions changed: {_part(volume.changed, volume.suggested)}")
    if volume.automatic:
        lines.append(f"Routed automatically: {_part(volume.automatic, volume.requests)}")
    if week.median_wait is not None:
        lines.append(f"Median time to route: {_duration(week.median_wait)}")
    if week.mix_up:
        suggested, chosen, times = week.mix_up
        lines.append(f"Top mix-up: {team_name(suggested)} changed to {team_name(chosen)}, {kit.count(times, 'time')}")
    return lines


def _part(number: int, whole: int) -> str:
    return f"{number:,} ({number / whole:.0%})"


def _duration(seconds: float) -> str:
    size, unit = (3600, "hour") if seconds >= 2 * 3600 else (60, "minute") if seconds >= 120 else (1, "second")
    return kit.count(round(seconds / size), unit)
