"""The 8-bit layers, exported and run as they are served."""

import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

from triage_bot.classifier.encoders.compiler import compile_probe, export
from triage_bot.classifier.encoders.quantising import SmoothedLinear
from triage_bot.classifier.encoders.runtime import open_session, overflows

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning")

ON_THIS_CPU = """
import sys, pathlib, numpy
from triage_bot.classifier.encoders.runtime import open_session, overflows
probe = pathlib.Path(sys.argv[1])
careful = overflows(probe)
print(careful, open_session(probe, 1, careful).run(None, {"input": numpy.ones((1, 30, 64), "f")})[0].mean().round(3))
"""


@pytest.mark.parametrize("seed", range(3))
def test_smoothing_cuts_the_error_from_a_high_channel(tmp_path, seed):
    torch.manual_seed(seed)
    weight, bias, inputs = torch.randn(32, 256), torch.randn(32), torch.randn(1, 20, 256)
    inputs[..., 7] *= 40
    compile_probe(tmp_path / "probe.onnx")

    def error(peaks):
        export(SmoothedLinear(weight, bias, peaks), inputs, tmp_path / "layer.onnx")
        session = open_session(tmp_path / "layer.onnx", 1, overflows(tmp_path / "probe.onnx"))
        return np.abs(session.run(None, {"input": inputs.numpy()})[0] - (inputs @ weight.T + bias).numpy()).mean()

    assert error(inputs[0].abs().amax(0)) < error(torch.ones(256)) / 2


@pytest.mark.skipif(platform.machine() != "x86_64" or not shutil.which("valgrind"), reason="needs valgrind on x86")
def test_sums_are_right_on_a_cpu_without_vnni(tmp_path):
    """Valgrind presents a CPU that has only AVX2."""
    compile_probe(tmp_path / "probe.onnx")
    command = ["valgrind", "-q", "--tool=none", sys.executable, "-c", ON_THIS_CPU, tmp_path / "probe.onnx"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == ["True", "1.0"]
