"""Small TFLite and Circle models, and their comparison with LiteRT's reference kernels."""

from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as tflite
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from circle_schema.v0_10 import circle

import swath
from onnx_models import assert_matches


@dataclass
class Item:
    """A tensor. With `is_fixed` it is a constant, and otherwise an input or an output."""

    array: np.ndarray
    scale: Any = None
    zero_point: Any = 0
    axis: int = 0
    is_fixed: bool = False
    is_variable: bool = False
    signature: list | None = None


def fixed(values, dtype=np.int32, **quantization):
    return Item(np.asarray(values, dtype), is_fixed=True, **quantization)


def like(item, **changes):
    """An output of the same type. Its shape is left to the engine."""
    return Item(
        **{"array": item.array, "scale": item.scale, "zero_point": item.zero_point} | changes
    )


def sample(dtype, *shape, scale=0.05, zero_point=3, seed=0, **more):
    """Normal floats, or bytes over their whole range. A uint8 zero point is 128 higher."""
    random = np.random.default_rng((seed, *shape))
    if dtype == np.float32:
        return Item(random.standard_normal(shape, np.float32), **more)
    info = np.iinfo(dtype)
    array = random.integers(info.min, info.max, shape, dtype, endpoint=True)
    return Item(array, scale, np.add(zero_point, 128 + info.min), **more)


def _table(schema, kind, **fields):
    table = getattr(schema, kind)
    table = (getattr(table, kind + "T") if schema is circle else getattr(schema, kind + "T"))()
    for name, value in fields.items():
        assert hasattr(table, name), name
        setattr(table, name, value)
    return table


def _code(schema, enumeration, name):
    codes = getattr(schema, enumeration)
    return getattr(getattr(codes, enumeration, codes), name)


def operator_model(
    operator, inputs, outputs, options=None, *, schema=tflite, custom=None, **fields
):
    """The bytes of a model of one operator. `options` names its table, and `fields` fill that."""
    items = [item for item in inputs if item is not None] + outputs
    buffers = [_table(schema, "Buffer")]
    tensors = []
    for index, item in enumerate(items):
        tensor = _table(
            schema,
            "Tensor",
            name=f"t{index}",
            shape=[] if index >= len(items) - len(outputs) else list(item.array.shape),
            type=_code(schema, "TensorType", item.array.dtype.name.upper()),
            isVariable=item.is_variable,
            shapeSignature=item.signature,
        )
        if item.scale is not None:
            scales = np.atleast_1d(item.scale)
            tensor.quantization = _table(
                schema,
                "QuantizationParameters",
                scale=scales.tolist(),
                zeroPoint=np.broadcast_to(item.zero_point, scales.shape).tolist(),
                quantizedDimension=item.axis,
            )
        if item.is_fixed:
            tensor.buffer = len(buffers)
            buffers.append(
                _table(schema, "Buffer", data=np.frombuffer(item.array.tobytes(), np.uint8))
            )
        tensors.append(tensor)

    places = iter(range(len(items)))
    node = _table(
        schema, "Operator", inputs=[-1 if item is None else next(places) for item in inputs]
    )
    node.outputs = list(places)
    if custom is None:
        number = _code(schema, "BuiltinOperator", operator)
        code = _table(
            schema,
            "OperatorCode",
            deprecatedBuiltinCode=min(number, 127),
            builtinCode=max(number, 0),
        )
    else:
        code = _table(
            schema, "OperatorCode", deprecatedBuiltinCode=32, builtinCode=32, customCode=operator
        )
        node.customOptions = list(custom)
    if options:
        node.builtinOptionsType = _code(schema, "BuiltinOptions", options + "Options")
        node.builtinOptions = _table(schema, options + "Options", **fields)
    fed = [i for i in node.inputs if i >= 0 and not items[i].is_fixed and not items[i].is_variable]
    graph = _table(
        schema, "SubGraph", tensors=tensors, inputs=fed, outputs=node.outputs, operators=[node]
    )
    model = _table(
        schema, "Model", version=3, operatorCodes=[code], subgraphs=[graph], buffers=buffers
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"CIR0" if schema is circle else b"TFL3")
    return bytes(builder.Output()), {f"t{i}": items[i].array for i in fed}


class Peer:
    """LiteRT, with the interface of a swath model."""

    def __init__(self, content, kernels=OpResolverType.BUILTIN_REF, **options):
        self.interpreter = Interpreter(
            model_content=content, experimental_op_resolver_type=kernels, **options
        )

    def run(self, feeds):
        peer = self.interpreter
        for port in peer.get_input_details():
            peer.resize_tensor_input(port["index"], feeds[port["name"]].shape)
        peer.allocate_tensors()
        for port in peer.get_input_details():
            peer.set_tensor(port["index"], feeds[port["name"]])
        peer.invoke()
        return {port["name"]: peer.get_tensor(port["index"]) for port in peer.get_output_details()}


def check(*arguments, steps=0, runs=1, kernels=OpResolverType.BUILTIN_REF, **options):
    """Asserts that one operator computes what it does in LiteRT, or integers within `steps`."""
    content, feeds = operator_model(*arguments, **options)
    model, peer = swath.load(content), Peer(content, kernels)
    for _ in range(runs):
        for actual, expected in zip(
            model.run(feeds).values(), peer.run(feeds).values(), strict=True
        ):
            if steps and actual.dtype.kind in "iu":
                np.testing.assert_allclose(actual.astype(int), expected, atol=steps, rtol=0)
            else:
                assert_matches(actual, expected)
