"""Otsu's threshold on L, a and b, and two ways to pick among the results (§2.1)."""

from dataclasses import dataclass

import cv2

from flowerlib.arrays import Image, Mask
from flowerlib.scene import Scene
from flowerlib.segmentation.masks import centredness, overlap
from flowerlib.stage import Stage


def channel_thresholds(lab: Image) -> dict[str, tuple[Image, float]]:
    """Return each lightly smoothed Lab channel with its Otsu threshold."""
    planes = cv2.split(cv2.GaussianBlur(lab, (5, 5), 0))
    return {
        name: (plane, cv2.threshold(plane, 0, 1, cv2.THRESH_OTSU)[0])
        for name, plane in zip("Lab", planes, strict=True)
    }


def candidates(lab: Image) -> dict[str, Mask]:
    """Return the six possible masks: the flower may lie on either side of each threshold."""
    masks = {}
    for name, (plane, threshold) in channel_thresholds(lab).items():
        masks[f"high {name}"] = plane > int(threshold)
        masks[f"low {name}"] = ~masks[f"high {name}"]
    return masks


@dataclass(frozen=True)
class Otsu(Stage):
    """The candidate that fills the centre and leaves the edge free. Needs no ground truth."""

    def __call__(self, scene: Scene) -> Mask:
        return max(candidates(scene.lab).values(), key=centredness)


@dataclass(frozen=True)
class OtsuByTrimap(Stage):
    """The candidate closest to the ground truth, as in the paper."""

    def __call__(self, scene: Scene) -> Mask:
        return max(candidates(scene.lab).values(), key=lambda mask: overlap(mask, scene.trimap))
