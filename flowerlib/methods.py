"""The methods, one row each. A feature reads: name, describer, encoder, kernel, weight."""

from flowerlib.classifiers import Ridge, Svm
from flowerlib.encoders.fisher import Fisher
from flowerlib.encoders.unit import Joined
from flowerlib.encoders.words import Words
from flowerlib.features.colour import ColourPatches, ColourPixels
from flowerlib.features.deep import Dinov2
from flowerlib.features.dense import DenseColour, DenseSift
from flowerlib.features.keypoints import SurfBoundary, SurfForeground
from flowerlib.features.nilsback import Hog, SiftBoundary, SiftForeground
from flowerlib.segmentation.grabcut import GrabCut
from flowerlib.segmentation.otsu import Otsu
from flowerlib.segmentation.whole import Whole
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

NILSBACK = Method(
    "nilsback",
    Otsu(),
    (
        Feature("hsv", ColourPixels(space="hsv"), Words(1100), "chi2", 0.25),
        Feature("sift_foreground", SiftForeground(points=3000), Words(1500), "chi2", 0.25),
        Feature("sift_boundary", SiftBoundary(), Words(1500), "chi2", 0.25),
        Feature("hog", Hog(), Words(500), "chi2", 0.25),
    ),
    Svm(rule="one-versus-rest"),
)

FISHER = Method(
    "fisher",
    GrabCut(),
    (
        Feature("sift", DenseSift(), Fisher(), "linear", 0.5),
        Feature("colour", DenseColour(), Fisher(), "linear", 0.5),
    ),
    Ridge(),
    size=240,
)

DINOV2 = Method(
    "dinov2", Whole(), (Feature("dinov2", Dinov2(), Joined(), "gaussian", 1.0),), Ridge(), size=224
)

METHODS = {method.name: method for method in (PAPER, NILSBACK, FISHER, DINOV2)}
