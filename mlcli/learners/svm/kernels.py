"""The kernel functions, each written as a function of one dot product.

With a coordinate or two added to each point, a whole table of kernel values is a matrix product
and one element-wise step: K(x, z) = finish(left(x) . right(z)).
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.digits import number_text
from mlcli.core.errors import require
from mlcli.learners.svm.points import Points, extended, scaled, squared_norms

KernelName = Literal["rbf", "linear", "poly"]

_LEAST_EXPONENT = -60.0
"""Below this, exp is as good as zero, and soon gives numbers that processors are slow with."""


@dataclass(frozen=True)
class Kernel:
    """rbf is exp(-gamma |x - z|^2), linear is x.z, and poly is (gamma x.z + offset)^degree.

    A `normalised` polynomial is divided by sqrt(K(x, x) K(z, z)).
    """

    name: KernelName
    gamma: float = 1.0
    degree: float = 1.0
    offset: float = 0.0
    normalised: bool = False

    def check(self) -> None:
        numbers = np.array([self.gamma, self.degree, self.offset])
        require(((numbers >= 0) & (numbers < np.inf)).all(), "the kernel is malformed")

    def left(self, points: Points) -> Points:
        if self.name != "rbf":
            return self.right(points)
        # -gamma |x - z|^2 = 2 gamma x.z - gamma |x|^2 - gamma |z|^2
        added = np.column_stack([-self.gamma * squared_norms(points), np.ones(len(points))])
        return extended(scaled(points, 2 * self.gamma), added)

    def right(self, points: Points) -> Points:
        if self.name == "linear":
            return points
        ones = np.ones((len(points), 1))
        if self.name == "rbf":
            return extended(points, np.column_stack([ones, -self.gamma * squared_norms(points)]))
        lifted = extended(scaled(points, self.gamma**0.5), ones * self.offset**0.5)
        if not self.normalised:
            return lifted
        lengths = np.sqrt(squared_norms(lifted))
        return scaled(lifted, 1 / np.where(lengths > 0, lengths, 1))

    def finish(self, products: Floats) -> Floats:
        """Turn dot products into kernel values, in their place if possible."""
        if self.name == "rbf":
            return np.exp(products.clip(_LEAST_EXPONENT, 0, out=products), out=products)
        if self.name == "linear":
            return products
        if self.degree not in (2, 3, 4):
            return np.power(products, self.degree, out=products)
        powers = products * products
        for _ in range(int(self.degree) - 2):
            powers *= products
        return powers

    def formula(self) -> str:
        gamma, degree, offset = map(number_text, (self.gamma, self.degree, self.offset))
        if self.name == "poly":
            return f"({gamma} * x.z + {offset})^{degree}" + ", normalised" * self.normalised
        return f"exp(-{gamma} * |x - z|^2)" if self.name == "rbf" else "x.z"
