"""ONNX's recurrent layers and Fourier transforms."""

import numpy as np
import pytest

from onnx_models import assert_matches, check, normal, run_node, scalar, weights

X = normal(4, 2, 3)
HIDDEN = 5
GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}


def parameters(operator, directions=1):
    rows = GATES[operator] * HIDDEN
    return [weights(directions, *shape) for shape in [(rows, 3), (rows, HIDDEN), (2 * rows,)]]


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize("operator", GATES)
def test_a_layer_stops_at_each_length(operator, direction):
    directions = 2 if direction == "bidirectional" else 1
    operands = [np.array([4, 2], np.int32), normal(directions, 2, HIDDEN)]
    options = {"direction": direction, "outputs": 3 if operator == "LSTM" else 2}
    check(operator, X, *parameters(operator, directions), *operands, hidden_size=HIDDEN, **options)


@pytest.mark.parametrize(
    ("operator", "attributes"),
    [
        ("RNN", {"activations": ["Relu"], "clip": 2.0}),
        ("RNN", {"activations": ["Affine"], "activation_alpha": [0.5], "activation_beta": [0.1]}),
        ("RNN", {"activations": ["ThresholdedRelu"], "activation_alpha": [0.5]}),
        ("GRU", {"activations": ["Softsign", "Elu"], "activation_alpha": [0.5]}),
        (
            "LSTM",
            {
                "activations": ["HardSigmoid", "ScaledTanh", "LeakyRelu"],
                "activation_alpha": [0.3, 1.5, 0.1],
                "activation_beta": [0.4, 0.7],
            },
        ),
        ("GRU", {"linear_before_reset": 1}),
        ("LSTM", {"input_forget": 1}),
        ("LSTM", {"clip": 0.5}),
    ],
)
def test_a_layer_follows_its_attributes(operator, attributes):
    check(operator, X, *parameters(operator), hidden_size=HIDDEN, varying=(1,), **attributes)


def test_lstm_takes_a_cell_and_peepholes():
    operands = [None, None, normal(1, 2, HIDDEN), weights(1, 3 * HIDDEN)]
    check("LSTM", X, *parameters("LSTM"), *operands, hidden_size=HIDDEN, outputs=3)


def test_a_sequence_s_length_may_vary():
    check("GRU", normal(3000, 2, 3), *parameters("GRU"), hidden_size=HIDDEN, varying=(0,))


def in_parts(z):
    return np.stack([z.real, z.imag], -1).astype(np.float32)


@pytest.mark.parametrize("length", [5, 8, 11])
@pytest.mark.parametrize(("inverse", "function"), [(0, np.fft.fft), (1, np.fft.ifft)])
def test_dft_crops_or_pads_to_its_length(inverse, function, length):
    z = normal(2, 8, 3) + 1j * weights(2, 8, 3).array
    actual = run_node("DFT", in_parts(z), scalar(length, np.int64), inverse=inverse)
    assert_matches(actual, in_parts(function(z, length, axis=1)))


def test_a_one_sided_dft_is_undone_by_its_inverse():
    x = normal(2, 8, 1)
    spectrum = run_node("DFT", x, opset=20, onesided=1)
    assert_matches(spectrum, in_parts(np.fft.rfft(x[..., 0])))
    assert_matches(run_node("DFT", spectrum, opset=20, onesided=1, inverse=1), x)


@pytest.mark.parametrize("framing", [(weights(8),), (None, scalar(8, np.int64))])
def test_stft(framing):
    check("STFT", normal(2, 30, 1), scalar(3, np.int64), *framing, varying=(0, 1))


@pytest.mark.parametrize("periodic", [0, 1])
@pytest.mark.parametrize("operator", ["BlackmanWindow", "HammingWindow", "HannWindow"])
def test_window(operator, periodic):
    check(operator, scalar(400, np.int64), periodic=periodic)
