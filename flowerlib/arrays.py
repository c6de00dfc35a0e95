"""Names for the arrays that pass between stages."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Image: TypeAlias = Array  # (H, W) or (H, W, 3) uint8
Mask: TypeAlias = Array  # (H, W) bool, true on the flower
Descriptors: TypeAlias = Array  # (N, D), where N may be 0
Labels: TypeAlias = Array  # (photos,) class indices
