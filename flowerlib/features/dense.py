"""Dense descriptors: gradients and colours around points spread over the photo."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from flowerlib.arrays import Array, Descriptors
from flowerlib.scene import Scene
from flowerlib.stage import Stage


def grid(planes: Array, scene: Scene, count: int, cell: int) -> Array:
    pixels = np.flatnonzero(scene.mask)
    pixels = pixels[:: max(len(pixels) // count, 1)]
    rows, columns = np.divmod(pixels, scene.mask.shape[1])
    offsets = ((np.arange(4) - 1.5) * cell).astype(int)
    y = np.clip(rows[:, None, None] + offsets[:, None], 0, planes.shape[0] - 1)
    x = np.clip(columns[:, None, None] + offsets, 0, planes.shape[1] - 1)
    return cv2.blur(planes, (cell, cell))[y, x].reshape(len(pixels), 16 * planes.shape[2])


@dataclass(frozen=True)
class DenseSift(Stage):
    """RootSIFT at points spread over the flower."""

    stored: ClassVar[bool] = False
    points: int = 2000

    def __call__(self, scene: Scene) -> Descriptors:
        dy, dx = np.gradient(scene.gray.astype(np.float32))
        angles = np.arange(8, dtype=np.float32) * np.pi / 4
        planes = np.maximum(dx[..., None] * np.cos(angles) + dy[..., None] * np.sin(angles), 0)
        cells = grid(planes, scene, self.points, 6)
        return np.sqrt(abs(cells) / (cells.sum(axis=1, keepdims=True) + 1))


@dataclass(frozen=True)
class DenseColour(Stage):
    """Mean colours in a grid around points spread over the flower."""

    stored: ClassVar[bool] = False
    points: int = 2000

    def __call__(self, scene: Scene) -> Descriptors:
        return grid(scene.lab.astype(np.float32) / 255, scene, self.points, 4)
