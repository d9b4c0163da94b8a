"""Tune an encoder and its heads on labelled rows, and write the adapter."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from scipy.optimize import minimize_scalar
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import get_linear_schedule_with_warmup

from triage_bot.classifier.bank import QUESTIONS, bank_rows
from triage_bot.classifier.cleaning import clean
from triage_bot.classifier.encoders.adapter import Adapter, AdapterInfo, Head
from triage_bot.classifier.encoders.backbones import BACKBONES
from triage_bot.classifier.encoders.networks import Tuned
from triage_bot.classifier.encoders.runtime import WINDOW, load_tokenizer, thread_count
from triage_bot.classifier.learning.augmenting import augment
from triage_bot.classifier.progress import say, track
from triage_bot.classifier.rows import Row
from triage_bot.config.settings import Model

UNLABELLED = -100
BATCH_TOKENS = 1100
BATCH_ROWS = 48
SMOOTHING = 0.02
HEAD_RATE = 2e-3


@dataclass(frozen=True)
class Recipe:
    epochs: int
    rate: float
    frozen_layers: int
    rank: int


RECIPES = {
    "english": Recipe(epochs=3, rate=1e-4, frozen_layers=2, rank=64),
    "multilingual": Recipe(epochs=4, rate=2e-4, frozen_layers=2, rank=64),
}


def training_rows(lane: str) -> list[Row]:
    """The multilingual encoder also learns from every third English row."""
    own = bank_rows(lane, "train")
    return own if lane == "english" else bank_rows("english", "train")[::3] + own


class Tuner:
    def __init__(self, lane: str, settings: Model) -> None:
        torch.manual_seed(0)
        torch.set_num_threads(thread_count(settings))
        self.lane, self.recipe, self.random = lane, RECIPES[lane], random.Random(0)
        self.folder = BACKBONES[lane].fetch(settings.folders)
        self.tokenizer = load_tokenizer(self.folder)
        self.tokenizer.enable_truncation(WINDOW)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        heads = [(name, Head(type=question.type, options=question.options)) for name, question in QUESTIONS.items()]
        self.network = Tuned(self.folder, AdapterInfo(backbone=lane, heads=heads)).to(self.device)

    def fit(self, rows: Sequence[Row]) -> None:
        encoder = self.network.encoder
        for frozen in (encoder.embeddings, *encoder.encoder.layer[: self.recipe.frozen_layers]):
            frozen.requires_grad_(False)
        for name, weight in encoder.named_parameters():
            # Every layer reads it, so its gradient would run through the frozen ones.
            if "relative_attention_bias" in name:
                weight.requires_grad_(False)
        body = [weight for weight in encoder.parameters() if weight.requires_grad]
        heads = [*self.network.pooling.parameters(), *self.network.heads.parameters()]
        groups = [{"params": body, "lr": self.recipe.rate}, {"params": heads, "lr": HEAD_RATE}]
        optimiser = torch.optim.AdamW(groups, fused=True)
        epochs = [self._batches(augment(_cleaned(rows), QUESTIONS, self.random)) for _ in range(self.recipe.epochs)]
        steps = sum(map(len, epochs))
        schedule = get_linear_schedule_with_warmup(optimiser, steps // 15, steps)
        for number, batches in enumerate(epochs, 1):
            self.network.train()
            for ids, targets in track(batches, f"Epoch {number} of {len(epochs)}"):
                losses = [
                    cross_entropy(logits, targets[:, index], label_smoothing=SMOOTHING, reduction="sum")
                    for index, logits in enumerate(self._logits(ids))
                ]
                (torch.stack(losses).sum() / BATCH_ROWS).backward()
                torch.nn.utils.clip_grad_norm_(body + heads, 1.0)
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
            self._report(bank_rows(self.lane, "validation"))

    def save(self, path: Path) -> None:
        """Calibration comes after the cut to low rank, which changes how sure the network is."""
        self.network.save(path, self.folder, self.recipe.rank)
        whole, self.network = self.network, Tuned.load(self.folder, Adapter(path)).to(self.device)
        with torch.no_grad():
            for head, (logits, targets) in zip(
                whole.heads, self.predict(bank_rows(self.lane, "calibration")), strict=True
            ):
                temperature = _temperature(logits, targets)
                head.weight /= temperature
                head.bias /= temperature
        whole.save(path, self.folder, self.recipe.rank)

    @torch.no_grad()
    def predict(self, rows: Sequence[Row]) -> list[tuple[Tensor, Tensor]]:
        """For each question, the logits and the targets of the rows that answer it."""
        self.network.eval()
        batches = self._batches(_cleaned(rows))
        logits = [torch.cat(parts) for parts in zip(*(self._logits(ids) for ids, _ in batches), strict=True)]
        targets = torch.cat([targets for _, targets in batches]).T
        return [(z[y != UNLABELLED], y[y != UNLABELLED]) for z, y in zip(logits, targets, strict=True)]

    def _report(self, rows: Sequence[Row]) -> None:
        accuracies = [(logits.argmax(1) == targets).float().mean() for logits, targets in self.predict(rows)]
        say("Validation accuracy: " + ", ".join(f"{q} {a:.3f}" for q, a in zip(QUESTIONS, accuracies, strict=True)))

    def _logits(self, ids: list[Tensor]) -> list[Tensor]:
        padded = pad_sequence(ids, batch_first=True, padding_value=self.network.encoder.config.pad_token_id)
        mask = torch.arange(padded.shape[1]) < torch.tensor([len(row) for row in ids])[:, None]
        fast_bf16 = (
            torch.cuda.is_bf16_supported() if self.device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
        )
        with torch.autocast(self.device.type, torch.bfloat16, enabled=fast_bf16):
            features = self.network(padded.to(self.device), mask.to(self.device))
        return self.network.logits(features)

    def _batches(self, rows: Sequence[Row]) -> list[tuple[list[Tensor], Tensor]]:
        """Rows of similar length together, in random order."""
        encoded = [(torch.tensor(self.tokenizer.encode(row.text).ids), _targets(row)) for row in rows]
        encoded.sort(key=lambda pair: len(pair[0]) * self.random.uniform(0.95, 1.05))
        batches, start = [], 0
        while start < len(encoded):
            size = min(BATCH_ROWS, max(4, BATCH_TOKENS // len(encoded[start][0])))
            ids, targets = zip(*encoded[start : start + size], strict=True)
            batches.append((list(ids), torch.tensor(targets, device=self.device)))
            start += size
        self.random.shuffle(batches)
        return batches


def tune(lane: str, settings: Model, path: Path, extra: Sequence[Row] = ()) -> None:
    tuner = Tuner(lane, settings)
    tuner.fit([*training_rows(lane), *extra])
    tuner.save(path)


def _cleaned(rows: Sequence[Row]) -> list[Row]:
    return [Row(row.id, clean(row.text), row.labels) for row in rows]


def _targets(row: Row) -> list[int]:
    labels = [(question.options, row.labels.get(name)) for name, question in QUESTIONS.items()]
    return [options.index(label) if label in options else UNLABELLED for options, label in labels]


def _temperature(logits: Tensor, targets: Tensor) -> float:
    return minimize_scalar(lambda t: cross_entropy(logits / t, targets).item(), bounds=(0.3, 5), method="bounded").x
