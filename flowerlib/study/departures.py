"""Two readings outside the grid, which change the picture that the paper's features see."""

from dataclasses import dataclass, replace
from typing import Any

from flowerlib.arrays import Descriptors
from flowerlib.features.colour import ColourPatches
from flowerlib.features.keypoints import SurfBoundary, SurfForeground
from flowerlib.scene import Scene
from flowerlib.segmentation.masks import boundary_band
from flowerlib.stage import Method, Stage


@dataclass(frozen=True)
class Inner(Stage):
    """The scene without its mask's boundary."""

    band: int

    def __call__(self, scene: Scene) -> Scene:
        return scene.altered(scene.rgb, scene.mask & ~boundary_band(scene.mask, self.band))


@dataclass(frozen=True)
class OnBlack(Stage):
    """The scene with its background painted black."""

    def __call__(self, scene: Scene) -> Scene:
        return scene.altered(scene.rgb * scene.mask[..., None], scene.mask)


@dataclass(frozen=True)
class Within(Stage):
    """The descriptors of an altered scene."""

    view: Any
    describer: Any

    def __call__(self, scene: Scene) -> Descriptors:
        altered: Any = scene.get(self.view)
        return altered.get(self.describer)


def without_boundary(method: Method, band: int) -> Method:
    """Leave the boundary's keypoints out of SURF foreground and of the colour patches."""
    return _within(method, Inner(band), (SurfForeground, ColourPatches))


def on_black(method: Method) -> Method:
    """Run the paper's three features on the segmented picture."""
    return _within(method, OnBlack(), (SurfForeground, SurfBoundary, ColourPatches))


def _within(method: Method, view: Stage, kinds: tuple[type, ...]) -> Method:
    features = (
        replace(f, describer=Within(view, f.describer)) if isinstance(f.describer, kinds) else f
        for f in method.features
    )
    return replace(method, features=tuple(features))
