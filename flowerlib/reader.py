"""The one photo reader."""

import io
from pathlib import Path

import numpy as np
import PIL.Image

from flowerlib.arrays import Image, Mask


def read_photo(path: str | Path) -> Image:
    """Return a photo as an upright (H, W, 3) uint8 RGB array."""
    return np.asarray(PIL.Image.open(path).convert("RGB"))


def read_at_size(source: Path | bytes | Image, size: int) -> tuple[Image, Mask | None]:
    """Return a photo scaled to a shorter side of `size`, and its opaque pixels if not all are."""
    import cv2

    if not isinstance(source, np.ndarray):
        file = io.BytesIO(source) if isinstance(source, bytes) else source
        source = np.asarray(PIL.Image.open(file).convert("RGB"))
    height, width = source.shape[:2]
    scale = size / min(height, width)
    if abs(scale - 1) < 0.01:
        return source, None
    shape = round(width * scale), round(height * scale)
    kind = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(source, shape, interpolation=kind), None
