"""Photo → mask: one photo at working size, as segmenters and describers see it."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from inspect import signature
from typing import Any

import cv2
import numpy as np
import PIL.Image

from flowerlib.arrays import Array, Image, Mask
from flowerlib.errors import FlowerError
from flowerlib.photo import Photo
from flowerlib.photo.reader import read_at_size
from flowerlib.runtime import cache
from flowerlib.runtime.fingerprint import NO_KEY, fingerprint

Step = Callable[["Scene"], Array]


class Scene:
    """A decoded photo and its mask. Its arrays are read-only, since all features share them.

    Parameters
    ----------
    photo
        The photo.
    segmenter
        The stage that gives `mask`.
    size
        The working size: the photo's shorter side, in pixels.
    use_cache
        Whether the mask goes through the disk cache.

    Attributes
    ----------
    rgb
        The photo, (H, W, 3) uint8.
    opaque
        The pixels that are not transparent, or None if all are opaque.
    mask
        The flower's pixels, (H, W) bool. Transparent pixels are never among them.
    """

    def __init__(self, photo: Photo, segmenter: Step, size: int, use_cache: bool = True) -> None:
        self.photo, self.segmenter, self.size = photo, segmenter, size
        self._results: dict[Any, Array] = {}
        rgb, opaque = read_at_size(photo.source, size)
        self.rgb, self.opaque = _read_only(rgb), None if opaque is None else _read_only(opaque)
        stored = use_cache and getattr(segmenter, "stored", True)
        key = cache.of_one_photo(fingerprint(Scene, photo, size, segmenter)) if stored else NO_KEY
        bits = np.unpackbits(cache.fetch(key, self._packed_mask), count=rgb.size // 3)
        self.mask: Mask = _read_only(bits.reshape(rgb.shape[:2]).view(bool))

    def get(self, step: Step) -> Array:
        """Return `step(self)`, computed at most once."""
        if step not in self._results:
            self._results[step] = _read_only(step(self))
        return self._results[step]

    def cropped(self, box: tuple[slice, ...], width: int, height: int) -> "Scene":
        """Return a part of the photo with its mask, at another size."""

        def resized(mask: Mask) -> Mask:
            return _read_only(cv2.resize(mask[box].view(np.uint8), (width, height)).view(bool))

        rgb = self.rgb[box]
        while rgb.shape[0] >= 2 * height:  # by halves, since other ratios are slow to average
            rgb = cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        part = self.altered(cv2.resize(rgb, (width, height)), resized(self.mask))
        part.photo = Photo(self.photo.source)  # the trimap would not fit
        part.size = min(width, height)
        part.opaque = None if self.opaque is None else resized(self.opaque)
        return part

    def altered(self, rgb: Image, mask: Mask) -> "Scene":
        """Return the scene with other pixels and another mask."""
        other = copy(self)
        other.rgb, other.mask, other._results = _read_only(rgb), _read_only(mask), {}
        return other

    @property
    def gray(self) -> Image:
        """The photo's brightness, (H, W) uint8."""
        return self.get(_gray)

    @property
    def lab(self) -> Image:
        """The photo in OpenCV's 8-bit Lab, which is 2.55 L, a + 128, b + 128."""
        return self.get(_lab)

    @property
    def trimap(self) -> Image:
        """The (H, W) ground truth, with 0 for unlabelled, 1 for flower, and more for background."""
        return self.get(_trimap)

    def _packed_mask(self) -> Array:
        mask = np.asarray(as_step(self.segmenter)(self))
        if mask.shape != self.rgb.shape[:2] or mask.dtype.kind not in "biu":
            raise FlowerError(
                f"the segmenter must return true or false for each of the {self.rgb.shape[:2]} "
                f"pixels, not {mask.dtype} of shape {mask.shape}"
            )
        return np.packbits(mask if self.opaque is None else (mask != 0) & self.opaque)


@dataclass(frozen=True, eq=False)
class Plain:
    """Someone's own callable as a step. It gets its `count` arrays as copies, or else the scene."""

    function: Callable[..., Any]
    count: int

    def __call__(self, scene: Scene) -> Array:
        arrays = [getattr(scene, name).copy() for name in ("rgb", "mask")[: self.count]]
        return self.function(*(arrays or [scene]))


def as_step(given: Any) -> Step:
    """Accept a callable of `(scene)`, of `(image, mask)` or of `(image)`, by its parameters."""
    if type(given).__module__.startswith("flowerlib.") and callable(given) and given.__hash__:
        return given
    if isinstance(given, type) or not callable(given):
        hint = f"{given.__name__}(), with brackets" if isinstance(given, type) else "a function"
        raise FlowerError(f"{given!r} cannot be run on a photo: give {hint}")
    parameters = signature(given).parameters.values()
    names = [each.name for each in parameters if each.default is each.empty or each.name == "mask"]
    names = [name for name in names if name not in ("args", "kwargs")]
    count = 2 if len(names) > 1 else int(bool({"image", "img", "rgb", "photo"} & {*names}))
    return Plain(given, count) if count or not given.__hash__ else given


def _read_only(result: Any) -> Any:
    if isinstance(result, np.ndarray):
        result = result.view()
        result.flags.writeable = False
    return result


def _gray(scene: Scene) -> Image:
    return cv2.cvtColor(scene.rgb, cv2.COLOR_RGB2GRAY)


def _lab(scene: Scene) -> Image:
    return cv2.cvtColor(scene.rgb, cv2.COLOR_RGB2Lab)


def _trimap(scene: Scene) -> Image:
    if scene.photo.trimap is None:
        raise FlowerError("this photo has no trimap: use a segmenter that needs none")
    with PIL.Image.open(scene.photo.trimap) as image:
        return np.asarray(image.resize(scene.rgb.shape[1::-1], PIL.Image.Resampling.NEAREST))
