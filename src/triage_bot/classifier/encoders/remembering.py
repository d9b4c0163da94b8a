"""An encoder's outputs for the bank's rows, kept in the cache folder."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from triage_bot.classifier.encoders.runtime import Runtime
from triage_bot.classifier.files import build_once, cache_path, fingerprint
from triage_bot.classifier.progress import track

CHUNK = 250


def remembered(runtime: Runtime, texts: Sequence[str]) -> list[np.ndarray]:
    """As `runtime.read`. The outputs go through a mapped file, because a server would never give their memory back."""

    def encode(folder: Path) -> None:
        runtime.build()
        shapes, doing = [], f"First use: reading {len(texts):,} bank rows to measure thresholds"
        with (folder / "outputs").open("wb") as file:
            for start in track(range(0, len(texts), CHUNK), doing):
                for output in runtime.read(texts[start : start + CHUNK]):
                    file.write(output.tobytes())
                    shapes.append(output.shape)
        (folder / "shapes.json").write_text(json.dumps(shapes))

    folder = build_once(cache_path(f"outputs-{fingerprint(runtime.hash, texts)}"), encode)
    shapes = json.loads((folder / "shapes.json").read_bytes())
    windows = np.asarray(np.memmap(folder / "outputs", np.float32, "r")).reshape(-1, *shapes[0][1:])
    return np.split(windows, np.cumsum([shape[0] for shape in shapes[:-1]], dtype=int))
