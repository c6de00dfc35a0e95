"""The methods, one row each. A feature reads: name, describer, encoder, kernel, weight."""

from flowerlib.classifiers import Svm
from flowerlib.encoders.words import Words
from flowerlib.features.colour import ColourPatches
from flowerlib.features.keypoints import SurfBoundary, SurfForeground
from flowerlib.segmentation.otsu import Otsu
from flowerlib.stage import Feature, Method

PAPER = Method(
    "paper",
    Otsu(),
    (
        Feature("surf_foreground", SurfForeground(), Words(1000), "gaussian", 0.6),
        Feature("lab", ColourPatches(), Words(800), "gaussian", 0.25),
        Feature("surf_boundary", SurfBoundary(), Words(800), "gaussian", 0.15),
    ),
    Svm(rule="one-versus-one"),
)

METHODS = {method.name: method for method in (PAPER,)}
