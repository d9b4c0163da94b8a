"""A compiled network on ONNX Runtime: built on first use, loaded on first need."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import joblib
import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from triage_bot.classifier.bank import bank_path
from triage_bot.classifier.encoders.adapter import Adapter
from triage_bot.classifier.encoders.backbones import BACKBONES
from triage_bot.classifier.files import build_once, cache_path, file_hash, fingerprint
from triage_bot.classifier.progress import say
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Model

WINDOW = 320  # tokens
OVERLAP = 48
MOST_THREADS = 8

_RECIPE = [
    file_hash(Path(__file__).with_name(f"{name}.py")) for name in ("networks", "quantising", "vocabulary", "compiler")
]


def load_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # a customer's "</s>" is text
    return tokenizer


def thread_count(settings: Model) -> int:
    """joblib counts the CPUs that a container is allowed, where the runtime's default counts the host's."""
    return settings.threads or min(joblib.cpu_count(), MOST_THREADS)


def open_session(path: Path, threads: int, careful: bool) -> onnxruntime.InferenceSession:
    """`careful` picks slower 8-bit kernels that cannot overflow."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.x64quantprecision", str(int(careful)))
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def overflows(probe: Path) -> bool:
    """Whether the fast kernels get sums wrong on this CPU, as they do without VNNI. A cache may outlive a CPU."""
    session = open_session(probe, threads=1, careful=False)
    ones = np.ones((1, 16, session.get_inputs()[0].shape[-1]), np.float32)
    return not np.allclose(session.run(None, {"input": ones})[0], 1)


class Runtime:
    def __init__(self, backbone: str, adapter: Adapter | None, settings: Model, bulk: bool) -> None:
        """`bulk` gives each thread its own text, which reads more in a second. Otherwise all threads share one."""
        self._backbone, self._adapter = BACKBONES[backbone], adapter
        self._settings, self._bulk = settings, bulk
        tuning = adapter and [adapter.hash, file_hash(bank_path(backbone, "validation"))]
        self.hash = fingerprint(self._backbone.weights, tuning, _RECIPE, onnxruntime.__version__, WINDOW, OVERLAP)
        self.folder = cache_path(f"{'tuned' if adapter else 'untuned'}-{backbone}-{self.hash}")
        self._lock = threading.Lock()
        self._loaded: tuple[Tokenizer, onnxruntime.InferenceSession] | None = None

    @property
    def loaded(self) -> bool:
        return self._loaded is not None

    @property
    def tokenizer(self) -> Tokenizer:
        return self._load()[0]

    def build(self) -> Path:
        return build_once(self.folder, self._compile)

    def windows(self, text: str, hypothesis: str | None = None) -> list[list[int]]:
        """The whole text as overlapping runs of token IDs, each followed by the hypothesis if there is one."""
        tokenizer = self.tokenizer
        first = tokenizer.encode(text, add_special_tokens=False)
        first.truncate(WINDOW, stride=OVERLAP)
        second = tokenizer.encode(hypothesis, add_special_tokens=False) if hypothesis else None
        if second:
            second.truncate(WINDOW)
        whole = tokenizer.post_process(first, second)
        return [whole.ids] + [window.ids for window in whole.overflowing]

    def read(self, texts: Sequence[str], hypothesis: str | None = None) -> list[np.ndarray]:
        return self.run([self.windows(text, hypothesis) for text in texts])

    def run(self, groups: Sequence[list[list[int]]]) -> list[np.ndarray]:
        """For each group of windows, the network's output for each window.

        Each runs alone: a batch would share one 8-bit scale, so a text's answer would depend on its neighbours.
        """
        _, session = self._load()
        with ThreadPoolExecutor(self._threads) if self._bulk else nullcontext() as pool:
            outputs = (pool.map if pool else map)(lambda ids: session.run(None, {"input": [ids]})[0][0], chain(*groups))
            return [np.stack(list(islice(outputs, len(group)))) for group in groups]

    @cached_property
    def _threads(self) -> int:
        return thread_count(self._settings)

    def _load(self) -> tuple[Tokenizer, onnxruntime.InferenceSession]:
        with self._lock:
            if self._loaded is None:
                folder = self.build()
                try:
                    threads = 1 if self._bulk else self._threads
                    session = open_session(folder / "model.onnx", threads, overflows(folder / "probe.onnx"))
                    self._loaded = load_tokenizer(folder), session
                except Exception as error:
                    raise TriageError(
                        f"The compiled model in {folder} is damaged. Delete that folder to rebuild it."
                    ) from error
            return self._loaded

    def _compile(self, out: Path) -> None:
        say(f"First use: fetching {self._backbone.repository}...")
        source = self._backbone.fetch(self._settings.folders)
        say("First use: compiling it for this machine (about half a minute)...")
        arguments = [self._backbone.role, source, out, *([self._adapter.path] if self._adapter else [])]
        command = [sys.executable, "-P", "-m", "triage_bot.classifier.encoders.compiler", *map(str, arguments)]
        limited = os.environ | {"OMP_NUM_THREADS": str(self._threads)}
        done = subprocess.run(command, stdin=subprocess.DEVNULL, env=limited, capture_output=True, text=True)
        if done.returncode:
            cause = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
            raise TriageError(
                f"Compiling the model failed: {cause}. It needs 3 GB of memory and 1 GB free in {out.parent}."
            )
        for path in out.iterdir():
            path.chmod(0o644)  # onnx keeps its weights to their owner, but one user may build a cache for another
