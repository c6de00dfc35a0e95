import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from flowerlib.encoders.words import Vocabulary, Words, k_means, nearest


@pytest.mark.parametrize("words", [30, 65, 256, 700])
@pytest.mark.parametrize("length", [1, 3, 8, 128])
@pytest.mark.parametrize("count", [0, 1, 500])
def test_nearest_agrees_with_all_distances(count, length, words):
    random = np.random.default_rng(count)
    spreads = 0.9 ** np.arange(length)  # so that the bounds rule most words out
    points, centres = (random.normal(size=(n, length)) * spreads for n in (count, words))
    assert np.array_equal(nearest(points, centres), cdist(points, centres).argmin(axis=1))


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize("rank", [2, 40])  # at 2 the bounds are tight, and rounding could decide
def test_no_bound_rules_out_the_nearest_of_close_calls_or_far_points(scale, rank):
    random = np.random.default_rng(rank)
    plane = np.linalg.qr(random.normal(size=(40, rank)))[0].T
    centres = random.normal(size=(150, rank)) @ plane
    centres = np.vstack([centres, centres + 1e-4 * random.normal(size=centres.shape)])
    pairs = random.permutation(np.tile(centres, (5, 1))) + np.tile(centres, (5, 1))
    far = random.normal(size=(1000, 40)) * np.geomspace(0.01, 100, 1000)[:, None]
    points, centres = (np.float32(scale * x) for x in (np.vstack([pairs / 2, far]), centres))
    distances = cdist(points, centres)
    found = distances[np.arange(len(points)), nearest(points, centres)]
    np.testing.assert_allclose(found, distances.min(axis=1), rtol=1e-6, atol=1e-6 * scale)


def test_a_point_on_several_words_gets_the_first():
    centres = np.tile(np.random.default_rng(0).integers(0, 256, (100, 64)), (2, 1))
    assert (
        nearest(centres.astype(np.uint8), centres.astype(np.float32)).tolist() == [*range(100)] * 2
    )


def test_k_means_takes_the_same_steps_as_scikit_learn():
    points = np.random.default_rng(0).random((400, 4), np.float32)
    start = k_means(points, 6, iterations=0, seed=1)
    theirs = KMeans(6, init=start, n_init=1, max_iter=5, tol=0).fit(points).cluster_centers_
    np.testing.assert_allclose(k_means(points, 6, iterations=5, seed=1), theirs, atol=1e-5)


@pytest.mark.parametrize("top", [20, 256])
def test_remembered_colours_get_the_words_that_a_search_gives(top):
    random = np.random.default_rng(0)
    vocabulary = Vocabulary(top * random.random((300, 3), np.float32))
    for _ in range(3):
        colours = random.integers(0, top, (4000, 3), np.uint8)
        expected = cdist(colours, vocabulary.centres).argmin(axis=1)
        assert np.array_equal(vocabulary.words_of(colours), expected)
    assert len(pickle.dumps(vocabulary)) < 10_000


def test_a_histogram_holds_each_word_s_share():
    vocabulary = Vocabulary(np.array([[0], [10], [20]], np.float32))
    assert vocabulary.encode(np.array([[1.0], [2], [4], [19]])).tolist() == [0.75, 0, 0.25]
    assert vocabulary.encode(np.empty((0, 1))).tolist() == [0, 0, 0]


def test_a_vocabulary_shrinks_to_the_distinct_descriptors():
    descriptors = np.repeat(np.eye(3, dtype=np.float32), 5, axis=0)
    assert sorted(Words(10).fit(descriptors, 0).centres.tolist()) == sorted(np.eye(3).tolist())
    assert Words(10).fit(descriptors[:0], 0).encode(descriptors).tolist() == [1]
