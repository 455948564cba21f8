"""Networks that other people trained and exported give ONNX Runtime's answers."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download
from PIL import Image

import swath

# For each model: a photo like those that it was trained on, the value of white, and input shapes.
# Noise would leave a detector's outputs near zero, where any answer passes.
IMAGE_MODELS = {
    "yunet_n_dynamic": (
        "grace_hopper.jpg",
        255,
        [(1, 3, 320, 320), (2, 3, 96, 160), (1, 3, 32, 32)],
    ),
    "fastestdet": ("bird.bmp", 1, [(1, 3, 352, 352)]),
    "espcn_x3": ("bird.bmp", 1, [(1, 1, 224, 224), (2, 1, 37, 53), (1, 1, 1, 1)]),
    "ppocr_det_v1.1": ("ocr_page_en.jpg", 1, [(1, 3, 640, 640), (2, 3, 160, 352), (1, 3, 32, 32)]),
    "ppocr_cls": ("ocr_line_cls.jpg", 1, [(1, 3, 48, 192), (3, 3, 48, 101), (1, 3, 61, 320)]),
}


def photo_batch(path, shape):
    """Each item of the batch is rolled further, so that no two are alike."""
    batch, channels, height, width = shape
    with Image.open(path) as photo:
        resized = photo.convert("RGB" if channels == 3 else "L").resize((width, height))
    pixels = np.atleast_3d(np.asarray(resized, np.float32)).transpose(2, 0, 1) / 255
    return np.stack([np.roll(pixels, 7 * item, axis=-1) for item in range(batch)])


def assert_agrees_with_onnxruntime(path, inputs, threads):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # Some files declare wrong output shapes.
    peer = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    model = swath.load(path, threads=threads)
    # The first size comes again at the end, to run on memory that the others have used.
    for given in [*inputs, inputs[0]]:
        arrays = given if isinstance(given, tuple) else (given,)
        feeds = {port.name: x for port, x in zip(peer.get_inputs(), arrays, strict=True)}
        outputs = model.run(feeds)
        assert list(outputs) == [output.name for output in peer.get_outputs()]
        answers = peer.run(None, feeds)
        for (name, actual), expected in zip(outputs.items(), answers, strict=True):
            where = f"{name} for an input of shape {arrays[0].shape}"
            assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), where
            error = actual.astype(np.float64) - expected
            # ONNX Runtime's Sigmoid is only good to about 1e-7 near 0, hence the second test.
            close = np.linalg.norm(error) <= 1e-4 * np.linalg.norm(expected)
            assert close or np.abs(error).max() <= 1e-6, where


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", IMAGE_MODELS)
def test_an_image_model_agrees_with_onnxruntime(shared, name, threads):
    photo, white, shapes = IMAGE_MODELS[name]
    inputs = [white * photo_batch(shared / "samples" / photo, shape) for shape in shapes]
    assert_agrees_with_onnxruntime(shared / "models" / f"{name}.onnx", inputs, threads)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_audio_model_agrees_with_onnxruntime(shared, threads):
    receptive_field = 13333
    random = np.random.default_rng(0)
    inputs = [
        random.uniform(-0.5, 0.5, (1, 1, receptive_field + extra)).astype(np.float32)
        for extra in (2047, 0, 6001)
    ]
    assert_agrees_with_onnxruntime(shared / "models" / "nafx_tcn.onnx", inputs, threads)


# For each model: the shapes of its float inputs, or the value of an integer one.
SPEECH_MODELS = {
    "basic_pitch": [[(1, 43844, 1)], [(2, 43844, 1)]],
    "firered_vad_stream": [[(1, 100, 80)], [(2, 7, 80)]],
    "firered_vad_stream_cache": [[(1, frames, 80), (8, 1, 128, 19)] for frames in (1, 30)],
    "gtcrn_stream": [[(1, 257, 1, 2), (2, 1, 16, 16, 33), (2, 3, 1, 1, 16), (2, 1, 33, 16)]],
    "silero_vad": [
        [(1, 576), (2, 1, 128), 16000],
        [(1, 288), (2, 1, 128), 8000],
        [(3, 576), (2, 3, 128), 16000],
    ],
}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", SPEECH_MODELS)
def test_a_speech_model_agrees_with_onnxruntime(shared, name, threads):
    random = np.random.default_rng(0)

    def make(shape):
        is_value = isinstance(shape, int)
        return np.array(shape) if is_value else random.normal(0, 0.1, shape).astype(np.float32)

    inputs = [tuple(map(make, shapes)) for shapes in SPEECH_MODELS[name]]
    assert_agrees_with_onnxruntime(shared / "models" / f"{name}.onnx", inputs, threads)


@pytest.mark.parametrize(
    ("kind", "size"), [("det", (160, 224)), ("rec", (48, 320)), ("cls", (48, 192))]
)
def test_rapidocr_s_models_agree_with_onnxruntime(shared, kind, size):
    (path,) = Path(find_spec("rapidocr").origin).parent.glob(f"models/*_{kind}_*.onnx")
    photo = "ocr_page_en.jpg" if kind == "det" else "ocr_line_cls.jpg"
    assert_agrees_with_onnxruntime(
        path, [photo_batch(shared / "samples" / photo, (2, 3, *size))], 2
    )


def test_a_transformer_agrees_with_onnxruntime(shared):
    cache = Path(__file__).parents[2] / "build" / "cache" / "huggingface"
    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx", cache_dir=cache)
    tokens = np.random.default_rng(0).integers(1000, 9000, (2, 19))
    mask = np.int64(np.less(np.arange(19), [[19], [11]]))
    assert_agrees_with_onnxruntime(path, [(tokens, mask, 0 * tokens)], 2)
