"""Turn a network into an 8-bit ONNX file. It runs as a process of its own, so that a server never holds torch's memory.

Weights and activations are quantised in blocks within one token. Unlike one scale for a whole tensor, that survives the
few huge activations that encoders have.
"""

import logging
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from torch import Tensor, nn
from transformers.models.mpnet.modeling_mpnet import MPNetAttention, MPNetSelfAttention

from triage_bot.classifier.encoders.adapter import Adapter
from triage_bot.classifier.encoders.networks import Embedder, Entailer, Tuned

BLOCK = 256
INT8_ARITHMETIC = 4  # MatMulNBits' accuracy level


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
        absent = graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
        inputs = query, key, value, absent, absent, bias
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
    # Each text runs alone, so the graph needs no padding mask.
    torch.onnx.export(
        network.eval(),
        (torch.full((1, 9), 5),),
        path,
        input_names=["ids"],
        output_names=["features"],
        dynamic_axes={"ids": {1: "tokens"}},
        opset_version=20,
        dynamo=False,
    )
    quantiser = MatMulNBitsQuantizer(
        onnx.load(path), bits=8, block_size=BLOCK, is_symmetric=True, accuracy_level=INT8_ARITHMETIC
    )
    quantiser.process()
    quantiser.model.save_model_to_file(str(path), use_external_data_format=False)


def main(kind: str, backbone: Path, out: Path, adapter: Path | None = None) -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    untuned = {"similarity": Embedder, "entailment": Entailer}
    network = Tuned.load(backbone, Adapter(adapter)) if adapter else untuned[kind](backbone)
    compile_network(network, out / "model.onnx")
    shutil.copyfile(backbone / "tokenizer.json", out / "tokenizer.json")


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
