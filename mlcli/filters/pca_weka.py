"""WEKA's principal components: its signs, and its names, which spell out the largest terms."""

import math
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.order_kernel import weka_order
from mlcli.filters.coding import Coding
from mlcli.filters.nominal import number_labels
from mlcli.filters.projection import Projection

if TYPE_CHECKING:
    from mlcli.filters.pca import Pca


def components_as_weka(
    pca: "Pca", coding: Coding, covariances: Floats, labels: list[str]
) -> Projection:
    live = np.flatnonzero(coding.factors)
    variances, found = np.linalg.eigh(covariances)
    variances = np.maximum(variances[::-1], 0)
    count, total = pca.how_many(variances), float(variances.sum())
    found = _signed(covariances, found[:, ::-1][:, :count])
    vectors = np.zeros((len(labels), count))
    vectors[live] = found
    labels = [labels[k] for k in live.tolist()]
    names = tuple(_name(vector, labels, pca.terms) for vector in found.T)
    shares = variances[:count] / total
    kept = names[: pca.top]
    return Projection(coding.columns, coding, vectors, shares, total, kept, names, covariances)


def _signed(covariances: Floats, vectors: Floats) -> Floats:
    """The eigenvectors with WEKA's signs.

    It makes the largest entry positive, in the basis where the matrix is tridiagonal.
    """
    if len(covariances) == 2:
        x, y = vectors[:, 0]
        flip = x > 0 if covariances[0, 0] > covariances[1, 1] + 1e-12 else y < 0
        x, y = (-x, -y) if flip else (x, y)
        return np.array([[x, -y], [y, x]])[:, : vectors.shape[1]]
    matrix, turned = covariances.copy(), vectors.copy()
    for last in range(len(matrix) - 1, 1, -1):
        normal, corner = matrix[:last, last].copy(), matrix[:last, :last]
        if normal[:-1].any():
            normal[-1] += math.copysign(np.linalg.norm(normal), normal[-1])
            normal /= np.linalg.norm(normal)
            image = corner @ normal
            image -= (normal @ image) * normal
            corner -= 2 * np.array([normal, image]).T @ np.array([image, normal])
            turned[:last] -= np.outer(2 * normal, normal @ turned[:last])
    largest = turned[np.abs(turned).argmax(axis=0), np.arange(turned.shape[1])]
    return np.asarray(vectors * np.sign(largest))


def _name(vector: Floats, labels: list[str], terms: int) -> str:
    order = weka_order(-np.abs(vector))[:terms].tolist() if terms else range(len(vector))
    texts = [number_labels([float(vector[k])], 3)[0] for k in order]
    parts = [
        (text if vector[k] < 0 else f"+{text:<5}") + labels[k]
        for k, text in zip(order, texts, strict=True)
    ]
    return "".join(parts).removeprefix("+") + "..." * (len(parts) < len(vector))
