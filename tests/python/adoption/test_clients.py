"""Libraries that were written for ONNX Runtime give the same results on swath.ort."""

import json
import sys

from numpy.testing import assert_allclose

from project import BUILD, ROOT, run


def results_of(python, client, path):
    """Ours, and then ONNX Runtime's."""
    command = python, "-m", "bench.clients", client, path, "--rounds=1", "--seconds=0"
    report = json.loads(run(*command, cwd=ROOT))
    assert (report["swath"]["module"], report["onnxruntime"]["module"]) == (
        "swath.ort",
        "onnxruntime",
    )
    return report["swath"]["result"], report["onnxruntime"]["result"]


def test_rapidocr_reads_the_same_page(shared):
    ours, theirs = results_of(sys.executable, "rapidocr", shared / "samples" / "ocr_page_en.jpg")
    assert len(theirs["text"]) > 3
    assert (ours["text"], ours["boxes"]) == (theirs["text"], theirs["boxes"])
    assert_allclose(ours["scores"], theirs["scores"], atol=1e-4)


def test_silero_vad_finds_the_same_speech(shared):
    python = BUILD / "silero" / "bin" / "python"
    ours, theirs = results_of(python, "silero-vad", shared / "samples" / "hello_en.wav")
    assert ours["speech"] == theirs["speech"] != []
    assert_allclose(ours["scores"], theirs["scores"], atol=1e-4)
