import numpy as np
import pytest

from flowerlib.methods import NILSBACK, PAPER
from flowerlib.study import published


@pytest.mark.parametrize("name", [*PAPER.names, published.TRIPLE])
def test_each_matrix_averages_to_its_published_rate(name):
    matrix = published.confusion(name, published.CONFUSIONS.columns[::-1])
    assert np.diag(matrix).mean() == pytest.approx(published.rate(name), abs=0.01)


def test_the_methods_have_the_published_sizes_and_weights():
    assert PAPER.weighted(published.weights(published.TRIPLE)) == PAPER
    sizes = {f.name: f.encoder.words for f in PAPER.features + NILSBACK.features if f.name != "hog"}
    assert sizes == published.RATES["words"].dropna().to_dict()
