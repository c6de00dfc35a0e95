import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import additive_chi2_kernel

from flowerlib.kernels import kernel, training_kernel

DISTANCES = {
    "gaussian": lambda a, b: cdist(a, b, "sqeuclidean"),
    "chi2": lambda a, b: -additive_chi2_kernel(a, b),
}


@pytest.mark.parametrize("kind", DISTANCES)
def test_kernels_match_stock_distances_over_their_training_mean(kind):
    histograms = np.random.default_rng(0).poisson(0.5, (80, 37)).astype(np.float32) / 20
    histograms[3] = 0
    training, testing = histograms[:70], histograms[70:]
    inner, width = training_kernel(kind, training)
    distances = DISTANCES[kind](histograms, training)
    expected = np.exp(-distances / distances[:70].mean())
    found = np.vstack([inner, kernel(kind, testing, training, width)])
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("kind", DISTANCES)
def test_identical_photos_are_fully_alike(kind):
    assert (training_kernel(kind, np.zeros((3, 5), np.float32))[0] == 1).all()
