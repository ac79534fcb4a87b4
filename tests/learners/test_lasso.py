import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, LogisticRegression
from sparse_tables import awkward, fit, held_sparse, texts
from tables import numeric_table

import mlcli
from mlcli.learners.linear import logistic_lasso
from mlcli.learners.sums import sparse as holding


def standardised_rows(rows, width):
    x = np.random.default_rng(0).normal(size=(rows, width))
    x[:, 1] += x[:, 0]
    return (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)


@pytest.mark.parametrize(("rows", "width"), [(200, 12), (40, 90)])
@pytest.mark.parametrize("ridge", [0, 5])
def test_least_squares_matches_scikit_learn(rows, width, ridge):
    x, lasso = standardised_rows(rows, width), 200
    y = 30 + 10 * (x[:, 0] - 2 * x[:, 3] + np.random.default_rng(1).normal(size=rows))
    alpha = (lasso / 2 + ridge) / rows
    theirs = ElasticNet(alpha, l1_ratio=lasso / 2 / rows / alpha, tol=1e-13, max_iter=10**6).fit(
        x, y
    )
    data = numeric_table(x, y)
    model = fit(data, f"linear:lasso={lasso},ridge={ridge}")
    np.testing.assert_allclose(model.predict(data), theirs.predict(x), atol=1e-4)
    assert model.kept.tolist() == (theirs.coef_ != 0).tolist() and not model.kept.all()


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning")
@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("words", [False, True])
@pytest.mark.parametrize("jointly", [600, 0])
def test_logistic_matches_scikit_learn(labels, words, jointly, monkeypatch):
    monkeypatch.setattr(logistic_lasso, "_MOST_JOINT_PARAMETERS", jointly)
    if words:
        data, x, y = texts(labels)
    else:
        x = standardised_rows(200, 12)
        y = (x[:, :labels] + np.random.default_rng(1).normal(size=(200, labels))).argmax(axis=1)
        data = numeric_table(x, y, labels)
    settings = {"solver": "saga", "tol": 1e-9, "max_iter": 10**5, "random_state": 0}
    # Newer versions tell the penalty from `l1_ratio` alone, and have no such parameter.
    if "penalty" in LogisticRegression().get_params():
        settings["penalty"] = "elasticnet"
    theirs = LogisticRegression(l1_ratio=0.8, C=1 / 5, **settings).fit(x, y)
    model = fit(data, "logistic:lasso=4,ridge=0.5")
    np.testing.assert_allclose(model.predict(data), theirs.predict_proba(x), atol=1e-3)
    zeros = np.count_nonzero(model.equations.coefficients == 0)
    assert 0 < zeros == np.count_nonzero(theirs.coef_[:, x.any(axis=0)] == 0)


@pytest.mark.parametrize(("spec", "labels"), [("linear", 0), ("logistic", 2), ("logistic", 3)])
def test_a_vanishing_lasso_leaves_the_ridge_fit(spec, labels, monkeypatch):
    """With nominal, missing and weighted cells, on the sparse path and on the dense one."""
    data = awkward(labels, rows=75)
    expected = fit(data, f"{spec}:ridge=5").predict(data)
    lasso = f"{spec}:ridge=5,lasso=1e-9"
    np.testing.assert_allclose(fit(held_sparse(data), lasso).predict(data), expected, atol=5e-3)
    monkeypatch.setattr(holding, "FEWEST_COLUMNS", 10**9)
    np.testing.assert_allclose(fit(data, lasso).predict(data), expected, atol=5e-3)


def test_terms_that_the_lasso_drops_are_not_shown():
    assert str(mlcli.train("@cpu", "linear:lasso=1e9")) == "class = 105.622"
    shown = str(mlcli.train("@diabetes", "logistic:lasso=100"))
    assert "plas" in shown and "skin" not in shown


def test_the_lasso_takes_no_other_selection():
    with pytest.raises(mlcli.UsageError, match="lasso chooses terms itself"):
        mlcli.train("@cpu", "linear:lasso=1,selection=m5")
