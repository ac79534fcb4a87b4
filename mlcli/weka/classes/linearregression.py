"""LinearRegression: ridge regression, with attributes dropped by their merit."""

from mlcli.core.learner import Learner
from mlcli.learners.linear.least_squares import Regression
from mlcli.weka.declaration import Classifier
from mlcli.weka.scheme import (
    Switch,
    Value,
    as_double,
)
from mlcli.weka.setup import View
from mlcli.weka.tables import column_names
from mlcli.weka.text import aligned


def linear_regression(_: Learner, regression: Regression, view: View) -> str:
    schema = view.schema
    (intercept,), (slopes,) = regression.equations.in_user_units()
    parts = [
        f"{aligned(slopes[column], 12, 4)} * {name}"
        for column, name in column_names(regression.equations, schema)
        if regression.kept[column]
    ]
    equation = " +\n".join(parts) + f" +\n{aligned(intercept, 12, 4)}"
    return f"\nLinear Regression Model\n\n{schema[-1].name} =\n\n{equation}"


CLASSIFIER = Classifier(
    "weka.classifiers.functions.LinearRegression",
    "linear:ridge=1e-8,selection=m5,drop_collinear=true,coding=ordered",
    linear_regression,
    (
        Value("-S", "selection", "0|1|2", {"0": "m5", "1": "none", "2": "greedy"}, only=True),
        Switch("-C", "drop_collinear", False),
        Value("-R", "ridge", "X", text=as_double),
    ),
    decimals=4,
)
