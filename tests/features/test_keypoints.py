import numpy as np
from scipy.ndimage import distance_transform_cdt

from flowerlib import surf
from flowerlib.features.keypoints import SurfBoundary, SurfForeground
from flowerlib.scene import Scene
from flowerlib.segmentation.otsu import Otsu


def test_both_sets_are_parts_of_one_detection_over_the_whole_photo(drawn):
    scene = Scene(drawn.everything.photos[15], Otsu(), 200)
    keypoints, descriptors = surf.detect_and_describe(scene.gray)
    x, y = np.rint(keypoints[:, :2]).astype(int).T
    depth = distance_transform_cdt(scene.mask, "chessboard")[y, x]
    inside, at_rim = depth > 0, (depth > 0) & (depth <= 4)
    assert 0 < at_rim.sum() < inside.sum() < len(keypoints)
    np.testing.assert_allclose(SurfForeground()(scene), descriptors[inside], atol=1e-5)
    np.testing.assert_allclose(SurfBoundary(band=4)(scene), descriptors[at_rim], atol=1e-5)
