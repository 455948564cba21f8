"""Writes the demo's files: microsoft/resnet-50 as ONNX, its labels and a photo to classify."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
import onnx
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from safetensors.numpy import load_file

REPOSITORY = "microsoft/resnet-50"


class ResNetBuilder:
    """Adds nodes under the checkpoint's own names. Each method returns its output's name."""

    def __init__(self, checkpoint: str) -> None:
        self.weights = load_file(checkpoint)
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[onnx.TensorProto] = []

    def node(self, operator: str, name: str, inputs: list[str], **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def parameters(self, layer: str, *kinds: str) -> list[str]:
        names = [f"{layer}.{kind}" for kind in kinds]
        self.initializers += [numpy_helper.from_array(self.weights[name], name) for name in names]
        return names

    def conv_norm(self, name: str, x: str, stride: int = 1, relu: bool = True) -> str:
        conv, norm = f"{name}.convolution", f"{name}.normalization"
        (kernel,) = self.parameters(conv, "weight")
        size = self.weights[kernel].shape[-1]
        window = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [size // 2] * 4}
        x = self.node("Conv", conv, [x, kernel], **window)
        statistics = self.parameters(norm, "weight", "bias", "running_mean", "running_var")
        x = self.node("BatchNormalization", norm, [x, *statistics])
        return self.node("Relu", f"{name}.relu", [x]) if relu else x

    def bottleneck(self, name: str, x: str, stride: int) -> str:
        y = self.conv_norm(f"{name}.layer.0", x)
        y = self.conv_norm(f"{name}.layer.1", y, stride)
        y = self.conv_norm(f"{name}.layer.2", y, relu=False)
        if f"{name}.shortcut.convolution.weight" in self.weights:
            x = self.conv_norm(f"{name}.shortcut", x, stride, relu=False)
        return self.node("Relu", f"{name}.relu", [self.node("Add", f"{name}.add", [y, x])])

    def classifier(self, image: str, depths: list[int]) -> str:
        x = self.conv_norm("resnet.embedder.embedder", image, stride=2)
        x = self.node("MaxPool", "pool", [x], kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage, depth in enumerate(depths):
            for layer in range(depth):
                stride = 2 if stage > 0 and layer == 0 else 1
                x = self.bottleneck(f"resnet.encoder.stages.{stage}.layers.{layer}", x, stride)
        x = self.node("Flatten", "features", [self.node("GlobalAveragePool", "average", [x])])
        linear = self.parameters("classifier.1", "weight", "bias")
        logits = self.node("Gemm", "logits", [x, *linear], transB=1)
        return self.node("Softmax", "probabilities", [logits], axis=1)


def fetch_config() -> Any:
    return json.loads(Path(hf_hub_download(REPOSITORY, "config.json")).read_bytes())


def model() -> bytes:
    config = fetch_config()
    builder = ResNetBuilder(hf_hub_download(REPOSITORY, "model.safetensors"))
    output = builder.classifier("image", config["depths"])
    f32 = onnx.TensorProto.FLOAT
    graph = helper.make_graph(
        builder.nodes,
        "resnet50",
        [helper.make_tensor_value_info("image", f32, ["batch", 3, 224, 224])],
        [helper.make_tensor_value_info(output, f32, ["batch", len(config["id2label"])])],
        builder.initializers,
    )
    # The default IR version is the newest, which other engines may not read yet.
    proto = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(proto.SerializeToString())


def labels() -> bytes:
    names = fetch_config()["id2label"]
    return "".join(f"{names[str(index)]}\n" for index in range(len(names))).encode()


def photo() -> bytes:
    return Path(matplotlib.get_data_path(), "sample_data", "grace_hopper.jpg").read_bytes()


def write_if_missing(path: Path, contents: Callable[[], bytes]) -> None:
    if path.exists():
        return
    # An interrupted write must not leave a file that the next run would keep.
    partial = path.with_name(f"{path.name}.partial")
    try:
        partial.write_bytes(contents())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    print(f"wrote {path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    out = parser.parse_args().out
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_if_missing(out / "resnet50.onnx", model)
        write_if_missing(out / "labels.txt", labels)
        write_if_missing(out / "photo.jpg", photo)
    except OSError as error:
        raise SystemExit(f"cannot fetch {REPOSITORY} into {out}: {error}") from error


if __name__ == "__main__":
    main()
