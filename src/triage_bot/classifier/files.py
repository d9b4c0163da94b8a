"""Files that other processes may be reading or building at the same moment."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cache_path(name: str) -> Path:
    return platformdirs.user_cache_path("triage-bot") / name


def build_once(folder: Path, build: Callable[[Path], object]) -> Path:
    """The folder, built first if it is missing. It appears whole or not at all; a second builder waits."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f".{folder.name}.lock")):
            if not folder.exists():
                for interrupted in folder.parent.glob(f".{folder.name}.partial-*"):
                    shutil.rmtree(interrupted, ignore_errors=True)
                partial = Path(tempfile.mkdtemp(prefix=f".{folder.name}.partial-", dir=folder.parent))
                build(partial)
                partial.chmod(0o755)
                partial.rename(folder)
    return folder


def replace_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, prefix=".", delete=False) as file:
        file.write(text)
    Path(file.name).replace(path)
