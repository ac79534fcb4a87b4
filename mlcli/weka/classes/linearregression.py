"""LinearRegression: ridge regression, with attributes dropped by their merit."""

import math

from mlcli.core.learner import Learner
from mlcli.learners.linear.least_squares import Regression
from mlcli.weka.declaration import Classifier
from mlcli.weka.scheme import Inert, Switch, Value, as_double
from mlcli.weka.setup import View
from mlcli.weka.tables import column_names
from mlcli.weka.text import aligned, rounded


def _analysis(regression: Regression, view: View) -> str:
    from mlcli.learners.linear.significance import Analysis

    if view.training is None or (view.training.weights != 1).any():
        raise view.flags.error("-additional-stats needs unweighted rows, and no class around it")
    analysis = Analysis.of(regression, view.training.class_last().labelled())
    (intercept,), (slopes,) = regression.equations.in_user_units()
    places = regression.kept.cumsum() - 1
    terms = [
        (name, slopes[column], analysis.errors[places[column]])
        for column, name in column_names(regression.equations, view.schema)
        if regression.kept[column]
    ]
    width = max(map(len, ["Variable", *(name for name, _, _ in terms)]))
    lines = [f"{'Variable':<{width}}     Coefficient     SE of Coef        t-Stat"]
    for name, value, error in [*terms, ("const", intercept, analysis.errors[-1])]:
        cells = (value, error, value / error if error else math.inf)
        lines.append(
            name.ljust(width) + "".join(f"   {aligned(n, 12, view.decimals)}" for n in cells)
        )
    lines += [
        f"\nDegrees of freedom = {analysis.freedom}",
        f"R^2 value = {rounded(analysis.r_squared, view.decimals)}",
        f"Adjusted R^2 = {rounded(analysis.adjusted, 5)}",
        f"F-statistic = {rounded(analysis.f_statistic, view.decimals)}",
    ]
    return "\n\nRegression Analysis:\n\n" + "\n".join(lines)


def linear_regression(_: Learner, regression: Regression, view: View) -> str:
    if "-minimal" in view.flags:
        return "Linear Regression: Model built."
    schema = view.schema
    (intercept,), (slopes,) = regression.equations.in_user_units()
    parts = [
        f"{aligned(slopes[column], 12, view.decimals)} * {name}"
        for column, name in column_names(regression.equations, schema)
        if regression.kept[column]
    ]
    equation = " +\n".join(parts) + f" +\n{aligned(intercept, 12, view.decimals)}"
    analysis = _analysis(regression, view) if "-additional-stats" in view.flags else ""
    return f"\nLinear Regression Model\n\n{schema[-1].name} =\n\n{equation}{analysis}"


CLASSIFIER = Classifier(
    "weka.classifiers.functions.LinearRegression",
    "linear:ridge=1e-8,selection=m5,drop_collinear=true,coding=ordered",
    linear_regression,
    (
        Value("-S", "selection", "0|1|2", {"0": "m5", "1": "none", "2": "greedy"}, only=True),
        Switch("-C", "drop_collinear", False),
        Value("-R", "ridge", "X", text=as_double),
        *map(Inert, ("-minimal", "-additional-stats", "-use-qr")),
    ),
    decimals=4,
)
