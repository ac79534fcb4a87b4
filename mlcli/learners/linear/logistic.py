"""Multinomial logistic regression."""

from dataclasses import dataclass

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import note
from mlcli.core.learner import Context, Learner
from mlcli.core.options import compat_option, option
from mlcli.core.rounding import levelled
from mlcli.learners.linear.classifier import LinearClassifier
from mlcli.learners.linear.codings import Coding
from mlcli.learners.linear.descent import minimise
from mlcli.learners.linear.design import design
from mlcli.learners.linear.likelihood import Likelihood
from mlcli.learners.linear.logistic_weka import weka_likelihood


@dataclass(frozen=True)
class Logistic(Learner):
    name = "logistic"
    bias = "The log-odds of the classes are weighted sums of the attributes, with small weights."
    parameters = "A coefficient for each class and attribute, and an intercept for each class."
    predictor = LinearClassifier
    tasks = ("classification",)
    takes_sparse = True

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

    def idle_options(self) -> dict[str, str]:
        return {"tolerance": "compat=weka has no tolerance"} if self.compat == "weka" else {}

    def complexity(self) -> float:
        return -self.ridge

    def fit(self, data: Dataset, context: Context) -> LinearClassifier:
        if self.compat == "weka":
            objective, tolerance = weka_likelihood(data, self.ridge), 0.0
        else:
            columns = design(levelled(data.labelled()), Coding)
            objective, tolerance = Likelihood.of(columns, self.ridge), self.tolerance
        parameters = self._likeliest(objective, tolerance)
        equations = objective.design.equations(parameters[:, :-1], parameters[:, -1])
        declared = len(data.class_attribute.values)
        return LinearClassifier(equations, objective.labels, declared, soft=True)

    def _likeliest(self, objective: Likelihood, tolerance: float) -> Floats:
        """For each scored class, its coefficients and then its intercept."""
        if not objective.scored:
            return objective.start()
        parameters, converged = minimise(objective, self.iterations, tolerance)
        if not converged:
            note(
                f"logistic had not converged at iterations={self.iterations}; "
                "raise ridge or iterations"
            )
        if objective.scored == objective.class_count:
            # Only differences between scores matter, so make them add up to zero.
            parameters -= parameters.mean(axis=0)
        return parameters
