"""A residual super-resolution network in the manner of EDSR, ending in a pixel shuffle."""

# mypy: allow-subclassing-any

from torch import Tensor, nn


class _Residual(nn.Module):
    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.body = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


def _conv(inputs: int, outputs: int) -> nn.Module:
    return nn.Conv2d(inputs, outputs, 3, padding=1)


def super_resolution(width: int = 48, depth: int = 6, scale: int = 3) -> nn.Module:
    blocks = [_Residual(_conv(width, width), nn.ReLU(), _conv(width, width)) for _ in range(depth)]
    return nn.Sequential(
        _conv(3, width),
        _Residual(*blocks, _conv(width, width)),
        _conv(width, 3 * scale * scale),
        nn.PixelShuffle(scale),
    )
