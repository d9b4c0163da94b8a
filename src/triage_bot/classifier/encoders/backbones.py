"""The pretrained encoders, pinned."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from triage_bot.classifier.files import file_hash
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Role

FILES = ["config.json", "model.safetensors", "tokenizer.json"]


@dataclass(frozen=True)
class Backbone:
    role: Role
    repository: str
    revision: str
    weights: str
    """The SHA-256 of model.safetensors. An adapter on any other weights would answer nonsense."""

    def fetch(self, folders: Mapping[Role, Path]) -> Path:
        folder = folders[self.role].expanduser() if self.role in folders else self._download()
        wanted = f"Put the files of {self.repository} at revision {self.revision} there."
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise TriageError(f"The folder {folder} lacks {', '.join(missing)}. {wanted}")
        if file_hash(folder / "model.safetensors") != self.weights:
            raise TriageError(f"The folder {folder} holds other weights than this version was built on. {wanted}")
        return folder

    def _download(self) -> Path:
        from huggingface_hub import hf_hub_download

        try:
            paths = [hf_hub_download(self.repository, name, revision=self.revision) for name in FILES]
        except Exception as error:
            raise TriageError(
                f"Cannot download {self.repository} from the Hugging Face hub ({type(error).__name__}). Connect once, "
                f'or copy the model to a folder and set `{self.role} = "FOLDER"` under [model.folders] in the config.'
            ) from error
        return Path(paths[0]).parent


BACKBONES: dict[str, Backbone] = {
    backbone.role: backbone
    for backbone in [
        Backbone(
            "english",
            "sentence-transformers/all-mpnet-base-v2",
            "e8c3b32edf5434bc2275fc9bab85f82640a19130",
            "78c0197b6159d92658e319bc1d72e4c73a9a03dd03815e70e555c5ef05615658",
        ),
        Backbone(
            "multilingual",
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
            "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        ),
        Backbone(
            "entailment",
            "MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
            "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
            "6e8f2af78c828dcbd5243aac40fb87430376f0b8a9c288f4993df3ea3558d557",
        ),
    ]
}
