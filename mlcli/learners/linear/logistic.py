"""Multinomial logistic regression."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.errors import note
from mlcli.core.learner import Context, Learner
from mlcli.core.options import compat_option, option
from mlcli.core.rounding import levelled
from mlcli.learners.linear.classifier import LinearClassifier, classes
from mlcli.learners.linear.descent import minimise
from mlcli.learners.linear.design import design
from mlcli.learners.linear.likelihood import Likelihood


@dataclass(frozen=True)
class Logistic(Learner):
    name = "logistic"
    bias = "The log-odds of the classes are weighted sums of the attributes, with small weights."
    parameters = "A coefficient for each class and attribute, and an intercept for each class."
    predictor = LinearClassifier
    tasks = ("classification",)

    ridge: float = option(
        0.1, "penalty on the squared coefficients, with numeric attributes standardised", low=0
    )
    iterations: int = option(1000, "the most steps of the optimiser", low=1, advanced=True)
    tolerance: float = option(
        1e-6, "with many coefficients, stop when a step gains less per row", low=0, advanced=True
    )
    compat: str = compat_option(
        "scores the last class 0, standardises binary columns, drops identifiers, has no tolerance"
    )

    def complexity(self) -> float:
        return -self.ridge

    def fit(self, data: Dataset, context: Context) -> LinearClassifier:
        as_weka = self.compat == "weka"
        columns = design(data, "declared") if as_weka else design(levelled(data.labelled()), "each")
        labels, positions = classes(columns)
        declared = len(data.class_attribute.values)
        last_is_zero = len(labels) <= 2 or (as_weka and labels[-1] == declared - 1)
        scored = len(labels) - int(last_is_zero)
        parameters = np.zeros((scored, columns.width + 1))
        if scored:
            spread = np.where(as_weka & (columns.deviations > 0), columns.deviations, 1)
            penalties = np.append(min(self.ridge, 1e100) * spread**2, 0)
            objective = Likelihood(columns, positions, len(labels), scored, penalties)
            descent = minimise(objective, self.iterations, 0 if as_weka else self.tolerance)
            parameters = descent.parameters
            if not descent.converged:
                note(
                    f"logistic had not converged at iterations={self.iterations}; "
                    "raise ridge or iterations"
                )
            if not last_is_zero:
                parameters -= parameters.mean(axis=0)
        equations = columns.equations(parameters[:, :-1], parameters[:, -1])
        return LinearClassifier(equations, labels, declared, soft=True)
