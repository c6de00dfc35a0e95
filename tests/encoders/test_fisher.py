import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from flowerlib.encoders import fisher
from flowerlib.encoders.fisher import Fisher, Mixture, fit_gaussians, moments

RANDOM = np.random.default_rng(0)
PRIORS = np.array([0.2, 0.3, 0.5])
MEANS = RANDOM.normal(size=(3, 4))
VARIANCES = RANDOM.uniform(0.5, 2, (3, 4))
POINTS = RANDOM.normal(size=(1500, 4))  # more than one block
MIXTURE = Mixture(np.zeros(4), np.eye(4), PRIORS, MEANS, VARIANCES)


def log_densities(means, deviations):
    return np.log(PRIORS) + norm.logpdf(POINTS[:, None], means, deviations).sum(axis=2)


@pytest.mark.parametrize("softness", [1, 2])
def test_moments_match_scipys_densities(softness):
    posteriors = softmax(log_densities(MEANS, VARIANCES**0.5) / softness, axis=1)
    expected = posteriors.T @ np.column_stack([np.ones(len(POINTS)), POINTS, POINTS**2])
    np.testing.assert_allclose(moments(POINTS, PRIORS, MEANS, VARIANCES, softness), expected)


def test_gradients_are_those_of_the_likelihood(monkeypatch):
    monkeypatch.setattr(fisher, "SOFTNESS", 1)
    parameters = np.hstack([MEANS, VARIANCES**0.5])
    numeric = np.zeros_like(parameters)
    for index in np.ndindex(parameters.shape):
        for sign in (1, -1):
            moved = parameters.copy()
            moved[index] += sign * 1e-5
            likelihood = logsumexp(log_densities(*np.hsplit(moved, 2)), axis=1).sum()
            numeric[index] += sign * likelihood / 2e-5
    information = PRIORS[:, None] * np.hstack([1 / VARIANCES, 2 / VARIANCES])
    np.testing.assert_allclose(MIXTURE.gradients(POINTS), numeric / information**0.5, atol=1e-3)


def test_em_recovers_a_known_mixture():
    random = np.random.default_rng(1)
    points = np.vstack([random.normal(-5, 1, (3000, 2)), random.normal(5, 2, (1000, 2))])
    priors, means, variances = fit_gaussians(random.permutation(points).astype("f4"), 2, 10, 0)
    order = np.argsort(means[:, 0])
    np.testing.assert_allclose(priors[order], [0.75, 0.25], atol=0.01)
    np.testing.assert_allclose(means[order], [[-5, -5], [5, 5]], atol=0.2)
    floor = fisher.FLOOR * points.var()
    np.testing.assert_allclose(variances[order] - floor, [[1, 1], [4, 4]], rtol=0.15)


def test_a_vector_has_unit_length_and_ignores_order_and_repetition():
    points = POINTS.astype(np.float32)
    mixture = Fisher(words=5, dimensions=3).fit(points, 0)
    vector = mixture.encode(points[:200])
    assert (vector.shape, vector.dtype) == ((2 * 5 * 3,), np.float32)
    assert np.linalg.norm(vector) == pytest.approx(1)
    np.testing.assert_allclose(mixture.encode(np.tile(points[199::-1], (3, 1))), vector, atol=1e-3)


def test_no_descriptors_give_zeros():
    np.testing.assert_array_equal(MIXTURE.encode(np.empty((0, 4))), np.zeros(24))


@pytest.mark.parametrize("sample", [POINTS[:0], POINTS[:1], POINTS[:45], np.ones((500, 4))])
def test_the_mixture_shrinks_to_a_poor_sample(sample):
    mixture = Fisher().fit(sample.astype(np.float32), 0)
    assert len(mixture.priors) <= 2
    assert np.linalg.norm(mixture.encode(POINTS.astype(np.float32))) == pytest.approx(1)
