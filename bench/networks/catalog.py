"""Which networks make up each set, and at which input shape."""

# mypy: allow-subclassing-any

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from torch import Tensor, nn
from torchvision import models

from bench.networks.detector import Detector
from bench.networks.super_resolution import super_resolution
from bench.networks.tcn import gated_tcn
from bench.networks.unet import UNet


@dataclass(frozen=True)
class Network:
    build: Callable[[], nn.Module]
    input_shape: tuple[int, ...]
    convert_to_ncnn: bool = False


class _DeepLab(nn.Module):
    """torchvision's DeepLabV3 on MobileNetV3, giving a tensor in place of a dictionary."""

    def __init__(self) -> None:
        super().__init__()
        self.net = models.segmentation.deeplabv3_mobilenet_v3_large(weights_backbone=None)

    def forward(self, image: Tensor) -> Tensor:
        return self.net(image)["out"]


_IMAGENET = (1, 3, 224, 224)
_inception = partial(models.inception_v3, aux_logits=False, init_weights=False)

SUITE = {
    "resnet18": Network(models.resnet18, _IMAGENET, convert_to_ncnn=True),
    "resnet50": Network(models.resnet50, _IMAGENET, convert_to_ncnn=True),
    "mobilenet_v2": Network(models.mobilenet_v2, _IMAGENET),
    "mobilenet_v3_large": Network(models.mobilenet_v3_large, _IMAGENET),
    "efficientnet_b0": Network(models.efficientnet_b0, _IMAGENET),
    "convnext_tiny": Network(models.convnext_tiny, _IMAGENET),
    "inception_v3": Network(_inception, (1, 3, 299, 299)),
    "unet": Network(UNet, (1, 3, 256, 256), convert_to_ncnn=True),
    "yolov8n": Network(Detector, (1, 3, 640, 640)),
    "tcn": Network(gated_tcn, (1, 64, 200)),
}

# Kinds of layer that the suite lacks, at odd sizes and batch 4: a check that tuning generalises.
HOLDOUT = {
    "regnet_y_400mf": Network(models.regnet_y_400mf, (4, 3, 199, 231)),  # grouped, squeeze-excite
    "densenet121": Network(models.densenet121, (4, 3, 161, 193)),  # dense concatenation
    "shufflenet_v2": Network(models.shufflenet_v2_x1_0, (4, 3, 211, 237)),  # channel shuffle
    "deeplab_v3_mobilenet": Network(_DeepLab, (4, 3, 257, 321)),  # dilated
    "super_resolution": Network(super_resolution, (4, 3, 67, 91)),
    "r3d_18": Network(models.video.r3d_18, (4, 3, 7, 45, 57)),  # three-dimensional
}

SETS = {"suite": SUITE, "holdout": HOLDOUT}
