"""A team's models on disk, under `models/` in its home folder, and which one answers."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel
from safetensors.numpy import load_file, save_file

from triage_bot.classifier.binding import Lesson
from triage_bot.classifier.files import build_once, fingerprint, replace_text
from triage_bot.classifier.prompts import Prompt
from triage_bot.classifier.renames import Renames
from triage_bot.config.errors import TriageError

SHIPPED = "shipped"
SIGNIFICANCE = 0.05
_INFO, _HEADS, _ADAPTER = "model.json", "heads.safetensors", "english.safetensors"


def text_key(text: str) -> str:
    """How a model remembers a row without keeping its text."""
    return fingerprint(" ".join(text.split()))


class Comparison(BaseModel):
    """A candidate against the model that was active, each on labels that it had not learned from."""

    against: str
    labels: int
    fixes: int
    breaks: int
    p_worse: float
    """One-sided sign test."""

    @property
    def worse(self) -> bool:
        return self.p_worse < SIGNIFICANCE

    def __str__(self) -> str:
        return f"fixes {self.fixes}, breaks {self.breaks} of {self.labels} labels, against {self.against}"


class ModelInfo(BaseModel):
    version: str = ""
    created: datetime
    comparison: Comparison
    lessons: dict[str, tuple[Prompt, list[str]]]
    renames_seen: int
    held_out: dict[str, dict[str, str]]
    """For each row learned from, by `text_key`: the answers given when it was left out."""
    tuned_on: list[str] = []
    """The rows in this model's own encoder, if it has one."""

    @property
    def rows(self) -> int:
        return len(self.held_out)


class _State(BaseModel):
    history: list[str] = []
    renames: Renames = Renames()


class Registry:
    def __init__(self, home: Path) -> None:
        self.folder = home / "models"
        self._state_file = self.folder / "state.json"

    def active(self) -> str:
        return (self._state().history or [SHIPPED])[-1]

    def previous(self) -> str | None:
        """The model that a rollback would activate."""
        history = [SHIPPED, *self._state().history]
        return history[-2] if len(history) > 1 else None

    def newest(self) -> str:
        return [SHIPPED, *self._versions()][-1]

    def renames(self) -> Renames:
        return self._state().renames

    def models(self) -> list[ModelInfo]:
        """Oldest first, without the shipped one."""
        return [self.info(version) for version in self._versions()]

    def info(self, version: str) -> ModelInfo:
        if version not in (known := self._versions()):
            raise TriageError(f"There is no model {version!r}. Choose one of: {', '.join([SHIPPED, *known])}.")
        info = ModelInfo.model_validate_json((self.folder / version / _INFO).read_bytes())
        return info.model_copy(update={"version": version})

    def lessons(self, info: ModelInfo) -> dict[str, Lesson]:
        stored = load_file(self.heads_path(info.version))
        return {
            name: Lesson(prompt, options, {k.split("/")[1]: w for k, w in stored.items() if k.split("/")[0] == name})
            for name, (prompt, options) in info.lessons.items()
        }

    def heads_path(self, version: str) -> Path:
        return self.folder / version / _HEADS

    def adapter_path(self, version: str) -> Path:
        return self.folder / version / _ADAPTER

    def add(self, info: ModelInfo, lessons: dict[str, Lesson], adapter: Path | None) -> ModelInfo:
        def write(folder: Path) -> None:
            (folder / _INFO).write_text(info.model_dump_json(exclude={"version"}), encoding="utf-8")
            weights = {f"{name}/{space}": w for name, lesson in lessons.items() for space, w in lesson.weights.items()}
            save_file(weights, folder / _HEADS)
            if adapter:
                (folder / _ADAPTER).write_bytes(adapter.read_bytes())

        with self.lock():
            version = f"v{1 + max((int(name[1:]) for name in self._versions()), default=0)}"
            build_once(self.folder / version, write)
        return self.info(version)

    def use(self, version: str, force: bool = False) -> None:
        if version != SHIPPED and (comparison := self.info(version).comparison).worse and not force:
            raise TriageError(
                f"{version} is significantly worse: it {comparison}. `models use --force` uses it anyway."
            )
        with self.lock():
            state = self._state()
            if self.active() != version:
                state.history.append(version)
                self._save(state)

    def rollback(self) -> str:
        """Go back to the model that answered before the last change, and name it."""
        with self.lock():
            state = self._state()
            if not state.history:
                raise TriageError("The shipped model is active, so there is nothing to roll back.")
            state.history.pop()
            self._save(state)
        return self.active()

    def rename(self, old: str, new: str) -> None:
        """Carry what is known of `old` over to `new`; each is `question` or `question.option`."""
        with self.lock():
            state = self._state()
            if state.renames.root[-1:] != [(old, new)]:
                state.renames.root.append((old, new))
                self._save(state)

    def learned_from(self, texts: Iterable[str]) -> list[str]:
        keys = set(map(text_key, texts))
        return [info.version for info in self.models() if keys & info.held_out.keys()]

    def measurement_path(self, key: str) -> Path:
        return self.folder / "measured" / f"{key}.json"

    def measurement(self, key: str) -> dict:
        path = self.measurement_path(key)
        return json.loads(path.read_bytes()) if path.exists() else {}

    def record(self, key: str, measurement: dict) -> None:
        replace_text(self.measurement_path(key), json.dumps(measurement))

    def stamp(self) -> list[int]:
        """Changes whenever another process activates a model or records a measurement."""
        return [path.stat().st_mtime_ns for path in (self._state_file, self.folder / "measured") if path.exists()]

    def _versions(self) -> list[str]:
        names = (path.name for path in self.folder.glob("v*"))
        return sorted((name for name in names if re.fullmatch(r"v\d+", name)), key=lambda name: int(name[1:]))

    def _state(self) -> _State:
        return _State.model_validate_json(self._state_file.read_bytes()) if self._state_file.exists() else _State()

    def _save(self, state: _State) -> None:
        replace_text(self._state_file, state.model_dump_json())

    def lock(self) -> FileLock:
        """While it is held, no model is added or activated."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / ".lock")
