import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from flowerlib.encoders.words import Vocabulary, Words, k_means, nearest


@pytest.mark.parametrize("count", [0, 1, 500])
def test_nearest_agrees_with_all_distances(count):
    random = np.random.default_rng(count)
    points, centres = random.random((count, 8)), random.random((30, 8))
    assert np.array_equal(nearest(points, centres), cdist(points, centres).argmin(axis=1))


def test_k_means_takes_the_same_steps_as_scikit_learn():
    points = np.random.default_rng(0).random((400, 4), np.float32)
    start = k_means(points, 6, iterations=0, seed=1)
    theirs = KMeans(6, init=start, n_init=1, max_iter=5, tol=0).fit(points).cluster_centers_
    np.testing.assert_allclose(k_means(points, 6, iterations=5, seed=1), theirs, atol=1e-5)


def test_remembered_colours_get_the_words_that_a_search_gives():
    random = np.random.default_rng(0)
    vocabulary = Vocabulary(20 * random.random((300, 3), np.float32))
    for _ in range(3):
        colours = random.integers(0, 20, (4000, 3), np.uint8)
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
