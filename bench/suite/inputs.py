"""Makes the inputs of a workload where PyTorch will read them, at the size that a run asks for."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch

Shape = Sequence[int]


@dataclass(frozen=True)
class Inputs:
    device: str
    batches: int = 1
    is_shrunk: bool = False

    def size(self, size: int) -> int:
        return max(2, math.ceil(size / 8)) if self.is_shrunk and size > 4 else size

    def sizes(self, shape: Shape) -> list[int]:
        return [self.size(size) for size in shape]

    def batched(self, shape: Shape) -> list[int]:
        first, *rest = self.sizes(shape)
        return [first * self.batches, *rest]

    def unit(self, *shape: int) -> torch.Tensor:
        """In [0, 1). Like `uniform`, `integers` and `noise`, it takes the shape as it is."""
        return torch.rand(shape, device=self.device)

    def uniform(self, shape: Shape, bound: float = 1) -> torch.Tensor:
        return torch.empty(shape, device=self.device).uniform_(-bound, bound)

    def integers(self, shape: Shape, end: int, dtype: torch.dtype = torch.int64) -> torch.Tensor:
        return torch.randint(end, shape, dtype=dtype, device=self.device)

    def noise(self, shape: Shape, dtype: torch.dtype) -> torch.Tensor:
        if dtype.is_floating_point:
            return self.uniform(shape).to(dtype)
        return self.integers(shape, 2 if dtype == torch.bool else 256, dtype)

    def batch(self, shape: Shape, dtype: torch.dtype = torch.float32) -> torch.Tensor:
        """`shape`, batched and filled with noise."""
        return self.noise(self.batched(shape), dtype)

    def arange(self, size: int) -> torch.Tensor:
        return torch.arange(size, device=self.device)


# Makes the grid for images of a shape.
Grid = Callable[[Inputs, Shape], torch.Tensor]


def _coordinate(pixel: torch.Tensor, size: int) -> torch.Tensor:
    """Of a pixel's centre, with align_corners."""
    return 2 * pixel / (size - 1) - 1


def neighbourhoods(make: Inputs, shape: Shape) -> torch.Tensor:
    """Image n is read at the 9 x 9 points around its own pixel n, moved by a flow."""
    images, _, height, width = shape
    n = make.arange(images).view(-1, 1, 1)
    offset = make.arange(9) - 4
    x = n % width + make.uniform(n.shape, 4) + offset.view(9, 1)
    y = n // width % height + make.uniform(n.shape, 4) + offset
    x, y = _coordinate(x, width), _coordinate(y, height)
    return torch.stack([x.expand(-1, 9, 9), y.expand(-1, 9, 9)], -1)


def scattered(make: Inputs, shape: Shape) -> torch.Tensor:
    """Four points for each of 300 queries, a few of them outside the image."""
    return make.uniform([shape[0], make.size(300), 4, 2], 1.05)


def affine(make: Inputs, shape: Shape) -> torch.Tensor:
    """Each image is turned and zoomed."""
    images, _, height, width = shape
    angle, zoom = make.uniform([images, 1, 1], 0.5), 0.8 + 0.4 * make.unit(images, 1, 1)
    x = (2 * make.arange(width) + 1) / width - 1
    y = (2 * make.arange(height).view(-1, 1) + 1) / height - 1
    cos, sin = zoom * angle.cos(), zoom * angle.sin()
    return torch.stack([x * cos - y * sin, x * sin + y * cos], -1)


def flow(amplitude: float) -> Grid:
    """Each pixel moves smoothly, by at most `amplitude` pixels."""
    return partial(_flow, amplitude=amplitude)


def _flow(make: Inputs, shape: Shape, amplitude: float) -> torch.Tensor:
    images, _, *sizes = shape
    axes = list(zip(torch.meshgrid(*map(make.arange, sizes), indexing="ij"), sizes, strict=True))
    phase = torch.stack([pixel / size for pixel, size in axes]).sum(0)

    def moved(pixel: torch.Tensor, size: int) -> torch.Tensor:
        start = make.unit(images, *[1] * len(sizes))
        return _coordinate(pixel + amplitude * torch.sin(2 * math.pi * (start + phase)), size)

    return torch.stack([moved(*axis) for axis in reversed(axes)], -1)


def boxes(make: Inputs, count: int, image: Shape, sides: Shape) -> torch.Tensor:
    """Inside an image of that height and width, with sides about between the two given."""
    least, greatest = sides
    side = least * (greatest / least) ** make.unit(count)
    stretch = 2 ** (make.unit(count) - 0.5)
    width, height = side * stretch, side / stretch
    x, y = make.unit(count) * (image[1] - width), make.unit(count) * (image[0] - height)
    return torch.stack([x, y, x + width, y + height], -1)
