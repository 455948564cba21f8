"""A detector with the layer shapes of YOLOv8n: C2f backbone, SPPF, two-way neck, DFL head."""

# mypy: allow-subclassing-any

import torch
from torch import Tensor, nn

_STRIDES = (8, 16, 32)
_CLASSES = 80
# Each side of a box is a distribution over this many distances.
_BINS = 16


def _conv(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.SiLU(),
    )


def _branch(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        _conv(inputs, width, 3), _conv(width, width, 3), nn.Conv2d(width, outputs, 1)
    )


class _C2f(nn.Module):
    """Splits the channels, chains bottlenecks on one half and concatenates every step."""

    def __init__(self, inputs: int, outputs: int, depth: int = 1, residual: bool = False) -> None:
        super().__init__()
        self.width = outputs // 2
        self.residual = residual
        self.enter = _conv(inputs, outputs)
        self.bottlenecks = nn.ModuleList(
            nn.Sequential(_conv(self.width, self.width, 3), _conv(self.width, self.width, 3))
            for _ in range(depth)
        )
        self.leave = _conv((2 + depth) * self.width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.enter(x).split([self.width, self.width], dim=1))
        for bottleneck in self.bottlenecks:
            y = bottleneck(parts[-1])
            parts.append(parts[-1] + y if self.residual else y)
        return self.leave(torch.cat(parts, dim=1))


class _Sppf(nn.Module):
    """Concatenates a tensor with three successive 5x5 max-pools of it."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.enter = _conv(channels, channels // 2)
        self.pool = nn.MaxPool2d(5, stride=1, padding=2)
        self.leave = _conv(2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        parts = [self.enter(x)]
        for _ in range(3):
            parts.append(self.pool(parts[-1]))
        return self.leave(torch.cat(parts, dim=1))


def _cell_centres(cells: int) -> Tensor:
    steps = torch.arange(cells) + 0.5
    y, x = torch.meshgrid(steps, steps, indexing="ij")
    return torch.stack([x.flatten(), y.flatten()])


class _Head(nn.Module):
    """Gives [batch, 4 + classes, cells]: centre, size and class scores.

    Boxes are fractions of the image. In pixels they would drown the scores in an L2 error.
    """

    def __init__(self, widths: tuple[int, ...], image_size: int) -> None:
        super().__init__()
        self.boxes = nn.ModuleList(_branch(width, 64, 4 * _BINS) for width in widths)
        self.scores = nn.ModuleList(_branch(width, _CLASSES, _CLASSES) for width in widths)
        grids = [image_size // stride for stride in _STRIDES]
        self.register_buffer("bins", torch.arange(float(_BINS)).view(1, _BINS, 1, 1))
        self.register_buffer("centres", torch.cat([_cell_centres(n) for n in grids], dim=1)[None])
        self.register_buffer("cell_size", torch.cat([torch.full((n * n,), 1 / n) for n in grids]))

    def forward(self, levels: list[Tensor]) -> Tensor:
        cells = [
            torch.cat([boxes(x), scores(x)], dim=1).flatten(2)
            for x, boxes, scores in zip(levels, self.boxes, self.scores, strict=True)
        ]
        sides, logits = torch.cat(cells, dim=2).split([4 * _BINS, _CLASSES], dim=1)
        return torch.cat([self._decode(sides), logits.sigmoid()], dim=1)

    def _decode(self, sides: Tensor) -> Tensor:
        batch, _, cells = sides.shape
        probabilities = sides.view(batch, 4, _BINS, cells).transpose(1, 2).softmax(dim=1)
        distances = nn.functional.conv2d(probabilities, self.bins).view(batch, 4, cells)
        before, after = distances.split([2, 2], dim=1)
        low, high = self.centres - before, self.centres + after
        return torch.cat([(low + high) / 2, high - low], dim=1) * self.cell_size


class Detector(nn.Module):
    def __init__(self, image_size: int = 640) -> None:
        super().__init__()
        self.to_stride8 = nn.Sequential(
            _conv(3, 16, 3, 2),
            _conv(16, 32, 3, 2),
            _C2f(32, 32, residual=True),
            _conv(32, 64, 3, 2),
            _C2f(64, 64, depth=2, residual=True),
        )
        self.to_stride16 = nn.Sequential(
            _conv(64, 128, 3, 2), _C2f(128, 128, depth=2, residual=True)
        )
        self.to_stride32 = nn.Sequential(
            _conv(128, 256, 3, 2), _C2f(256, 256, residual=True), _Sppf(256)
        )
        self.upsample = nn.Upsample(scale_factor=2)
        self.top_down16 = _C2f(256 + 128, 128)
        self.top_down8 = _C2f(128 + 64, 64)
        self.reduce8 = _conv(64, 64, 3, 2)
        self.bottom_up16 = _C2f(64 + 128, 128)
        self.reduce16 = _conv(128, 128, 3, 2)
        self.bottom_up32 = _C2f(128 + 256, 256)
        self.head = _Head((64, 128, 256), image_size)

    def forward(self, image: Tensor) -> Tensor:
        fine = self.to_stride8(image)
        middle = self.to_stride16(fine)
        coarse = self.to_stride32(middle)
        middle = self.top_down16(torch.cat([self.upsample(coarse), middle], dim=1))
        fine = self.top_down8(torch.cat([self.upsample(middle), fine], dim=1))
        middle = self.bottom_up16(torch.cat([self.reduce8(fine), middle], dim=1))
        coarse = self.bottom_up32(torch.cat([self.reduce16(middle), coarse], dim=1))
        return self.head([fine, middle, coarse])
