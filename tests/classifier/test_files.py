import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from triage_bot.classifier.encoders.backbones import BACKBONES, FILES
from triage_bot.classifier.files import build_once
from triage_bot.config.errors import TriageError

KILLED = """
import os, pathlib, sys
from triage_bot.classifier.files import build_once
build_once(pathlib.Path(sys.argv[1]), lambda out: ((out / "half").touch(), os._exit(9)))
"""


def test_concurrent_builders_build_once(tmp_path):
    builds = []

    def build(out):
        builds.append(out)
        time.sleep(0.1)
        (out / "done").touch()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: (build_once(tmp_path / "m", build) / "done").exists(), range(4)))
    assert len(builds) == 1


def test_a_killed_build_leaves_nothing_to_load_and_is_cleared_away(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "m"]).returncode == 9
    assert not (tmp_path / "m").exists()
    build_once(tmp_path / "m", lambda out: (out / "whole").touch())
    assert [path.name for path in tmp_path.glob("*/*")] == ["whole"]


def test_a_named_folder_must_hold_the_pinned_backbone(tmp_path):
    with pytest.raises(TriageError, match=r"lacks config\.json"):
        BACKBONES["english"].fetch({"english": tmp_path})
    for name in FILES:
        (tmp_path / name).write_text("{}")
    with pytest.raises(TriageError, match="other weights"):
        BACKBONES["english"].fetch({"english": tmp_path})


def test_an_unreachable_hub_names_the_fix(tmp_path, monkeypatch):
    for name, value in {"HF_HUB_OFFLINE": 1, "HF_HUB_CACHE": tmp_path, "XDG_CACHE_HOME": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    done = subprocess.run([sys.executable, "-m", "triage_bot", "classify", "Hello"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "[model.folders]" in done.stderr
    assert "Traceback" not in done.stderr
