"""What `swath run` does with sound, with several files, and with outputs other than arrays."""

import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal
from onnx import helper
from PIL import Image

from command import (
    ANY_PHOTO,
    BAD_USAGE,
    PIXELS,
    error_of,
    fed_to_model,
    invoke,
    output_of,
    report_of,
)
from tiny_models import convolutions, identity, noise, serialize, sum_and_difference, unary, value

pytestmark = pytest.mark.usefixtures("empty_folder")

ANY_SOUND = [1, 1, "time"]
# Each of these is the same in 16 bits, in 24 and in floats.
SAMPLES = np.random.default_rng(0).integers(-30000, 30000, 500).astype(np.float32) / 32768


def save_sound(path, samples=SAMPLES, subtype="PCM_16"):
    is_float = subtype in ("FLOAT", "DOUBLE")
    soundfile.write(path, samples if is_float else np.int16(samples * 32768), 8000, subtype)


class TestSound:
    @pytest.mark.parametrize("shape", [ANY_SOUND, ["batch", "time"], ["batch", 500, 1], [500]])
    @pytest.mark.parametrize(
        ("path", "subtype", "channels"),
        [
            ("x.wav", "PCM_16", 1),
            ("x.WAV", "PCM_24", 1),
            ("x.wav", "FLOAT", 2),
            ("x.flac", "PCM_24", 2),
        ],
    )
    def test_sound_is_the_same_however_it_was_saved(self, shape, path, subtype, channels):
        save_sound(path, np.stack([SAMPLES] * channels, axis=1), subtype)
        fed = fed_to_model(shape, path)
        assert fed.ndim == len(shape)
        assert_array_equal(fed.ravel(), SAMPLES)

    def test_channels_are_mixed_kept_or_repeated_as_the_model_needs(self):
        save_sound("stereo.wav", np.stack([SAMPLES, 0 * SAMPLES], axis=1))
        save_sound("mono.wav")
        assert_array_equal(fed_to_model(ANY_SOUND, "stereo.wav")[0, 0], SAMPLES / 2)
        assert_array_equal(fed_to_model([1, 2, "time"], "stereo.wav")[0], [SAMPLES, 0 * SAMPLES])
        assert_array_equal(fed_to_model([1, 2, "time"], "mono.wav")[0], [SAMPLES, SAMPLES])
        assert_array_equal(fed_to_model(["time"], "mono.wav", np.int16), SAMPLES * 32768)

    @pytest.mark.parametrize("length", [400, 600])
    def test_a_fixed_length_is_padded_or_trimmed_only_on_request(self, length):
        save_sound("x.wav")
        assert "--pad-or-trim" in error_of(identity([1, length]), "run net.onnx x.wav")
        expected = np.pad(SAMPLES, (0, 100))[:length]
        assert_array_equal(fed_to_model([1, length], "x.wav --pad-or-trim")[0], expected)

    @pytest.mark.parametrize("command", ["run", "stream"])
    @pytest.mark.parametrize("path", ["y.wav", "y.FLAC"])
    def test_stereo_is_written_as_stereo_at_its_rate(self, command, path):
        stereo = np.stack([SAMPLES, -SAMPLES], axis=1)
        save_sound("x.wav", stereo)
        report_of(unary("Neg", ["batch", 1, "time"]), f"{command} net.onnx x.wav -o {path}")
        written, rate = soundfile.read(path)
        assert rate == 8000
        assert_allclose(written, -stereo, atol=2**-22)

    def test_a_rate_that_is_in_doubt_is_asked_for(self):
        save_sound("x.wav")
        node = helper.make_node("Concat", ["x", "x"], ["y"], axis=2)
        model = serialize([node], [value("x", ANY_SOUND)], [value("y", ANY_SOUND)])
        assert "--output-rate" in error_of(model, "run net.onnx x.wav -o y.wav")
        output_of(model, "run net.onnx x.wav -o y.wav --output-rate 16000")
        assert soundfile.info("y.wav").samplerate == 16000

    def test_refuses_sound_that_is_cut_off_or_no_use_to_the_model(self):
        save_sound("x.flac", np.tile(SAMPLES, 100))
        assert "features" in error_of(identity([1, "time", 80]), "run net.onnx x.flac")
        Path("x.flac").write_bytes(Path("x.flac").read_bytes()[:50000])
        assert "cut off" in error_of(identity(ANY_SOUND), "run net.onnx x.flac")


class TestPhotosOut:
    @pytest.mark.parametrize("shape", [ANY_PHOTO, [1, 3, 6, 10]])
    @pytest.mark.parametrize("dtype", [np.float32, np.uint8])
    @pytest.mark.parametrize("arguments", ["y.png", "y.BMP --bgr"])
    def test_a_photo_comes_back_as_it_was(self, shape, dtype, arguments):
        Image.fromarray(PIXELS).save("x.png")
        output_of(identity(shape, dtype), f"run net.onnx x.png -o {arguments}")
        with Image.open(arguments.split()[0]) as photo:
            assert_array_equal(photo, PIXELS)

    def test_a_range_that_is_in_doubt_is_asked_for(self):
        Image.fromarray(PIXELS).save("x.png")
        arguments = "run net.onnx x.png --mean 0.5 --std 0.5 -o y.png"
        assert "--output-range" in error_of(identity(ANY_PHOTO), arguments)
        assert not Path("y.png").exists()
        output_of(identity(ANY_PHOTO), f"{arguments} --output-range=-1,1")
        with Image.open("y.png") as photo:
            assert_array_equal(photo, PIXELS)


class TestSeveralFiles:
    @pytest.fixture(autouse=True)
    def _folder(self, empty_folder):
        Path("in").mkdir()
        for index, name in enumerate(["a.png", "b.PNG", "b.bmp"]):
            Image.fromarray(PIXELS // (index + 1)).save(f"in/{name}")
        Path("in/notes.txt").write_text("Not a photo.")
        Path("in/._a.png").write_text("Nor is this.")

    @pytest.mark.parametrize("inputs", ["in", "x=in/", "in/a.png in/b.PNG in/b.bmp"])
    def test_each_file_has_a_run_and_an_output_of_its_own(self, inputs):
        report = report_of(identity(ANY_PHOTO, np.uint8), f"run net.onnx {inputs} -o out")
        files = [run["outputs"][0]["file"] for run in report["runs"]]
        assert files == ["out/a.npy", "out/b.PNG.npy", "out/b.bmp.npy"]
        for index, file in enumerate(files):
            assert_array_equal(np.load(file)[0], PIXELS // (index + 1))

    def test_an_input_that_is_named_serves_every_run(self):
        for name in "pq":
            np.save(name, noise(2, seed=ord(name)))
        output_of(sum_and_difference([2]), "run net.onnx p.npy q.npy b=1 -o out")
        assert_array_equal(np.load("out/q.1.npy"), np.load("q.npy") - 1)

    def test_a_bad_file_is_named_and_the_rest_still_run(self):
        Path("in/a.png").write_bytes(b"")
        result = invoke(identity(ANY_PHOTO), "run net.onnx in -o out --format jpg --json")
        assert result.returncode == BAD_USAGE
        assert result.stderr.splitlines() == [
            "swath: in/a.png: the file is empty",
            "swath: 1 of 3 files failed",
        ]
        assert ["error" in run for run in json.loads(result.stdout)["runs"]] == [True, False, False]
        assert {path.name for path in Path("out").iterdir()} == {"b.PNG.jpg", "b.bmp.jpg"}

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ("in -o in --format png", "would replace the input"),
            ("in in/a.png -o out", "same name"),
            ("in -o y.npy", "folder"),
        ],
    )
    def test_nothing_runs_if_a_file_would_be_lost(self, arguments, cause):
        before = {path: path.read_bytes() for path in Path("in").iterdir()}
        assert cause in error_of(identity(ANY_PHOTO), f"run net.onnx {arguments}")
        assert before == {path: path.read_bytes() for path in Path("in").iterdir()}

    def test_variables_start_afresh_for_each_file(self, shared):
        np.save("x.npy", np.random.default_rng(0).integers(-128, 128, (1, 3, 40), np.int8))
        model = (shared / "models" / "okay_nabu_int8.tflite").read_bytes()
        runs = report_of(model, "run net.onnx" + " x.npy" * 60)["runs"]
        assert all(run["outputs"] == runs[0]["outputs"] for run in runs)

    def test_a_terminal_gets_a_progress_bar(self):
        np.save("x.npy", noise(1, 8, 8, 8))
        os.mkfifo("slow.npy")
        screen, terminal = pty.openpty()
        Path("net.onnx").write_bytes(convolutions())
        # The first file arrives late enough for the work to have proved long.
        script = "swath run net.onnx slow.npy x.npy & { sleep 0.5; cat x.npy; } > slow.npy; wait $!"
        subprocess.run(script, shell=True, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
        os.set_blocking(screen, False)
        assert b"]  50%" in os.read(screen, 1000)
        os.close(screen)
        os.close(terminal)
