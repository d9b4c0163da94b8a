"""Turn a network into an 8-bit ONNX file. It is a process of its own, so that a server never holds torch's memory."""

import logging
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from transformers.models.mpnet.modeling_mpnet import MPNetAttention, MPNetSelfAttention

from triage_bot.classifier.bank import bank_rows
from triage_bot.classifier.encoders.adapter import Adapter
from triage_bot.classifier.encoders.networks import Embedder, Entailer, Tuned
from triage_bot.classifier.encoders.quantising import SmoothedLinear, absent, in_blocks, smooth
from triage_bot.classifier.encoders.runtime import WINDOW, load_tokenizer
from triage_bot.classifier.encoders.vocabulary import trim_vocabulary

SAMPLES = 48  # bank rows that show how high a tuned encoder's activations run


class HalfEmbedding(nn.Module):
    """The vocabulary table at half the memory."""

    def __init__(self, table: nn.Embedding) -> None:
        super().__init__()
        self.table = table.half()

    def forward(self, ids: Tensor) -> Tensor:
        return self.table(ids).float()


class _MultiHeadAttention(torch.autograd.Function):
    """Exported as the runtime's own operator. Tracing needs only the output's shape."""

    @staticmethod
    def forward(_: object, query: Tensor, key: Tensor, value: Tensor, bias: Tensor, heads: int) -> Tensor:
        return value.clone()

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, bias: Any, heads: int) -> Any:
        inputs = query, key, value, absent(graph), absent(graph), bias
        return graph.op("com.microsoft::MultiHeadAttention", *inputs, num_heads_i=heads).setType(value.type())


class FusedAttention(nn.Module):
    """MPNet's attention as one operator. Its position bias keeps the runtime from recognising the pattern itself."""

    def __init__(self, attention: MPNetSelfAttention) -> None:
        super().__init__()
        self.parts = attention

    def forward(self, tokens: Tensor, _mask: object, bias: Tensor, **_: object) -> tuple[Tensor]:
        parts = self.parts
        projected = parts.q(tokens), parts.k(tokens), parts.v(tokens)
        return (parts.o(_MultiHeadAttention.apply(*projected, bias, parts.num_attention_heads)),)


def compile_network(network: nn.Module, path: Path) -> None:
    for block in [module for module in network.modules() if isinstance(module, MPNetAttention)]:
        block.attn = FusedAttention(block.attn)
    encoder = next(network.children())
    encoder.set_input_embeddings(HalfEmbedding(encoder.get_input_embeddings()))
    export(network.eval(), torch.full((1, 9), 5), path)  # each text runs alone, so the graph needs no padding mask
    graph = onnx.load(path) if isinstance(network, Tuned) else in_blocks(onnx.load(path))
    # The runtime maps a file of weights, where it would copy those inside the graph.
    onnx.save(graph, path, save_as_external_data=True, location="weights.bin")


def compile_probe(path: Path) -> None:
    """A layer that averages its inputs. Given ones, every product in it is as large as 8 bits allow."""
    width = 64
    average = SmoothedLinear(torch.ones(width, width) / width, torch.zeros(width), torch.ones(width))
    export(average, torch.ones(1, 9, width), path)


def export(network: nn.Module, example: Tensor, path: Path) -> None:
    axes = {"input": {1: "tokens"}}
    torch.onnx.export(
        network, (example,), path, input_names=list(axes), dynamic_axes=axes, opset_version=20, dynamo=False
    )


def main(role: str, backbone: Path, out: Path, adapter: Path | None = None) -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    if adapter:
        network = Tuned.load(backbone, Adapter(adapter))
        rows, encode = bank_rows(role, "validation"), load_tokenizer(backbone).encode
        smooth(network.encoder, [encode(row.text).ids[:WINDOW] for row in rows[:: len(rows) // SAMPLES]])
    else:
        network = Entailer(backbone) if role == "entailment" else Embedder(backbone)
    tokenizer = shutil.copyfile(backbone / "tokenizer.json", out / "tokenizer.json")
    if role == "multilingual":
        trim_vocabulary(network.encoder, tokenizer)
    compile_network(network, out / "model.onnx")
    compile_probe(out / "probe.onnx")


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
