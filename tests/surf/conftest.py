import cv2
import numpy as np
import pytest


@pytest.fixture
def texture():
    """Smooth noise with blobs of several sizes, 240 × 300."""
    random = np.random.default_rng(0)
    noise = sum(
        sigma * cv2.GaussianBlur(random.normal(size=(240, 300)), (0, 0), sigma)
        for sigma in (2.5, 5, 10)
    )
    return cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
