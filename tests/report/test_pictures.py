"""What the pictures show, read back from matplotlib's figures."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.patches import FancyBboxPatch, Polygon, Rectangle
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve, roc_curve
from tables import numeric_table, table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.evaluate.significance import corrected_margin
from mlcli.report.pictures import text
from mlcli.report.pictures.confusion import draw_confusion
from mlcli.report.pictures.histograms import draw_histograms
from mlcli.report.pictures.probabilities import draw_probabilities, roc_points
from mlcli.report.pictures.regions import draw_regions
from mlcli.report.pictures.regression import draw_fit
from mlcli.report.pictures.scale import Scale
from mlcli.report.pictures.shattering import draw_shattering
from mlcli.report.pictures.view import View, fits_in_a_plane
from mlcli.report.show import model_pictures
from mlcli.theory.classes import shapes
from mlcli.theory.shatter import shatter


def view_of(data, learner=None, axes=(), **options):
    return View(mlcli.train(data, learner, **options), {"train": data}, axes)


def caption(figure):
    return " ".join(figure.get_supxlabel().split())


def many_classes(rows=6000, labels=200):
    points = np.random.default_rng(0).random((rows, 2))
    return numeric_table(points, (points[:, 0] * labels).astype(int), labels)


@pytest.mark.parametrize(
    ("source", "filters", "whole"),
    [
        ("@iris", [], False),
        ("@iris", ["select:top=2"], True),
        ("@iris", ["select:top=3"], False),
        ("@family-car", [], True),
        ("@polynomial", [], True),
    ],
)
def test_only_a_whole_model_is_drawn_unasked(source, filters, whole):
    data = mlcli.read(source)
    assert fits_in_a_plane(mlcli.train(data, filters=filters)) == whole
    assert not whole or not view_of(data, filters=filters).others


def test_precision_recall_and_calibration_are_those_of_scikit_learn():
    result = mlcli.crossval(mlcli.read("@diabetes"), "bayes")
    actual, said = result.predictions.actual == 1, result.predictions.probabilities[:, 1]
    left, right = draw_probabilities(result, ["pr", "calibration"], "").axes
    precision, recall, _ = precision_recall_curve(actual, said)
    drawn = {*map(tuple, left.lines[1].get_xydata()[1:].round(9))}
    assert len(drawn) > 200 and drawn <= {*zip(recall.round(9), precision.round(9), strict=True)}
    assert np.allclose(right.lines[1].get_data()[::-1], calibration_curve(actual, said, n_bins=10))


def test_regions_are_a_slice_at_the_medians_and_say_so():
    view = view_of(mlcli.read("@iris"), axes=["sepallength", "petalwidth"])
    grid = view.grid()
    # With petallength at its median of 4.35, the tree asks about petalwidth alone.
    expected = (grid[1] > 0.6).astype(int) + (grid[1] > 1.7)
    assert (view.answers(grid) == expected[:, None]).all()
    assert "sepalwidth = 3, petallength = 4.35" in caption(draw_regions(view))


def test_regions_of_two_attributes_claim_no_slice():
    assert "slice" not in caption(draw_regions(view_of(mlcli.read("@family-car"))))


def test_rings_mark_the_three_errors_of_the_iris_tree():
    axes = draw_regions(view_of(mlcli.read("@iris"), axes=["3", "4"])).axes[0]
    rings = axes.collections[-1].get_offsets().tolist()
    assert sorted(rings) == [[4.5, 1.7], [4.8, 1.8], [5.8, 1.6]]


@pytest.mark.parametrize(
    ("filters", "specific"), [([], (4, 4, 2, 2)), (["normalize"], (0.4, 0.4, 0.2, 0.2))]
)
def test_the_boxes_of_the_rectangle_learner(filters, specific):
    rows = [(4, 4, "p"), (6, 6, "p"), (0, 5, "n"), (10, 5, "n"), (5, 0, "n"), (5, 10, "n")]
    axes = draw_regions(view_of(table(rows), "rectangle", filters=filters)).axes[0]
    unit = specific[0] / 4
    boxes = [each.get_bbox().bounds for each in axes.patches if isinstance(each, Rectangle)]
    assert np.allclose(
        boxes, [np.multiply((0, 0, 10, 10), unit), np.multiply((2, 2, 6, 6), unit), specific]
    )
    assert "doubt" in [each.get_text() for each in axes.get_legend().get_texts()]


def test_the_fitted_curve_and_its_residuals():
    data = table([(0, 0), (1, 2), (2, 1), (3, 3)])
    above, below = draw_fit(view_of(data, "linear")).axes
    x, y = above.lines[0].get_data()
    assert np.allclose(y, 0.3 + 0.8 * x)
    residuals = sorted(below.collections[1].get_offsets().tolist())
    assert np.allclose(residuals, [(0, -0.3), (1, 0.9), (2, -0.9), (3, 0.3)])


def test_large_data_is_sampled_and_says_so():
    figure = draw_regions(view_of(many_classes()))
    assert "A random 2,000 of the 6,000 rows" in caption(figure)
    assert "(190 others)" in [each.get_text() for each in figure.axes[0].get_legend().get_texts()]


def test_values_that_only_the_test_rows_have_are_drawn():
    train = table([("a", 1, "p"), ("b", 2, "n")] * 3)
    parts = {"train": train, "validation": table([("c", 1, "p")]), "test": table([("d", 2, "z")])}
    axes = draw_regions(View(mlcli.train(train), parts, ())).axes[0]
    assert [each.get_text() for each in axes.get_xticklabels()] == ["a", "b", "c", "d"]
    assert [each.get_text() for each in axes.get_legend().get_texts()][:3] == ["p", "n", "z"]


def test_the_cells_of_the_confusion_matrix():
    axes = draw_confusion(mlcli.crossval(mlcli.read("@iris"), "tree"), "").axes[0]
    assert [int(each.get_text()) for each in axes.texts] == [49, 1, 0, 0, 47, 3, 0, 2, 48]


def test_merging_many_classes_loses_no_row():
    axes = draw_confusion(mlcli.crossval(many_classes(), "knn", folds=2), "").axes[0]
    assert len(axes.get_yticklabels()) == 16
    assert sum(int(each.get_text()) for each in axes.texts) == 6000


def test_a_thinned_roc_curve_stays_on_that_of_scikit_learn():
    result = mlcli.crossval(mlcli.read("@diabetes"), "bayes")
    rows = result.predictions
    x, y, _ = roc_curve(rows.actual == 1, rows.probabilities[:, 1], drop_intermediate=False)
    ours = roc_points(result, 1)
    assert set(zip(*np.round(ours, 9), strict=True)) <= set(
        zip(x.round(9), y.round(9), strict=True)
    )
    assert np.trapezoid(ours[1], ours[0]) == pytest.approx(np.trapezoid(y, x), abs=1e-3)


def boxes_of(figure):
    return [each.get_bbox() for each in figure.axes[0].patches if isinstance(each, FancyBboxPatch)]


def test_a_small_tree_is_drawn_whole_with_its_class_shares():
    (figure,) = model_pictures(mlcli.train(mlcli.read("@weather")))
    assert len(boxes_of(figure)) == 8
    assert "cut short" not in caption(figure)
    yes, no = figure.axes[0].patches[1:3]
    assert yes.get_width() / no.get_width() == pytest.approx(9 / 5)


@pytest.mark.parametrize(("name", "depth"), [("credit-g", None), ("credit-g", 3), ("words", None)])
def test_a_large_tree_is_cut_and_no_boxes_overlap(name, depth):
    (figure,) = model_pictures(mlcli.train(mlcli.read(f"@{name}")), depth)
    boxes = boxes_of(figure)
    assert 5 < len(boxes) < 40
    assert "cut short" in caption(figure)
    assert not any(a.overlaps(b) for i, a in enumerate(boxes) for b in boxes[:i])
    assert depth is None or len({round(box.y0, 3) for box in boxes}) == depth + 1


def test_histograms_count_every_row_in_its_class():
    for axes in draw_histograms(mlcli.read("@iris")).axes[:5]:
        heights = [
            sum(np.ptp(bar.vertices[:, 1]) for bar in c.get_paths()) for c in axes.collections
        ]
        assert heights == [50, 50, 50]


def test_the_interval_of_compare_is_students_widened_for_overlap():
    expected = stats.t.ppf(0.975, 99) * 0.05 * math.sqrt(1 / 100 + 1 / 9)
    values = np.tile([-1, 1], 50) * 0.05 * 0.99**0.5
    assert corrected_margin(values, 1 / 9) == pytest.approx(expected)


@settings(max_examples=15)
@given(
    st.lists(st.tuples(*[st.integers(-3, 3)] * 2), min_size=1, max_size=4, unique=True),
    st.sampled_from(["rectangle", "line"]),
)
def test_each_drawn_hypothesis_holds_just_the_positive_points(points, shape):
    shattering = shatter(np.array(points, float).T, shapes(shape, 2))
    axes = draw_shattering(shattering).axes[0]
    regions = [each.get_path() for each in axes.patches if isinstance(each, Polygon)]
    numbers = sorted(range(2 ** len(points)), key=int.bit_count)
    panels = zip(numbers, axes.lines[::2], axes.lines[1::2], strict=True)
    for number, positives, negatives in panels:
        assert len(positives.get_xdata()) == number.bit_count()
        for line, inside in (positives, shattering.possible[number]), (negatives, False):
            for point in line.get_xydata():
                assert any(region.contains_point(point) for region in regions) == inside


@settings(max_examples=20)
@given(st.lists(st.text(max_size=60), max_size=5, unique=True))
def test_shortened_labels_fit_and_stay_apart(labels):
    names = text.distinct([f"{'x' * 30}{label}{'y' * 30}" for label in labels])
    assert len(set(names)) == len(labels)
    assert all(text.ems(text.short(label)) <= 16.1 for label in labels)


def test_a_rare_value_of_a_huge_attribute_has_no_place():
    attribute = Attribute("word", "nominal", tuple(map(str, range(50_000))))
    scale = Scale(attribute, np.array([49_999.0] * 3 + list(range(40))))
    assert np.array_equal(
        scale.places(np.array([49_999, 0, 39, np.nan])), [31, 0, np.nan, np.nan], True
    )
