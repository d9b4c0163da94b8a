"""The PyTorch form of each network, for training and for compiling. Serving never imports this."""

from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from triage_bot.classifier.encoders.adapter import Adapter, AdapterInfo

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_encoder(folder: Path) -> nn.Module:
    return transformers.AutoModel.from_pretrained(folder, dtype=torch.float32, add_pooling_layer=False)


class Tuned(nn.Module):
    """One pass of the encoder, then each question attends to the tokens that matter to it."""

    def __init__(self, folder: Path, info: AdapterInfo) -> None:
        super().__init__()
        self.info = info
        self.encoder = load_encoder(folder)
        width = self.encoder.config.hidden_size
        self.pooling = nn.Linear(width, len(info.heads), bias=False)
        nn.init.zeros_(self.pooling.weight)
        self.heads = nn.ModuleList(nn.Linear(width, len(head.options)) for _, head in info.heads)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        """[texts, questions, width + 1]: the features, then the log of the attention that the text attracted."""
        tokens = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        attention = self.pooling(tokens).transpose(1, 2)
        if mask is not None:
            attention = attention.masked_fill(~mask[:, None], -torch.inf)
        return torch.cat([attention.softmax(-1) @ tokens, attention.logsumexp(-1, keepdim=True)], dim=-1)

    def logits(self, features: Tensor) -> list[Tensor]:
        return [head(features[:, index, :-1].float()) for index, head in enumerate(self.heads)]

    @classmethod
    def load(cls, folder: Path, adapter: Adapter) -> "Tuned":
        network = cls(folder, AdapterInfo(backbone=adapter.backbone, heads=list(adapter.heads.items())))
        stored = load_file(adapter.path)
        for name, weight in network.state_dict().items():
            if name in stored:
                weight.copy_(stored[name])
            elif f"{name}.up" in stored:
                up, down = (stored[f"{name}.{side}"] * stored[f"{name}.{side}_scale"] for side in ("up", "down"))
                weight += up.T @ down
        return network.eval()

    def save(self, path: Path, folder: Path, rank: int) -> None:
        """Write what differs from the backbone in `folder`, each matrix's change cut to `rank` and stored in 8 bits."""
        untouched = load_encoder(folder).state_dict(prefix="encoder.")
        stored = {}
        for name, weight in self.state_dict().items():
            weight = weight.cpu()
            if name in untouched and torch.equal(weight, untouched[name]):
                continue
            if name not in untouched or weight.ndim == 1 or min(weight.shape) <= rank:
                stored[name] = weight.contiguous()
                continue
            left, strengths, right = torch.linalg.svd(weight - untouched[name], full_matrices=False)
            for side, factor in {"up": (left * strengths).T[:rank], "down": right[:rank]}.items():
                scale = factor.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
                stored[f"{name}.{side}"] = (factor / scale).round().to(torch.int8).contiguous()
                stored[f"{name}.{side}_scale"] = scale.contiguous()
        save_file(stored, path, metadata={"info": self.info.model_dump_json()})


class Embedder(nn.Module):
    """The untouched backbone's sentence embedding."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.encoder = load_encoder(folder)

    def forward(self, ids: Tensor) -> Tensor:
        return self.encoder(input_ids=ids).last_hidden_state.mean(1)


class Entailer(nn.Module):
    """The log-odds that a premise entails a hypothesis, followed by the state that it was read from."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)

    def forward(self, ids: Tensor) -> Tensor:
        state = self.model.base_model(input_ids=ids).last_hidden_state
        entailed, not_entailed = self.model.classifier(self.model.pooler(state)).split(1, dim=1)
        return torch.cat([entailed - not_entailed, state[:, 0]], dim=1)
