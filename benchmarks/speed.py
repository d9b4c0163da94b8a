"""Speed and memory through each interface, beside the peers and the targets."""

import asyncio
import itertools
import random
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import get_args

from benchmarks import common, rivals
from benchmarks.common import CONFIG, QUESTIONS
from benchmarks.serving import Served, served
from triage_bot.classifier.bank import Split, bank_rows
from triage_bot.classifier.cleaning import clean
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.languages import lane_of
from triage_bot.classifier.tables import write_records
from triage_bot.config.errors import TriageError

MESSAGES = 20
TURN = 5  # messages that one contestant reads before the next has its turn
SETTLE_SECONDS = 0.1  # PyTorch's threads spin after their work, which would slow whoever came next
FILE_ROWS = 10_000
SETFIT_ROWS = 2_000
REQUESTS = 2_000
STARTS = 7

HTTP, IN_PROCESS = "`/v1/systemone`", "In process"
BARE, ZERO_SHOT, LAYA = "Bare all-mpnet-base-v2", "Zero-shot pipeline", "Laya's architecture"
TARGETS = {BARE: "5x", ZERO_SHOT: "50x", LAYA: "100x"}
Contestants = Mapping[str, Callable[[str], object]]


def is_english(text: str) -> bool:
    return lane_of(clean(text)) == "english"


@cache
def bank_texts() -> list[str]:
    """Distinct, shuffled, and all read by the English encoder."""
    texts = sorted({row.text for split in get_args(Split) for row in bank_rows("english", split)})
    random.Random(0).shuffle(texts)
    return list(filter(is_english, texts))


def capped(size: int, limit: int | None) -> int:
    return min(size, limit or size)


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def race(contestants: Contestants, texts: list[str]) -> dict[str, float]:
    """Each one's median seconds. They take turns, so that a drift in the machine's speed hits all alike."""
    seconds: dict[str, list[float]] = defaultdict(list)
    for start in range(0, len(texts), TURN):
        for name, read in contestants.items():
            time.sleep(SETTLE_SECONDS)
            seconds[name] += [timed(read, text) for text in texts[start : start + TURN]]
    return {name: statistics.median(times) for name, times in seconds.items()}


def with_serve(measure: Callable[[Served], None]) -> None:
    async def both() -> None:
        async with served() as bot:
            await asyncio.to_thread(measure, bot)

    asyncio.run(both())


def launch(home: Path, *arguments: str) -> subprocess.Popen:
    return subprocess.Popen([*common.COMMAND, *arguments], env=common.environment(home), stdout=subprocess.DEVNULL)


def finish(process: subprocess.Popen) -> None:
    if process.wait():
        raise TriageError(f"{process.args!r} ended with status {process.returncode}.")


def classify_file(home: Path, texts: Iterable[str]) -> list[str]:
    """The arguments that classify these texts."""
    write_records(({"text": text} for text in texts), path := home / "rows.jsonl")
    return ["classify", "--json", "--file", str(path)]


def resident_mb(process: subprocess.Popen) -> float:
    import psutil

    return psutil.Process(process.pid).memory_info().rss / 1e6


def starts(home: Path, limit: int | None) -> None:
    commands: Contestants = {
        "`--help`": lambda _: finish(launch(home, "--help")),
        '`classify "text"`, warm': lambda text: finish(launch(home, "classify", "--", text)),
    }
    texts = [text for text in bank_texts() if len(text) < 200][: capped(STARTS, limit)]
    common.table(f"From start to exit, median of {len(texts)}.", "command", "seconds", "target")
    for (name, seconds), target in zip(race(commands, texts).items(), ("0.3", "1.5"), strict=True):
        common.line(name, f"{seconds:.2f}", target)


def message(home: Path, limit: int | None) -> None:
    tokenizer = rivals.mpnet_tokenizer()
    usual = (text for text in bank_texts() if 27 <= len(tokenizer.encode(text)) <= 33)
    first, *short = itertools.islice(usual, 1 + capped(MESSAGES, limit))
    prose = " ".join(map(clean, bank_texts()[:2_000]))
    peers = {BARE: rivals.bare_mpnet(), ZERO_SHOT: rivals.zero_shot(), LAYA: rivals.laya_architecture()}

    def measure(bot: Served) -> None:
        with bot.client() as ask:
            ours: Contestants = {HTTP: ask, IN_PROCESS: Classifier(CONFIG, home).classify}
            race({**ours, **peers}, [first])
            note = (
                "One message, all four answers, median. The peers are float32 PyTorch, called in process. Laya's "
                "architecture is its own network at ModernBERT-large size with random weights, one sequence a "
                f"question. It and the pipeline stop at {rivals.MOST_TOKENS} tokens, so they sit out the longest "
                "text; the bare encoder, like triage-bot, reads all of it."
            )
            common.table(note, "text", "who", "ms", f"{HTTP} is faster by", "target")
            for title, texts, against in [
                (f"About 30 tokens ({len(short)} texts)", short, peers),
                ("5,000 characters (one text)", [prose[:5_000]], peers),
                ("40,000 characters (one text)", [prose[-40_000:]], {BARE: peers[BARE]}),
            ]:
                medians = race({**ours, **against}, texts)
                for name, seconds in medians.items():
                    ratio = f"{seconds / medians[HTTP]:.1f}x" if name in peers else ""
                    target = TARGETS.get(name, "") if texts is short else ""
                    common.line(title, name, f"{1000 * seconds:,.1f}", ratio, target)

    with_serve(measure)


def file(home: Path, limit: int | None) -> None:
    from sklearn.linear_model import LogisticRegression

    texts = bank_texts()[: capped(FILE_ROWS, limit)]
    sampled = common.sample(texts, SETFIT_ROWS)
    model, bank, heads = rivals.setfit_model(), bank_rows("english", "train"), []
    for name, question in QUESTIONS.items():
        shots = common.few_shot(bank, name, question.options, 2)
        heads.append(LogisticRegression().fit(model.encode([r.text for r in shots]), [r.labels[name] for r in shots]))

    def predict(batch: list[str]) -> object:
        """SetFit's `predict`, but with one pass of the body for all four heads."""
        embeddings = model.encode(batch)
        return [head.predict(embeddings) for head in heads]

    arguments, half = classify_file(home, texts), (len(sampled) + 1) // 2
    theirs = timed(predict, sampled[:half])
    ours = timed(lambda: finish(launch(home, *arguments)))
    theirs += timed(predict, sampled[half:])
    note = (
        f"Distinct bank rows of mixed length. The command's time includes its start, reading and writing. SetFit "
        f"(all-mpnet-base-v2, float32, already loaded, one pass of the body for four heads) reads a sample of "
        f"{len(sampled):,} of them, half before the command and half after."
    )
    common.table(note, "who", "rows", "seconds", "rows a second", "the command is faster by", "target")
    our_rate, their_rate = len(texts) / ours, len(sampled) / theirs
    common.line("`classify --file --json`", f"{len(texts):,}", f"{ours:.1f}", f"{our_rate:.1f}", "", "")
    ratio = f"{our_rate / their_rate:.1f}x"
    common.line("SetFit", f"{len(sampled):,}", f"{theirs:.1f}", f"{their_rate:.1f}", ratio, "3x")


def serve_memory(_: Path, limit: int | None) -> None:
    texts = bank_texts()[: capped(REQUESTS, limit)]

    def measure(bot: Served) -> None:
        common.table("`serve`, answering distinct English bank rows.", "after requests", "resident MB", "target")
        with bot.client() as ask:
            for done, text in enumerate(texts, 1):
                ask(text)
                if done in (len(texts) // 10, len(texts)):
                    common.line(f"{done:,}", round(resident_mb(bot.process)), "under 600, not growing")

    with_serve(measure)


def file_memory(home: Path, limit: int | None) -> None:
    """It is sampled, because the peak that the kernel reports for a child starts from its parent's."""
    shortest = sorted(bank_texts(), key=len)[:500]
    common.table("`classify --file --json` on distinct short rows.", "rows", "peak resident MB", "target")
    for size in (capped(FILE_ROWS, limit), 10 * capped(FILE_ROWS, limit)):
        numbered = (f"{text} {number}" for number in itertools.count() for text in shortest)
        process = launch(home, *classify_file(home, itertools.islice(filter(is_english, numbered), size)))
        peak = 0.0
        while process.poll() is None:
            peak = max(peak, resident_mb(process))
            time.sleep(0.05)
        finish(process)
        common.line(f"{size:,}", round(peak), "flat")


SECTIONS = {
    "starts": starts,
    "message": message,
    "file": file,
    "serve-memory": serve_memory,
    "file-memory": file_memory,
}


def main() -> None:
    parser = common.arguments(__doc__, "Cut each section to N messages, rows or requests.")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    given = parser.parse_args()
    common.begin("Speed and memory")
    with common.scratch_home() as home:
        finish(launch(home, "classify", "Hello"))  # builds the model and its thresholds, so that no section has to
        for name in given.only:
            SECTIONS[name](home, given.limit)


if __name__ == "__main__":
    common.run(main)
