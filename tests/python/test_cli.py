"""The swath command: its usage, and single arrays, photos and lists of labels."""

import io
import json
import resource
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

import swath
from command import (
    ANY_PHOTO,
    BAD_USAGE,
    MALFORMED,
    PIXELS,
    SYSTEM_FAILURE,
    UNSUPPORTED,
    error_of,
    fed_to_model,
    invoke,
    output_of,
)
from tflite_models import fixed, like, operator_model, sample
from tiny_models import convolutions, identity, noise, sum_and_difference, unary

pytestmark = pytest.mark.usefixtures("empty_folder")


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


class TestUsage:
    def test_the_version_is_the_module_s(self):
        assert output_of(b"", "--version") == f"swath {swath.__version__}\n"

    @pytest.mark.parametrize("command", ["run", "inspect", "compare", "bench", "profile", "stream"])
    def test_help_has_examples(self, command):
        assert f"  swath {command} " in output_of(b"", f"{command} --help")

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ("", "run, inspect, compare"),
            ("walk", "walk"),
            ("run net.onnx", "INPUT"),
            ("run absent.onnx x.npy", "absent.onnx"),
            ("run net.onnx absent.npy", "absent.npy"),
            ("bench net.onnx .", "folder"),
            ("run net.onnx net.onnx", "not a JPEG"),
            ("bench net.onnx x.npy x.npy", "too many"),
            ("run net.onnx z=x.npy", '"z"'),
            ("run net.onnx x=x.npy x=x.npy", "twice"),
            ("run net.onnx x.npy --mean 0.5", "photos"),
            ("run net.onnx x.npy --shape 2x3", "--shape"),
            ("run net.onnx x.npy --top 0", "--top"),
            ("run net.onnx x.npy --threads -1", "--threads"),
            ("run net.onnx x.npy --precision low", "--precision"),
            ("run net.onnx x.npy -o absent/y.npy", "no folder"),
            ("run net.onnx x.npy -o y.gif", ".npy"),
            ("bench net.onnx --seconds nan", "--seconds"),
            ("bench net.onnx --shape 2x", "--shape"),
            ("bench net.onnx --shape 2x4", "[2, 4]"),
            ("profile net.onnx --runs 0", "--runs"),
        ],
    )
    def test_bad_usage_gets_one_line_that_names_the_cause(self, arguments, cause):
        np.save("x.npy", noise(2, 3))
        assert cause in error_of(identity([2, 3]), arguments)

    def test_a_bad_model_has_exit_codes_of_its_own(self):
        assert "net.onnx" in error_of(convolutions()[:500], "bench net.onnx", MALFORMED)
        assert "Det" in error_of(unary("Det", [2, 2]), "bench net.onnx", UNSUPPORTED)

    @pytest.mark.parametrize(
        ("content", "cause"),
        [
            (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
            (b"\xef\xbb\xbf\n\n  <!DOCTYPE html>", "HTML page"),
        ],
    )
    def test_what_was_saved_in_place_of_a_model_is_named(self, content, cause):
        assert cause in error_of(content, "inspect net.onnx", MALFORMED)

    @pytest.mark.parametrize(
        "arguments",
        [
            "run net.onnx x.npy -o y.npy",
            "run net.onnx other=x.npy",
            "bench net.onnx --seconds 0",
            "bench net.onnx --seconds 0 --json",
            "run net.onnx x.npy --json",
            "inspect net.onnx",
            "inspect net.onnx --json",
            "compare net.onnx --json",
            "profile net.onnx",
            "profile net.onnx --json",
        ],
    )
    def test_names_cannot_reach_the_terminal_or_break_json(self, arguments):
        name = 'é\x1b[2J\x9b\x7f\r"\\BYTE'
        model = unary("Exp", [2], x=f"x{name}", y=f"y{name}").replace(b"BYTE", b"\xff\xc3(!")
        np.save("x.npy", noise(2))
        result = invoke(model, arguments)
        assert result.returncode == (BAD_USAGE if "other" in arguments else 0)
        assert (result.stdout + result.stderr).replace("\n", "").isprintable()
        if "--json" in arguments:
            json.loads(result.stdout)


class TestArrays:
    @pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
    @pytest.mark.parametrize("order", "CF")
    @pytest.mark.parametrize("dtype", ["<f4", ">f4", "<f8", ">f2"])
    def test_reads_floats_in_any_order_width_and_endianness(self, dtype, order, version):
        x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
        Path("x.npy").write_bytes(npy_bytes(x.astype(dtype, order), version))
        assert_array_equal(fed_to_model(x.shape, "x.npy"), x, strict=True)

    @pytest.mark.parametrize("shape", [(), (3,), (0, 2)])
    @pytest.mark.parametrize("dtype", ["float16", "int64", "uint8", "bool"])
    def test_writes_what_numpy_reads(self, dtype, shape):
        x = np.ones(shape, dtype)
        np.save("x.npy", x)
        assert_array_equal(fed_to_model(shape, "x.npy", dtype), x, strict=True)

    @pytest.mark.parametrize(
        ("contents", "cause"),
        [
            (b"", "empty"),
            (npy_bytes(noise(2, 3))[:40], "cut off"),
            (npy_bytes(noise(2, 3))[:-1], "cut off"),
            (npy_bytes(noise(2, 3)).replace(b"(2, 3), }      ", b"(999999999999,)"), "cut off"),
            (npy_bytes(noise(2, 3)).replace(b"(2, 3)", b"(2,-3)"), "shape"),
            (npy_bytes(noise(2, 3)).replace(b"descr", b"descX"), "descr"),
            (npy_bytes(np.zeros((2, 3), np.int32)), "int32"),
            (npy_bytes(np.zeros((2, 3), np.complex64)), "c8"),
            (npy_bytes(np.zeros((2, 3), object)), "|O"),
            (npy_bytes(np.zeros((2, 3), [("field", "f4")])), "records"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_refuses_an_array_by_cause(self, contents, cause):
        Path("x.npy").write_bytes(contents)
        assert cause in error_of(identity([2, 3]), "run net.onnx x.npy")

    @pytest.mark.parametrize("inputs", ["a.npy b=1.npy", "b=b=1.npy a=a.npy", "b=b=1.npy a.npy"])
    def test_several_inputs_go_by_name_and_several_outputs_by_number(self, inputs):
        a, b = noise(2, 3), noise(2, 3, seed=1)
        for path, array in {"a.npy": a, "1.npy": b, "b=1.npy": b}.items():
            np.save(path, array)
        output_of(sum_and_difference([2, 3]), f"run net.onnx {inputs} -o y.npy")
        assert_array_equal(np.load("y.0.npy"), a + b)
        assert_array_equal(np.load("y.1.npy"), a - b)

    def test_a_number_fills_an_input(self):
        np.save("a.npy", noise(2))
        output_of(sum_and_difference([2]), "run net.onnx a.npy b=0.5 -o y.npy")
        assert_array_equal(np.load("y.0.npy"), noise(2) + np.float32(0.5))
        assert "cannot hold 300" in error_of(identity([2], np.uint8), "run net.onnx 300")

    def test_an_input_with_no_file_is_named(self):
        np.save("a.npy", noise(2))
        assert "b=FILE" in error_of(sum_and_difference([2]), "run net.onnx a.npy")

    def test_summarises_each_output(self):
        np.save("x.npy", np.array([[-1, 2, 8]], np.float32))
        _, row, time = output_of(identity([1, 3]), "run net.onnx x.npy --threads 1").splitlines()
        assert row.split() == ["y", "float32", "1x3", "-1", "3", "8"]
        assert time.endswith(" ms on 1 thread")


class TestOutputFiles:
    @pytest.mark.parametrize(
        "arguments",
        [
            "run net.onnx x.npy -o ./x.npy",
            "run net.onnx x.npy -o link.npy",
            "run net.onnx x.npy -o net.onnx",
            "profile net.onnx --trace net.onnx",
            "profile net.onnx --html net.onnx",
        ],
    )
    def test_never_replaces_an_input(self, arguments):
        model = unary("Neg", [2])
        np.save("x.npy", noise(2))
        Path("link.npy").symlink_to("x.npy")
        assert "would replace the input" in error_of(model, arguments)
        assert_array_equal(np.load("x.npy"), noise(2))
        assert Path("net.onnx").read_bytes() == model

    def test_a_failed_write_leaves_the_old_file_and_nothing_else(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        np.save("x.npy", noise(1000))
        Path("y.npy").write_text("old")
        arguments = "run net.onnx x.npy -o y.npy"
        error = error_of(identity([1000]), arguments, SYSTEM_FAILURE, preexec_fn=limit_file_size)
        assert "y.npy" in error
        assert Path("y.npy").read_text() == "old"
        assert {path.name for path in Path().iterdir()} == {"net.onnx", "x.npy", "y.npy"}

    def test_a_private_file_stays_private_when_it_is_replaced(self):
        np.save("x.npy", noise(2))
        Path("y.npy").touch(0o600)
        assert_array_equal(fed_to_model([2], "x.npy"), noise(2))
        assert Path("y.npy").stat().st_mode & 0o777 == 0o600


class TestPhotos:
    @pytest.fixture(autouse=True)
    def _photo(self, empty_folder):
        Image.fromarray(PIXELS).save("x.png")

    @pytest.mark.parametrize("separator", [",", " "])
    def test_normalises_each_channel_and_puts_channels_first(self, separator):
        options = "--scale 0.5 --mean 1,2,3 --std 4".replace(",", separator)
        expected = (PIXELS * 0.5 - [1, 2, 3]) / 4
        fed = fed_to_model(["batch", 3, 6, 10], f"x.png {options}")
        assert_allclose(fed[0].transpose(1, 2, 0), expected, rtol=1e-6)

    def test_open_sizes_come_from_the_photo_and_pixels_run_from_0_to_1(self):
        assert_allclose(fed_to_model(ANY_PHOTO, "x.png")[0], PIXELS / 255, rtol=1e-6)

    def test_one_open_side_keeps_the_proportions(self):
        assert fed_to_model([1, 3, 12, "width"], "x.png").shape == (1, 3, 12, 20)

    def test_the_shape_option_sets_the_size(self):
        assert fed_to_model(ANY_PHOTO, "x.png --shape 1x4x5x3").shape == (1, 4, 5, 3)

    def test_a_model_of_one_channel_gets_grey(self):
        grey = np.asarray(Image.fromarray(PIXELS).convert("L"))
        assert_allclose(fed_to_model([1, 1, 6, 10], "x.png --scale 1")[0, 0], grey, atol=2)

    @pytest.mark.parametrize(
        ("mode", "path"), [("L", "x.png"), ("P", "x.png"), ("RGBA", "x.png"), ("RGB", "x.BMP")]
    )
    def test_any_colour_mode_becomes_rgb(self, mode, path):
        photo = Image.fromarray(PIXELS).convert(mode)
        photo.save(path)
        assert_array_equal(fed_to_model(ANY_PHOTO, path, np.uint8)[0], photo.convert("RGB"))

    def test_a_photo_of_16_bits_or_in_passes_is_like_any_other(self):
        Image.fromarray(PIXELS[..., 0].astype(np.uint16) * 257).save("deep.png")
        assert_array_equal(fed_to_model([1, 6, 10, 1], "deep.png", np.uint8)[0], PIXELS[..., :1])
        Image.fromarray(PIXELS).save("plain.jpg")
        Image.fromarray(PIXELS).save("passes.JPG", progressive=True)
        assert_array_equal(
            fed_to_model(ANY_PHOTO, "passes.JPG"), fed_to_model(ANY_PHOTO, "plain.jpg")
        )

    def test_layout_and_bgr_settle_what_a_shape_does_not(self):
        fed = fed_to_model(["n", "a", "b", "c"], "x.png --layout NCHW --bgr", np.uint8)
        assert_array_equal(fed[0], PIXELS.transpose(2, 0, 1)[::-1])
        assert_array_equal(fed_to_model([6, 10, 3], "x.png", np.uint8), PIXELS)

    def test_a_quantised_model_gets_bytes_or_real_values_and_gives_real_ones(self):
        item = sample(np.int8, 1, 6, 10, 3, scale=0.5, zero_point=-100)
        model, _ = operator_model("RESHAPE", [item, fixed([1, 6, 10, 3])], [like(item)])
        output_of(model, "run net.onnx x.png -o y.npy")
        assert_array_equal(np.load("y.npy")[0], (PIXELS - 128.0 + 100) * 0.5)
        output_of(model, "run net.onnx x.png --scale 0.5 -o y.npy")
        assert_array_equal(np.load("y.npy")[0], np.minimum(PIXELS, 227) * 0.5)

    @pytest.mark.parametrize("path", ["x.jpg", "x.png"])
    @pytest.mark.parametrize("orientation", range(1, 9))
    def test_turns_a_photo_upright(self, orientation, path):
        exif = Image.Exif()
        exif[0x0112] = orientation
        Image.fromarray(PIXELS).save(path, exif=exif, quality=100, subsampling=0)
        with Image.open(path) as photo:
            upright = np.asarray(ImageOps.exif_transpose(photo), float)
        assert_allclose(fed_to_model(ANY_PHOTO, path, np.uint8)[0], upright, atol=3)

    def test_shrinks_as_pillow_s_bicubic_filter_does(self):
        photo = Image.fromarray(np.random.default_rng(0).integers(0, 256, (90, 130, 3), np.uint8))
        photo.save("x.png")
        expected = np.asarray(photo.resize((31, 20), Image.Resampling.BICUBIC), float)
        fed = fed_to_model([1, 20, 31, 3], "x.png", np.uint8)[0]
        # The two treat the border differently.
        assert_allclose(fed[2:-2, 2:-2], expected[2:-2, 2:-2], atol=2)

    @pytest.mark.parametrize("path", ["x.jpg", "x.png", "x.bmp"])
    def test_refuses_a_photo_that_is_cut_off(self, path):
        Image.fromarray(np.tile(PIXELS, (20, 20, 1))).save(path)
        whole = Path(path).read_bytes()
        Path(path).write_bytes(whole[: len(whole) * 2 // 3])
        assert "cut off" in error_of(identity(ANY_PHOTO), f"run net.onnx {path}")

    @pytest.mark.parametrize(
        ("model", "options", "cause"),
        [
            (identity([1, 80, 200]), "", "--layout"),
            (identity([1, 3, 5, 3]), "", "--layout"),
            (identity([2, 3, 5, 5]), "", "2x3x5x5"),
            (identity([1, 3, 4, 4], np.int32), "", "int32"),
            (identity([1, 3, 4, 4], np.uint8), "--mean 1", "plain pixels"),
            (identity([1, 1, 4, 4]), "--mean 1,2,3", "1 channel"),
            (identity(ANY_PHOTO), "--std 0", "--std"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_refuses_a_photo_that_does_not_fit_by_cause(self, model, options, cause):
        assert cause in error_of(model, f"run net.onnx x.png {options}")


class TestLabels:
    @pytest.fixture(autouse=True)
    def _scores(self, empty_folder):
        np.save("x.npy", np.array([[0.3, np.nan, 0.1, 0.6]], np.float32))

    @pytest.mark.parametrize(
        ("text", "encoding"),
        [
            ("né\nb\nc\nd e\n", "utf-8"),
            ("né\nb\nc\nd e", "utf-8"),
            ("né\r\nb\r\nc\r\nd e\r\n\r\n", "utf-8-sig"),
            ("né\r\nb\r\nc\r\nd e\r\n", "utf-16"),
            ("background\nné\nb\nc\nd e\n", "utf-8"),
        ],
    )
    def test_prints_the_best_classes_however_the_file_was_saved(self, text, encoding):
        Path("labels.txt").write_bytes(text.encode(encoding))
        output = output_of(identity([1, 4]), "run net.onnx x.npy --labels labels.txt --top 2")
        rows = [line.split(maxsplit=2) for line in output.splitlines()[1:-1]]
        assert rows == [["0.6000", "3", "d e"], ["0.3000", "0", "né"]]

    def test_top_alone_prints_numbers_with_nan_last(self):
        output = output_of(identity([1, 4]), "run net.onnx x.npy --top 9")
        assert [line.split()[1] for line in output.splitlines()[1:-1]] == ["3", "0", "2", "1"]

    @pytest.mark.parametrize("labels", ["abc", "abcde"])
    def test_refuses_labels_that_do_not_match_the_classes(self, labels):
        Path("labels.txt").write_text("\n".join(labels))
        assert "4 classes" in error_of(identity([1, 4]), "run net.onnx x.npy --labels labels.txt")
