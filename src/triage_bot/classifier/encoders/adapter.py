"""An adapter file: a low-rank change to a backbone, and a pooling and a linear head for each question."""

from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from safetensors import safe_open

from triage_bot.classifier.files import file_hash

SHIPPED = Path(__file__).parents[1] / "shipped"


class Head(BaseModel):
    type: str
    options: list[str]


class AdapterInfo(BaseModel):
    backbone: str
    heads: list[tuple[str, Head]]
    """By question, in the order of the network's pooled outputs."""


class Adapter:
    def __init__(self, path: Path) -> None:
        self.path = path
        with safe_open(path, "numpy") as file:
            info = AdapterInfo.model_validate_json(file.metadata()["info"])
            self._weights = {
                name: (file.get_tensor(f"heads.{index}.weight"), file.get_tensor(f"heads.{index}.bias"))
                for index, (name, _) in enumerate(info.heads)
            }
        self.backbone = info.backbone
        self.heads = dict(info.heads)

    @cached_property
    def hash(self) -> str:
        return file_hash(self.path)

    def logits(self, question: str, features: np.ndarray) -> np.ndarray:
        weight, bias = self._weights[question]
        return features.astype(np.float64) @ weight.T + bias


def shipped_adapter(lane: str) -> Path:
    return SHIPPED / f"{lane}.safetensors"
