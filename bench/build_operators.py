"""Writes models of one operator each, at a small and a large size, for `bench.compare`."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench.workload import Array, Shape


@dataclass
class _Case:
    name: str
    operator: str
    shape: Shape
    # A shape stands for random weights, and None for an input that is left out.
    constants: list[Shape | Array | None] = field(default_factory=list)
    attributes: dict[str, Any] = field(default_factory=dict)
    dtype: type = np.float32


def _convolutions(c: int, side: int) -> Iterator[_Case]:
    image = (1, c, side, side)
    volume = (1, c // 2, side // 4, side // 2, side // 2)
    same = {"auto_pad": "SAME_UPPER"}
    yield _Case("conv_3d", "Conv", volume, [(c // 2, c // 2, 3, 3, 3)], same)
    yield _Case("conv_grouped", "Conv", image, [(c, c // 4, 3, 3)], same | {"group": 4})
    yield _Case("conv_7x7", "Conv", image, [(c // 2, c, 7, 7)], same)
    yield _Case("conv_depthwise_13x13", "Conv", image, [(c, 1, 13, 13)], same | {"group": c})
    doubling = {"strides": [2, 2], "pads": [1] * 4}
    yield _Case("conv_transposed", "ConvTranspose", image, [(c, c // 2, 4, 4)], doubling)
    yield _Case("f16_conv", "Conv", image, [(c, c, 3, 3)], same, np.float16)


def _layers(c: int, side: int) -> Iterator[_Case]:
    image = (1, c, side, side)
    for kind in ("Max", "Average"):
        for taps in (2, 3):
            window = {"kernel_shape": [taps] * 2, "strides": [2, 2]}
            yield _Case(f"pool_{kind.lower()}_{taps}x{taps}", f"{kind}Pool", image, [], window)
        yield _Case(f"pool_global_{kind.lower()}", f"Global{kind}Pool", image)
    for axis in range(3):
        for kind in ("Sum", "Max"):
            name = f"reduce_{kind.lower()}_axis{axis}"
            yield _Case(name, f"Reduce{kind}", image[1:], [np.array([axis])])
        yield _Case(f"reduce_argmax_axis{axis}", "ArgMax", image[1:], [], {"axis": axis})
        yield _Case(f"softmax_axis{axis}", "Softmax", image[1:], [], {"axis": axis})
    yield _Case("norm_batch", "BatchNormalization", image, [(c,)] * 3 + [np.ones(c, np.float32)])
    yield _Case("norm_instance", "InstanceNormalization", image, [(c,)] * 2)
    yield _Case("norm_group", "GroupNormalization", image, [(c,)] * 2, {"num_groups": 4})
    yield _Case("norm_layer", "LayerNormalization", (side * side, c), [(c,)] * 2)
    yield _Case("norm_lrn", "LRN", image, [], {"size": 5})
    for mode in ("nearest", "linear", "cubic"):
        scales = np.array([1, 1, 2, 2], np.float32)
        yield _Case(f"resize_{mode}", "Resize", image, [None, scales], {"mode": mode})
    for order in ("0231", "0312", "0213", "0132"):
        yield _Case(f"transpose_{order}", "Transpose", image, [], {"perm": [*map(int, order)]})
    for operator, gates in (("RNN", 1), ("GRU", 3), ("LSTM", 4)):
        weights: list[Shape | Array | None] = [(1, gates * 2 * c, c), (1, gates * 2 * c, 2 * c)]
        yield _Case(operator.lower(), operator, (side, 1, c), weights, {"hidden_size": 2 * c})
    yield _Case("f16_sigmoid", "Sigmoid", image, dtype=np.float16)
    yield _Case("f16_transpose", "Transpose", image, [], {"perm": [0, 2, 3, 1]}, np.float16)


def _model(case: _Case) -> onnx.ModelProto:
    random = np.random.default_rng(0)
    names, initializers = [], []
    for index, constant in enumerate(case.constants):
        names.append("" if constant is None else f"c{index}")
        if isinstance(constant, tuple):
            deviation = np.prod(constant[1:] if len(constant) > 3 else constant[2:]) ** -0.5
            constant = (random.standard_normal(constant) * deviation).astype(case.dtype)
        if constant is not None:
            initializers.append(numpy_helper.from_array(constant, names[-1]))
    element_type = helper.np_dtype_to_tensor_dtype(np.dtype(case.dtype))
    graph = helper.make_graph(
        [helper.make_node(case.operator, ["x", *names], ["y"], **case.attributes)],
        case.name,
        [helper.make_tensor_value_info("x", element_type, case.shape)],
        [helper.make_empty_tensor_value_info("y")],
        initializers,
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.build_operators", description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    folder = parser.parse_args().out
    folder.mkdir(parents=True, exist_ok=True)
    for size, channels, side in (("small", 16, 20), ("large", 96, 116)):
        for case in (*_convolutions(channels, side), *_layers(channels, side)):
            onnx.save(_model(case), folder / f"{case.name}_{size}.onnx")


if __name__ == "__main__":
    main()
