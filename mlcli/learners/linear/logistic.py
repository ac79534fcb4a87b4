"""Multinomial logistic regression."""

from dataclasses import dataclass

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import note
from mlcli.core.learner import Context, Learner, tfidf_words
from mlcli.core.options import OptionValue, compat_option, option
from mlcli.core.rounding import levelled
from mlcli.learners.linear.classifier import LinearClassifier
from mlcli.learners.linear.codings import Coding
from mlcli.learners.linear.descent import Descent, minimise
from mlcli.learners.linear.descent_weka import MOST_PARAMETERS, descend_as_weka
from mlcli.learners.linear.design import design
from mlcli.learners.linear.likelihood import Likelihood
from mlcli.learners.linear.logistic_weka import weka_likelihood

_USUAL_ITERATIONS = 1000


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
    lasso: float = option(
        0.0, "penalty on the coefficients' sizes, which makes some of them zero", low=0, high=1e100
    )
    iterations: int | str = option(
        "auto",
        "the most steps of the optimiser; auto is 1,000, or under compat=weka no limit",
        low=1,
        choices=("auto",),
        advanced=True,
    )
    tolerance: float = option(
        1e-6, "with many coefficients, stop when a step gains less per row", low=0, advanced=True
    )
    compat: str = compat_option(
        "scores the last class 0, standardises binary columns, drops identifiers, "
        "and stops where WEKA's optimiser does"
    )

    def idle_options(self) -> dict[str, str]:
        return {"tolerance": "compat=weka has no tolerance"} if self.compat == "weka" else {}

    def word_options(self) -> dict[str, OptionValue]:
        return tfidf_words(length=3)

    def complexity(self) -> float:
        return -self.ridge - self.lasso

    def fit(self, data: Dataset, context: Context) -> LinearClassifier:
        if self.compat == "weka":
            objective, tolerance = weka_likelihood(data, self.ridge), 0.0
        else:
            columns = design(levelled(data.labelled()), Coding, wordlike=True)
            objective, tolerance = Likelihood.of(columns, self.ridge), self.tolerance
        parameters = self._likeliest(objective, tolerance)
        equations = objective.design.equations(parameters[:, :-1], parameters[:, -1])
        declared = len(data.class_attribute.values)
        return LinearClassifier(equations, objective.labels, declared, soft=True)

    def _likeliest(self, objective: Likelihood, tolerance: float) -> Floats:
        """For each scored class, its coefficients and then its intercept."""
        if not objective.scored:
            return objective.start()
        parameters, converged = self._descend(objective, tolerance)
        if not converged:
            limit = _USUAL_ITERATIONS if self.iterations == "auto" else self.iterations
            note(f"logistic had not converged at iterations={limit}; raise ridge or iterations")
        if objective.scored == objective.class_count:
            # Only differences between scores matter, so they add up to zero; a lasso's zeros stay.
            free = parameters[:, -1:] if self.lasso else parameters
            free -= free.mean(axis=0)
        return parameters

    def _descend(self, objective: Likelihood, tolerance: float) -> Descent:
        given = None if self.iterations == "auto" else int(self.iterations)
        if self.lasso:
            from mlcli.learners.linear.logistic_lasso import logistic_lasso

            return logistic_lasso(objective, self.lasso, given or _USUAL_ITERATIONS, tolerance)
        if self.compat == "weka" and objective.size <= MOST_PARAMETERS:
            return descend_as_weka(objective, given)
        return minimise(objective, given or _USUAL_ITERATIONS, tolerance)
