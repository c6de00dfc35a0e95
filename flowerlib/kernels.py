"""Vectors → similarities between photos (§2.4)."""

import numpy as np

from flowerlib.arrays import Array


def compare(kind: str, vectors: Array, training: Array) -> Array:
    """Return the (photos, training photos) float32 dot products or distances behind a kernel."""
    if kind == "chi2":
        from flowerlib.chi2 import chi2_distances

        return chi2_distances(vectors, training)
    products = vectors @ training.T
    if kind == "gaussian":
        products *= -2
        products += np.einsum("ij,ij->i", vectors, vectors)[:, None]
        products += np.einsum("ij,ij->i", training, training)
        np.maximum(products, 0, out=products)
    return products


def training_kernel(kind: str, training: Array) -> tuple[Array, float]:
    """Return the kernel among the training photos, and its width: their mean distance."""
    compared = compare(kind, training, training)
    width = float(compared.mean()) or 1.0
    return _similarity(kind, compared, width), width


def kernel(kind: str, vectors: Array, training: Array, width: float) -> Array:
    """Return the (photos, training photos) kernel."""
    return _similarity(kind, compare(kind, vectors, training), width)


def _similarity(kind: str, compared: Array, width: float) -> Array:
    if kind == "linear":
        return compared
    compared /= -width
    return np.exp(compared, out=compared)
