"""The paper's colour feature (§2.2.2, Algorithm 1), and the alternatives to it."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import cv2
import numpy as np

from flowerlib.arrays import Array, Descriptors
from flowerlib.errors import check_at_least, check_choice
from flowerlib.features.keypoints import Keypoints, pixels_of
from flowerlib.scene import Scene
from flowerlib.stage import Stage

SPACES = ("lab", "hsv", "rgb")
FILTERS = ("colours", "pixels", "none")
WHOLE_L = np.rint(np.arange(256) * 100 / 255).astype(np.uint8)


def patch_pixels(rows: Array, columns: Array, patch: int, shape: tuple[int, ...]) -> Array:
    """Return the flat index of every pixel in the `patch` × `patch` windows (Equation 1)."""
    offsets = np.arange(patch) - patch // 2
    y = rows[:, None, None] + offsets[:, None]
    x = columns[:, None, None] + offsets
    return (y * shape[1] + x)[(y >= 0) & (y < shape[0]) & (x >= 0) & (x < shape[1])]


def colours_at(scene: Scene, pixels: Array, space: str, repeats: str) -> Descriptors:
    """Return (N, 3) uint8 colours, without the `repeats`: "colours", "pixels" or "none".

    Lab comes as L, a + 128, b + 128 in whole units, so that distances are colour differences.
    """
    if scene.opaque is not None:
        pixels = pixels[scene.opaque.ravel()[pixels]]
    if repeats == "pixels":
        pixels = _distinct(pixels)
    image = scene.lab if space == "lab" else scene.rgb
    if space == "hsv":
        image = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
    colours = image.reshape(-1, 3).take(pixels, axis=0)
    if space == "lab":
        colours[:, 0] = WHOLE_L.take(colours[:, 0])
    if repeats == "colours":
        codes = _distinct(colours @ np.array([65536, 256, 1], np.int32))
        colours = (codes[:, None] >> np.array([16, 8, 0], np.int32)).astype(np.uint8)
    return colours


def _distinct(values: Array) -> Array:
    """Return `np.unique(values)`, in a fraction of its time."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) != 0]


@dataclass(frozen=True)
class ColourPatches(Stage):
    """Colours in patches around the flower's SURF keypoints, or around as many random pixels."""

    patch: int = 5
    space: str = "lab"
    repeats: str = "colours"
    centres: str = "keypoints"
    threshold: float = 100
    seed: int | None = None  # of random centres; None takes the seed of the run

    def __post_init__(self) -> None:
        check_at_least("the patch size", self.patch, 1)
        check_choice("colour space", self.space, SPACES)
        check_choice("filter", self.repeats, FILTERS)
        check_choice("patch centres", self.centres, ("keypoints", "random"))

    def seeded(self, seed: int) -> Self:
        return replace(self, seed=seed) if self.centres == "random" and self.seed is None else self

    def pixels(self, scene: Scene) -> Array:
        """Return the flat index of every pixel of every patch, repeats included."""
        rows, columns = pixels_of(scene.get(Keypoints(self.threshold)))
        if self.centres == "random":
            random = np.random.default_rng(self.seed or 0)
            chosen = random.choice(np.flatnonzero(scene.mask), len(rows))
            rows, columns = np.divmod(chosen, scene.mask.shape[1])
        return patch_pixels(rows, columns, self.patch, scene.mask.shape)

    def __call__(self, scene: Scene) -> Descriptors:
        return colours_at(scene, self.pixels(scene), self.space, self.repeats)


@dataclass(frozen=True)
class ColourPixels(Stage):
    """The colour of every pixel of the flower."""

    space: str = "lab"
    repeats: str = "none"

    def __post_init__(self) -> None:
        check_choice("colour space", self.space, SPACES)
        check_choice("filter", self.repeats, FILTERS)

    def __call__(self, scene: Scene) -> Descriptors:
        return colours_at(scene, np.flatnonzero(scene.mask), self.space, self.repeats)


@dataclass(frozen=True)
class ColourOfPhoto(Stage):
    """The Lab colour of every pixel of the photo, background included."""

    stored: ClassVar[bool] = False

    def __call__(self, scene: Scene) -> Descriptors:
        return colours_at(scene, np.arange(scene.mask.size), "lab", "none")
