"""SURF on the flower and on its boundary, from one detection (§2.2.1)."""

from dataclasses import dataclass

import numpy as np

from flowerlib.arrays import Array, Descriptors, Mask
from flowerlib.errors import check_at_least
from flowerlib.scene import Scene
from flowerlib.segmentation.masks import boundary_band
from flowerlib.stage import Stage


def pixels_of(keypoints: Array) -> tuple[Array, Array]:
    """Return the row and the column of each keypoint."""
    columns, rows = np.rint(keypoints[:, :2]).astype(np.intp).T
    return rows, columns


def on_boundary(keypoints: Array, mask: Mask, band: int) -> Array:
    """Say which keypoints lie on the mask within `band` pixels of its outline."""
    return boundary_band(mask, band)[pixels_of(keypoints)]


@dataclass(frozen=True)
class Keypoints(Stage):
    """The SURF keypoints on the flower: x, y, size, ..."""

    threshold: float = 100

    def __call__(self, scene: Scene) -> Array:
        from flowerlib import surf

        return surf.detect(scene.gray, self.threshold, scene.mask)


@dataclass(frozen=True)
class SurfForeground(Stage):
    """The 64 SURF values of each keypoint on the flower."""

    threshold: float = 100

    def __call__(self, scene: Scene) -> Descriptors:
        from flowerlib import surf

        return surf.describe(scene.gray, scene.get(Keypoints(self.threshold)))[1]


@dataclass(frozen=True)
class SurfBoundary(Stage):
    """Those of the foreground's descriptors that lie within `band` pixels of its outline."""

    threshold: float = 100
    band: int = 10

    def __post_init__(self) -> None:
        check_at_least("the boundary's width", self.band, 1)

    def __call__(self, scene: Scene) -> Descriptors:
        chosen = on_boundary(scene.get(Keypoints(self.threshold)), scene.mask, self.band)
        return scene.get(SurfForeground(self.threshold))[chosen]
