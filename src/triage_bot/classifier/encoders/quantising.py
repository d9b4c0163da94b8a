"""Two ways to multiply in 8 bits. Both must survive the few channels that run forty times higher than the rest.

`smooth` is for the tuned encoders, which read every message. `in_blocks` takes half as long again, and is for the
untuned ones, whose outputs smoothing distorts too much.
"""

from collections.abc import Iterable
from typing import Any

import onnx
import torch
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from torch import Tensor, nn

SMOOTHING = 0.6  # the share of a channel's excess, on a log scale, that moves into the weights
BLOCK = 256
INT8_ARITHMETIC = 4  # MatMulNBits' accuracy level


def absent(graph: Any) -> Any:
    """An optional input of an ONNX operator, left out."""
    return graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())


class _DynamicQuantizeMatMul(torch.autograd.Function):
    """Exported as the runtime's own operator. Tracing needs only the output's shape."""

    @staticmethod
    def forward(_: object, inputs: Tensor, weight: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
        return inputs.new_zeros(*inputs.shape[:-1], len(bias))

    @staticmethod
    def symbolic(graph: Any, inputs: Any, weight: Any, scale: Any, bias: Any) -> Any:
        output = graph.op("com.microsoft::DynamicQuantizeMatMul", inputs, weight, scale, absent(graph), bias)
        return output.setType(inputs.type().with_sizes([None, None, *bias.type().sizes()]))


class SmoothedLinear(nn.Module):
    """One scale for all of a text's activations, with the high channels divided down and their weights multiplied up.

    The method is SmoothQuant (Xiao et al. 2023). `peaks` is the highest magnitude seen in each input channel.
    """

    def __init__(self, weight: Tensor, bias: Tensor, peaks: Tensor) -> None:
        super().__init__()
        excess = (peaks / peaks.median()).clamp(min=1) ** SMOOTHING
        raised = weight.T * excess[:, None]
        scale = raised.abs().amax(0).clamp(min=1e-12) / 127
        self.damping, self.scale, self.bias = (nn.Buffer(part.float()) for part in (1 / excess, scale, bias))
        self.weight = nn.Buffer((raised / scale).round().to(torch.int8).contiguous())

    def forward(self, inputs: Tensor) -> Tensor:
        return _DynamicQuantizeMatMul.apply(inputs * self.damping, self.weight, self.scale, self.bias)


@torch.no_grad()
def smooth(encoder: nn.Module, samples: Iterable[list[int]]) -> None:
    """Replace every linear layer, after watching what it receives from the samples' token IDs."""
    linears = {name: module for name, module in encoder.named_modules() if isinstance(module, nn.Linear)}
    peaks = {linear: torch.zeros(linear.in_features) for linear in linears.values()}

    def watch(linear: nn.Linear, arguments: tuple[Tensor]) -> None:
        peaks[linear] = peaks[linear].maximum(arguments[0][0].abs().amax(0))

    for linear in linears.values():
        linear.register_forward_pre_hook(watch)
    encoder.double()  # so that the number of threads, which orders the sums, cannot change how a weight rounds
    for ids in samples:
        encoder(input_ids=torch.tensor([ids]))
    for name, linear in linears.items():
        encoder.set_submodule(name, SmoothedLinear(linear.weight, linear.bias, peaks[linear]))
    encoder.float()


def in_blocks(graph: onnx.ModelProto) -> onnx.ModelProto:
    """A scale for each block of weights, and for each block of one token's activations."""
    quantiser = MatMulNBitsQuantizer(graph, bits=8, block_size=BLOCK, is_symmetric=True, accuracy_level=INT8_ARITHMETIC)
    quantiser.process()
    quantiser.model.topological_sort()
    return quantiser.model.model
