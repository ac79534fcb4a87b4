import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from tables import table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.predictions import Predictions
from mlcli.evaluate.scoring import score
from mlcli.evaluate.significance import corrected_t_test
from mlcli.model.decision import Costs

LABELS = Attribute("y", "nominal", ("a", "b", "c"))


def scored(actual, predicted, target=LABELS, weights=None, probabilities=None, costs=None):
    actual, predicted = np.array(actual, float), np.array(predicted, float)
    weights = np.ones(len(actual)) if weights is None else weights
    baseline = np.zeros(len(actual))
    return score(Predictions(target, actual, predicted, weights, baseline, probabilities), costs)


@given(st.integers(0, 999))
def test_class_figures_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    actual, weights = np.arange(90) % 3, random.uniform(0.5, 2, 90)
    probabilities = np.round(random.dirichlet([1, 1, 1], 90), 1)
    predicted = probabilities.argmax(axis=1)
    ours = scored(actual, predicted, weights=weights, probabilities=probabilities)
    pair, weighted = (actual, predicted), {"sample_weight": weights}
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(*pair, **weighted))
    assert ours.kappa == pytest.approx(metrics.cohen_kappa_score(*pair, **weighted))
    assert ours.macro_f1 == pytest.approx(metrics.f1_score(*pair, average="macro", **weighted))
    np.testing.assert_allclose(ours.confusion, metrics.confusion_matrix(*pair, **weighted))
    theirs = metrics.precision_recall_fscore_support(*pair, average="weighted", **weighted)
    weighted_means = ours.weighted_precision, ours.weighted_recall, ours.weighted_f1
    assert weighted_means == pytest.approx(theirs[:3])
    theirs = metrics.precision_recall_fscore_support(*pair, average="macro", **weighted)
    assert (ours.precision, ours.recall, ours.f1) == pytest.approx(theirs[:3])
    balanced = metrics.balanced_accuracy_score(*pair, **weighted)
    assert ours.balanced_accuracy == pytest.approx(balanced)
    indicators = np.eye(3)[actual]
    area = metrics.average_precision_score(indicators, probabilities, **weighted)
    assert ours.pr_area == pytest.approx(area)
    for label in range(3):
        ranked = actual == label, probabilities[:, label]
        assert ours.class_roc_area[label] == pytest.approx(
            metrics.roc_auc_score(*ranked, **weighted)
        )
        area = metrics.average_precision_score(*ranked, **weighted)
        assert ours.ranking(label).precision_recall_area() == pytest.approx(area)


@pytest.mark.parametrize("rows", [4, 12, 300])
def test_regression_figures_agree_with_scipy(rows):
    actual, predicted = np.random.default_rng(0).normal(size=(2, rows))
    ours, errors = scored(actual, predicted, Attribute("y")), np.abs(actual - predicted)
    assert ours.squared_loss == pytest.approx(metrics.mean_squared_error(actual, predicted))
    assert ours.absolute_loss == pytest.approx(errors.mean())
    assert ours.r2 == pytest.approx(metrics.r2_score(actual, predicted))
    assert ours.correlation == pytest.approx(stats.pearsonr(actual, predicted)[0])
    upper = stats.ttest_1samp(errors, 0).confidence_interval().high
    assert ours.interval("absolute")[1] == pytest.approx(upper, rel=1e-4)


@given(st.integers(0, 999), st.integers(0, 1))
def test_figures_of_the_positive_class_agree_with_scikit_learn(seed, positive):
    random = np.random.default_rng(seed)
    actual, weights = (np.arange(60) % 4 == 0).astype(float), random.uniform(0.5, 2, 60)
    chance = np.round(random.uniform(size=60), 1)
    probabilities, predicted = np.column_stack([1 - chance, chance]), (chance > 0.5).astype(float)
    two = Attribute("y", "nominal", ("a", "b"))
    ours = score(Predictions(two, actual, predicted, weights, actual, probabilities, positive))
    about = {"sample_weight": weights, "pos_label": positive}
    theirs = metrics.precision_recall_fscore_support(actual, predicted, average="binary", **about)
    assert (ours.precision, ours.recall, ours.f1) == pytest.approx(theirs[:3])
    area = metrics.average_precision_score(actual, probabilities[:, positive], **about)
    assert ours.pr_area == pytest.approx(area)
    loss = metrics.log_loss(actual, probabilities, sample_weight=weights)
    assert ours.log_loss == pytest.approx(loss)


def test_a_class_that_is_never_answered_counts_zero_in_the_plain_mean():
    ours = scored([0, 0, 1, 2], [0, 0, 0, 2])
    assert (ours.precision, ours.recall) == pytest.approx(((2 / 3 + 0 + 1) / 3, 2 / 3))


def test_one_class_has_no_kappa():
    assert np.isnan(scored([0, 0], [0, 0]).kappa)


def test_the_interval_is_wilson_s():
    ours = scored([0] * 150, [0] * 144 + [1] * 6)
    assert ours.interval() == pytest.approx(stats.binomtest(6, 150).proportion_ci(method="wilson"))


def test_repeats_do_not_narrow_the_interval():
    data = mlcli.read("@diabetes")
    once, often = (np.diff(mlcli.crossval(data, "majority", repeats=n).interval()) for n in (1, 5))
    assert often == pytest.approx(once)


def test_rejections_are_never_correct_and_unlabelled_rows_are_left_out():
    costs = Costs(("a", "b", "c"), np.array([[0.0, 1, 7], [2, 0, 1], [1, 1, 0]]))
    ours = scored([0, 0, 1, 1, np.nan], [0, np.nan, 0, 1, 2], costs=costs)
    assert (ours.rows, ours.correct, ours.incorrect, ours.rejected) == (4, 2, 1, 1)
    assert (ours.accuracy, ours.zero_one_loss, ours.coverage) == (0.5, 0.5, 0.75)
    assert ours.kappa == pytest.approx(metrics.cohen_kappa_score([0, 0, 1, 1], [0, 9, 0, 1]))
    assert (ours.unlabelled, ours.total_cost) == (1, 7 + 2)


def test_costs_and_rejection_change_the_answer():
    data = table([(1.0, "well")] * 8 + [(1.0, "ill")] * 2)
    costs = Costs(("ill", "well"), np.array([[0.0, 10], [1, 0]]))
    assert mlcli.train(data, "tree").predict(data)[0] == "well"
    careful = mlcli.train(data, "tree", costs=costs)
    assert careful.predict(data)[0] == "ill"
    assert mlcli.test(careful, data).cost == pytest.approx(0.8)
    assert mlcli.train(data, "tree", reject_below=0.8).predict(data)[0] == "well"
    assert mlcli.train(data, "tree", reject_below=0.81).predict(data)[0] is None


def test_the_corrected_t_test():
    differences = np.array([0.02, -0.01, 0.03, 0.04, 0.0])
    assert corrected_t_test(differences, 0) == pytest.approx(stats.ttest_1samp(differences, 0)[:2])
    assert corrected_t_test(differences, 0.25)[0] == pytest.approx(0.016 / (0.45 * 0.00043) ** 0.5)
    assert corrected_t_test(np.zeros(5), 0.25) == (0, 1)
    assert corrected_t_test(np.ones(5), 0.25)[1] == 0
