"""TFLite's operators give the answers of LiteRT's reference kernels: in integers, to the bit."""

import numpy as np
import pytest
from ai_edge_litert.interpreter import OpResolverType
from flatbuffers import flexbuffers

from tflite_models import Item, check, fixed, like, sample

BYTES = [np.int8, np.uint8]
TYPES = pytest.mark.parametrize("dtype", [np.float32, *BYTES])
SAME, VALID = 0, 1
RELU, RELU6 = 1, 3
FLOATS = sample(np.float32, 2, 5, 6, 4)


@pytest.fixture(params=["baseline", "avx2", "avx512"], autouse=True)
def _each_instruction_set(request, monkeypatch):
    monkeypatch.setenv("SWATH_ISA", request.param)


def result(dtype, scale=0.11, zero_point=-5):
    return sample(dtype, 1, scale=scale, zero_point=zero_point)


def parameters(dtype, shape, axis=0, per_channel=True):
    """Weights and a bias for data of `sample`'s scale. int8 weights have no zero point."""
    filters = shape[axis]
    if dtype == np.float32:
        return [sample(dtype, *shape, is_fixed=True), sample(dtype, filters, is_fixed=True)]
    scale = np.linspace(0.001, 0.003, filters if dtype == np.int8 and per_channel else 1).astype(
        np.float32
    )
    weights = sample(
        dtype,
        *shape,
        scale=scale,
        zero_point=0 if dtype == np.int8 else -9,
        axis=axis,
        is_fixed=True,
    )
    weights.array = np.maximum(weights.array, dtype(-127 if dtype == np.int8 else 0))
    return [weights, fixed(np.arange(filters) * 301 - 900, scale=scale * np.float32(0.05))]


@TYPES
@pytest.mark.parametrize(
    "geometry", [{"padding": SAME, "strideW": 2}, {"padding": VALID, "dilationHFactor": 2}]
)
def test_convolutions(dtype, geometry):
    options = {"strideW": 1, "strideH": 1} | geometry
    x = sample(dtype, 2, 9, 10, 6)
    check("CONV_2D", [x, *parameters(dtype, (21, 3, 2, 6))], [result(dtype)], "Conv2D", **options)
    for multiplier in (1, 2):
        operands = [x, *parameters(dtype, (1, 3, 3, 6 * multiplier), 3)]
        check(
            "DEPTHWISE_CONV_2D",
            operands,
            [result(dtype, 0.03)],
            "DepthwiseConv2D",
            depthMultiplier=multiplier,
            fusedActivationFunction=RELU6,
            **options,
        )


@TYPES
@pytest.mark.parametrize(("padding", "size"), [(SAME, (10, 11)), (VALID, (11, 14))])
def test_transposed_convolution(dtype, padding, size):
    weights, bias = parameters(dtype, (5, 3, 4, 7))
    operands = [fixed([2, *size, 5]), weights, sample(dtype, 2, 5, 6, 7), bias]
    check(
        "TRANSPOSE_CONV",
        operands,
        [result(dtype)],
        "TransposeConv",
        padding=padding,
        strideW=2,
        strideH=2,
    )


@TYPES
@pytest.mark.parametrize("per_channel", [False, True])
def test_fully_connected(dtype, per_channel):
    operands = [sample(dtype, 20, 30, 18), *parameters(dtype, (70, 18), per_channel=per_channel)]
    check("FULLY_CONNECTED", operands, [result(dtype)], "FullyConnected", keepNumDims=True)


@pytest.mark.parametrize("per_channel", [False, True])
def test_hybrid_products(per_channel):
    def operands(shape, axis=0):
        weights, _ = parameters(np.int8, shape, axis, per_channel)
        return [FLOATS, weights, sample(np.float32, shape[axis], is_fixed=True)]

    strides = {"strideW": 1, "strideH": 1}
    check(
        "CONV_2D",
        operands((9, 3, 3, 4)),
        [like(FLOATS)],
        "Conv2D",
        fusedActivationFunction=RELU,
        **strides,
    )
    check(
        "FULLY_CONNECTED",
        operands((9, 24)),
        [like(FLOATS)],
        "FullyConnected",
        asymmetricQuantizeInputs=per_channel,
    )
    if per_channel:
        check(
            "DEPTHWISE_CONV_2D",
            operands((1, 3, 3, 4), 3),
            [like(FLOATS)],
            "DepthwiseConv2D",
            depthMultiplier=1,
            **strides,
        )


@TYPES
@pytest.mark.parametrize("operator", ["ADD", "SUB", "MUL"])
@pytest.mark.parametrize("shape", [(40, 50, 35), (35,), (40, 1, 1)])
def test_arithmetic(dtype, operator, shape):
    operands = [
        sample(dtype, 40, 50, 35),
        sample(dtype, *shape, scale=0.031, zero_point=-20, seed=1),
    ]
    check(
        operator,
        operands,
        [result(dtype, 0.07)],
        operator.title(),
        fusedActivationFunction=len(shape) // 3 * RELU,
    )


@TYPES
@pytest.mark.parametrize("operator", ["RELU", "RELU6", "RELU_N1_TO_1", "HARD_SWISH", "LEAKY_RELU"])
@pytest.mark.parametrize("scale", [0.01, 0.05, 0.4])
def test_activations(dtype, operator, scale):
    options = {"options": "LeakyRelu", "alpha": 0.17} if operator == "LEAKY_RELU" else {}
    check(operator, [sample(dtype, 4000, scale=scale)], [result(dtype, scale * 0.6)], **options)


@TYPES
def test_activations_with_fixed_outputs(dtype):
    x = sample(dtype, 40, 50)
    check("LOGISTIC", [x], [result(dtype, 1 / 256, -128)])
    check("TANH", [x], [result(dtype, 1 / 128, 0)])
    check("SOFTMAX", [x], [result(dtype, 1 / 256, -128)], "Softmax", beta=1.3, steps=1)
    check("PRELU", [x, sample(dtype, 50, scale=0.004, is_fixed=True)], [result(dtype, 0.04)])


@pytest.mark.parametrize("source", [np.float32, *BYTES])
@pytest.mark.parametrize("dtype", BYTES)
def test_quantize(source, dtype):
    x = sample(source, 3000)
    check("QUANTIZE", [x], [result(dtype, 0.037)])
    check("DEQUANTIZE", [sample(dtype, 300)], [like(FLOATS)])


@TYPES
@pytest.mark.parametrize("operator", ["AVERAGE_POOL_2D", "MAX_POOL_2D"])
@pytest.mark.parametrize("padding", [SAME, VALID])
def test_pools(dtype, operator, padding):
    x = sample(dtype, 2, 9, 10, 70)
    check(
        operator,
        [x],
        [like(x)],
        "Pool2D",
        padding=padding,
        strideW=2,
        strideH=1,
        filterWidth=4,
        filterHeight=3,
        fusedActivationFunction=padding * RELU,
    )


@TYPES
@pytest.mark.parametrize("axes", [[1, 2], [1], [-1, 0]])
def test_reductions(dtype, axes):
    x = sample(dtype, 3, 7, 6, 90)
    check("MEAN", [x, fixed(axes)], [result(dtype, 0.013)], "Reducer", keepDims=len(axes) == 2)
    check("REDUCE_MAX", [x, fixed(axes)], [like(x)], "Reducer")
    check("ARG_MAX", [x, fixed(axes[:1])], [Item(np.int64([0]))], "ArgMax", outputType=4)
    check("ARG_MIN", [x, fixed(axes[:1])], [Item(np.int32([0]))], "ArgMin", outputType=2)


@TYPES
@pytest.mark.parametrize("operator", ["ResizeBilinear", "ResizeNearestNeighbor"])
@pytest.mark.parametrize("mapping", [{}, {"alignCorners": True}, {"halfPixelCenters": True}])
@pytest.mark.parametrize("size", [(14, 18), (5, 31), (7, 4)])
def test_resizing(dtype, operator, mapping, size):
    x = sample(dtype, 2, 7, 9, 21)
    name = "RESIZE_BILINEAR" if operator == "ResizeBilinear" else "RESIZE_NEAREST_NEIGHBOR"
    check(name, [x, fixed(size)], [like(x)], operator, **mapping)


BORDERS = fixed([[0, 0], [1, 2], [2, 0], [0, 1]])


@TYPES
@pytest.mark.parametrize(
    ("operator", "operands", "options"),
    [
        ("RESHAPE", [fixed([-1, 8])], {}),
        ("RESHAPE", [], {"options": "Reshape", "newShape": [4, -1]}),
        ("EXPAND_DIMS", [fixed(-1)], {}),
        ("SQUEEZE", [], {"options": "Squeeze", "squeezeDims": []}),
        ("TRANSPOSE", [fixed([3, 1, 0, 2])], {}),
        ("PAD", [BORDERS], {}),
        ("MIRROR_PAD", [BORDERS], {"options": "MirrorPad", "mode": 0}),
        ("MIRROR_PAD", [BORDERS], {"options": "MirrorPad", "mode": 1}),
        ("TILE", [fixed([1, 2, 1, 3])], {}),
        ("SLICE", [fixed([1, 0, 2, 1]), fixed([2, -1, 3, -1])], {}),
        ("REVERSE_V2", [fixed([2])], {}),
        ("GATHER", [fixed([[3, 0], [1, 1]])], {"options": "Gather", "axis": 2}),
        ("SPACE_TO_DEPTH", [], {"options": "SpaceToDepth", "blockSize": 2}),
        ("DEPTH_TO_SPACE", [], {"options": "DepthToSpace", "blockSize": 2}),
        ("SPACE_TO_BATCH_ND", [fixed([2, 3]), fixed([[1, 1], [0, 3]])], {}),
        ("BATCH_TO_SPACE_ND", [fixed([2, 2]), fixed([[1, 0], [0, 3]])], {}),
        (
            "STRIDED_SLICE",
            [fixed([1, 9, -2]), fixed([2, 0, 0]), fixed([1, -2, 1])],
            {"options": "StridedSlice", "shrinkAxisMask": 1, "endMask": 4},
        ),
        (
            "STRIDED_SLICE",
            [fixed([0, 0, 1]), fixed([0, 0, 5]), fixed([1, 1, 2])],
            {"options": "StridedSlice", "ellipsisMask": 1, "newAxisMask": 2},
        ),
    ],
)
def test_moving(dtype, operator, operands, options):
    x = sample(dtype, 4, 4, 6, 8)
    check(operator, [x, *operands], [like(x)], **options)


@TYPES
def test_joining_and_splitting(dtype):
    x = sample(dtype, 3, 4, 600)
    other = sample(
        dtype, 3, 4, 600, seed=1, **({"scale": 0.033, "zero_point": 9} if dtype == np.uint8 else {})
    )
    check("CONCATENATION", [x, other], [like(x)], "Concatenation", axis=-1)
    check("PACK", [x, x], [like(x)], "Pack", valuesCount=2, axis=1)
    check("UNPACK", [x], [like(x)] * 3, "Unpack", num=3)
    check("SPLIT", [fixed(1), x], [like(x)] * 2, "Split", numSplits=2)
    check("SPLIT_V", [x, fixed([1, -1, 2]), fixed(2)], [like(x)] * 3, "SplitV", numSplits=3)


@pytest.mark.parametrize(
    "operator",
    [
        "ABS",
        "CEIL",
        "COS",
        "ELU",
        "EXP",
        "FLOOR",
        "GELU",
        "L2_NORMALIZATION",
        "LOG",
        "LOG_SOFTMAX",
        "NEG",
        "RELU_0_TO_1",
        "ROUND",
        "RSQRT",
        "SIN",
        "SQRT",
        "SQUARE",
        "ZEROS_LIKE",
    ],
)
def test_float_functions(operator):
    x = like(FLOATS, array=np.abs(FLOATS.array)) if operator in ("LOG", "SQRT", "RSQRT") else FLOATS
    check(operator, [x], [like(x)], {"GELU": "Gelu", "L2_NORMALIZATION": "L2Norm"}.get(operator))


@pytest.mark.parametrize(
    "operator",
    [
        "ADD_N",
        "DIV",
        "FLOOR_DIV",
        "FLOOR_MOD",
        "MAXIMUM",
        "MINIMUM",
        "SQUARED_DIFFERENCE",
        "EQUAL",
        "NOT_EQUAL",
        "LESS",
        "LESS_EQUAL",
        "GREATER",
        "GREATER_EQUAL",
    ],
)
def test_float_pairs(operator):
    is_comparison = any(word in operator for word in ("EQUAL", "LESS", "GREATER"))
    output = Item(np.array([True])) if is_comparison else like(FLOATS)
    check(
        operator,
        [FLOATS, sample(np.float32, 2, 5, 6, 4, seed=1)],
        [output],
        "Div" if operator == "DIV" else None,
    )


def test_other_float_operators():
    y = [like(FLOATS)]
    # The reference kernel leaves out the last channel of each window.
    check(
        "LOCAL_RESPONSE_NORMALIZATION",
        [FLOATS],
        y,
        "LocalResponseNormalization",
        radius=1,
        bias=1.5,
        alpha=0.3,
        beta=0.75,
        kernels=OpResolverType.BUILTIN,
    )
    check("L2_POOL_2D", [FLOATS], y, "Pool2D", strideW=1, strideH=2, filterWidth=3, filterHeight=2)
    check("BATCH_MATMUL", [FLOATS, FLOATS], y, "BatchMatMul", adjY=True)
    check("BATCH_MATMUL", [FLOATS, sample(np.float32, 4, 3, is_fixed=True)], y, "BatchMatMul")
    check("SELECT_V2", [Item(FLOATS.array > 0), FLOATS, fixed([1.5], np.float32)], y)
    check("SUM", [FLOATS, fixed([1, 1])], y, "Reducer")
    check("SHAPE", [FLOATS], [Item(np.int32([0]))], "Shape", outType=2)
    operands = [sample(np.float32, 1, 4, 5, 6, 3), *parameters(np.float32, (2, 3, 2, 3, 5), 4)]
    check("CONV_3D", operands, y, "Conv3D", strideD=2, strideW=1, strideH=2)


@pytest.mark.parametrize("time_major", [False, True])
def test_an_lstm_keeps_its_state_between_runs(time_major):
    def four(*shape):
        return [sample(np.float32, *shape, seed=gate, is_fixed=True) for gate in range(4)]

    state = [Item(np.zeros((3, 5), np.float32), is_variable=True) for _ in range(2)]
    operands = [
        sample(np.float32, 3, 3, 4),
        *four(5, 4),
        *four(5, 5),
        *[None] * 3,
        *four(5),
        None,
        None,
        *state,
    ]
    check(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        operands,
        [like(FLOATS)],
        "UnidirectionalSequenceLSTM",
        fusedActivationFunction=4,
        cellClip=1.2,
        timeMajor=time_major,
        runs=2,
    )


@pytest.mark.parametrize("by_class", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
def test_detection(dtype, by_class):
    random = np.random.default_rng(0)
    anchors = random.uniform(0.2, 0.6, (60, 4))
    scores = Item(random.uniform(0, 1, (1, 60, 4)).astype(np.float32))
    anchors = fixed(anchors, np.float32)
    if dtype == np.uint8:
        scores = Item(random.permutation(240).astype(dtype).reshape(1, 60, 4), 1 / 256)
        anchors = fixed(anchors.array * 256, dtype, scale=1 / 256)
    options = {
        "max_detections": 7,
        "max_classes_per_detection": 1,
        "use_regular_nms": by_class,
        "num_classes": 3,
        "nms_score_threshold": 0.3,
        "nms_iou_threshold": 0.4,
        "y_scale": 10.0,
        "x_scale": 9.0,
        "h_scale": 5.0,
        "w_scale": 4.0,
    }
    check(
        "TFLite_Detection_PostProcess",
        [sample(dtype, 1, 60, 4, scale=0.01), scores, anchors],
        [like(FLOATS)] * 4,
        custom=flexbuffers.Dumps(options),
    )
