"""What every learner must do, whatever it learns."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from tables import table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.learners.catalogue import LEARNERS
from mlcli.model.file import model_bytes

VARIANTS = [
    "tree:binary=true,criterion=gini,missing=branch",
    "tree:prune=validation",
    "forest:trees=15,extra=true",
    "knn:k=5,votes=inverse,metric=manhattan",
    "knn:k=3,metric=cosine",
    "knn:k=all",
    "linear:degree=2",
    "m5:rules=true",
    "part:prune=validation,binary=true",
    "table:folds=3,unmatched=nearest,direction=both",
]
SMALLER = {
    "forest": "forest:trees=15",
    "bag": "bag:members=15",
    "adaboost": "adaboost:members=15",
    "additive": "additive:members=10",
    "auto": "auto:effort=0.1",
}
NUMBERS_ONLY = {"rectangle"}
DRAWS_OR_COUNTS_ROWS = "ripper|table|forest|auto|bag|vote|stack|choose|filtered|perceptron|knn"


def cases():
    for spec in [*LEARNERS.places, *VARIANTS]:
        for task in LEARNERS[spec.partition(":")[0]].tasks:
            yield pytest.param((spec, task), id=f"{spec}-{task}")


class Case:
    def __init__(self, spec, task):
        self.spec = SMALLER.get(spec, spec)
        self.classifies = task == "classification"

    def data(self, rows=120, seed=0, missing=0.1):
        """Two numbers, a date and (if the learner takes one) a label; the first number decides."""
        random = np.random.default_rng(seed)
        signal = random.uniform(0, 3, rows)
        columns = [signal, random.normal(size=rows), random.integers(0, 9, rows) * 864e5]
        attributes = [Attribute("signal"), Attribute("noise"), Attribute("day", "date")]
        if self.spec not in NUMBERS_ONLY:
            columns.append(random.integers(0, 3, rows))
            attributes.append(Attribute("colour", "nominal", ("red", "green", "blue", "unused")))
        cells = np.array(columns, float)
        cells[random.random(cells.shape) < missing] = np.nan
        target = Attribute("y", "nominal", ("a", "b", "c")) if self.classifies else Attribute("y")
        return Dataset(
            [*attributes, target], np.vstack([cells, signal // 1 if self.classifies else signal])
        )

    def train(self, data, **options):
        return mlcli.train(data, self.spec, **options)

    def output(self, model, data):
        output = model.probabilities(data) if self.classifies else np.array(model.predict(data))
        assert np.isfinite(output).all()
        if self.classifies:
            assert (output >= 0).all()
            np.testing.assert_allclose(output.sum(axis=1), 1)
        return output


@pytest.fixture(params=list(cases()))
def case(request):
    return Case(*request.param)


def with_cells(data, change):
    cells = data.cells.copy()
    change(cells)
    return Dataset(data.attributes, cells, data.weights)


def test_beats_the_baseline_despite_missing_values(case):
    result = mlcli.test(case.train(case.data(300)), case.data(seed=1))
    if case.spec in ("majority", "knn:k=all"):
        assert result.loss() == pytest.approx(result.baseline_loss())
    else:
        assert result.loss() < 0.8 * result.baseline_loss()


def test_same_bytes_whatever_the_threads(case):
    one, two = (model_bytes(case.train(case.data(), jobs=jobs)) for jobs in (1, 3))
    assert one == two


def test_save_and_load(case, tmp_path):
    model, test = case.train(case.data()), case.data(seed=1)
    model.save(tmp_path / "model")
    for loaded in mlcli.load(tmp_path / "model"), pickle.loads((tmp_path / "model").read_bytes()):
        np.testing.assert_array_equal(case.output(loaded, test), case.output(model, test))
        assert str(loaded) == str(model)
        assert b"".join(model_bytes(loaded)) == (tmp_path / "model").read_bytes()


def test_a_prediction_ignores_the_other_test_rows(case):
    model = case.train(case.data())
    test = with_cells(case.data(40, seed=1), lambda cells: cells[:2, 0].fill(1e3))
    alone = [case.output(model, test.take(np.array([row]))) for row in range(len(test))]
    np.testing.assert_array_equal(np.concatenate(alone), case.output(model, test))


def test_a_prediction_ignores_the_test_class(case):
    model, test = case.train(case.data()), case.data(seed=1)
    hidden = with_cells(test, lambda cells: cells[-1].fill(np.nan))
    np.testing.assert_array_equal(case.output(model, hidden), case.output(model, test))


def test_a_fold_learns_as_a_copy_of_its_rows_would(case):
    data, test = case.data(), case.data(seed=1)
    fold = data.take(np.arange(0, len(data), 2))
    copy = Dataset(data.attributes, fold.cells.copy())
    np.testing.assert_array_equal(*(case.output(case.train(d), test) for d in (fold, copy)))


@pytest.mark.parametrize("heavy", [0, 1])
def test_weights_decide_between_equal_rows(case, heavy):
    answers = ["a", "b"] if case.classifies else [0.0, 10.0]
    rows = [(x, answer) for x in (1.0, 2.0, 3.0) for answer in answers] * 6
    data = table(rows, weights=[9 if i % 2 == heavy else 1 for i in range(len(rows))])
    predicted = case.train(data).predict(data)
    if case.classifies:
        assert set(predicted) == {answers[heavy]}
    else:
        assert predicted == pytest.approx([9 if heavy else 1] * len(rows), abs=1.5)


def test_rows_without_weight_or_class_teach_nothing(case):
    data, test = case.data(), case.data(seed=1)

    def ignorable(seed):
        extra = case.data(len(data), seed).cells.copy()
        extra[:-1] = data.cells[:-1]
        extra[-1, ::2] = np.nan
        weights = np.concatenate([data.weights, np.tile([1.0, 0.0], len(data) // 2)])
        return Dataset(data.attributes, np.hstack([data.cells, extra]), weights)

    for other in ignorable(2), ignorable(3):
        np.testing.assert_allclose(
            case.output(case.train(other), test), case.output(case.train(data), test), atol=1e-9
        )


def test_one_class(case):
    data = with_cells(case.data(), lambda cells: cells[-1].fill(1))
    expected = ["b"] * 120 if case.classifies else pytest.approx([1.0] * 120)
    assert case.train(data).predict(case.data(seed=1)) == expected


def test_one_row(case):
    data = case.data(1, missing=0)
    answer = data.to_rows()[0][-1]
    expected = [answer] if case.classifies else pytest.approx([answer])
    assert case.train(data).predict(data) == expected


@pytest.mark.parametrize("value", [1.0, np.nan])
def test_constant_columns(case, value):
    data = with_cells(case.data(), lambda cells: cells[:-1].fill(value))
    model = case.train(data)
    assert len(set(model.predict(data))) == 1
    assert len(case.output(model, case.data(seed=1))) == 120
    assert str(model) and repr(model)


def test_unseen_values_and_no_rows(case):
    model, test = case.train(case.data()), case.data(seed=1)
    renamed = [
        replace(a, values=("red", "x", "y", "z")) if a.name == "colour" else a
        for a in test.attributes
    ]
    assert len(case.output(model, Dataset(renamed, test.cells))) == len(test)
    assert model.predict(test.take(np.array([], int))) == []


def test_numbers_that_would_overflow_are_refused(case):
    data = case.data()
    with pytest.raises(mlcli.DataError, match="row weight is past the limits"):
        case.train(data.reweighted(np.full(len(data), 1e150)))
    if not case.classifies:
        with pytest.raises(mlcli.DataError, match="past the limit of 1e"):
            case.train(with_cells(data, lambda cells: cells[-1].fill(1e308)))


def with_column(data, column):
    """A numeric column more, just before the class."""
    *features, target = data.attributes
    cells = np.insert(data.cells, -1, column, axis=0)
    return Dataset([*features, Attribute("extra"), target], cells, data.weights)


def on_a_grid(data):
    """Numbers in 1024ths, so that the shifts and stretches below are exact."""
    return Dataset(data.attributes, np.round(data.cells * 1024) / 1024)


def moved(data, column, factor, shift):
    cells = data.cells.copy()
    cells[column] = cells[column] * factor + shift
    return Dataset(data.attributes, cells)


@pytest.mark.parametrize(("factor", "shift"), [(1, 1.7e9), (2.0**-990, 0), (2.0**300, 0)])
def test_the_unit_and_origin_of_an_attribute_do_not_matter(case, factor, shift):
    data, test = on_a_grid(case.data()), on_a_grid(case.data(seed=1))
    found = case.output(case.train(moved(data, 0, factor, shift)), moved(test, 0, factor, shift))
    np.testing.assert_allclose(found, case.output(case.train(data), test), atol=1e-5)


def test_whole_numbers_count_however_large(case):
    """Three microseconds in the year 2023 are as close as last bits, but exact."""
    steps = np.arange(90) % 3
    answers = np.array(["a", "b", "c"])[steps].tolist() if case.classifies else steps.tolist()
    plain, late = (table(list(zip(steps + start, answers, strict=True))) for start in (0, 1.7e15))
    expected = case.train(plain).predict(plain)
    assert case.train(late).predict(late) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("case", [c for c in cases() if "regression" in c.id], indirect=True)
@pytest.mark.parametrize(("factor", "shift"), [(1, 1.7e9), (2.0**-200, 0), (2.0**100, 0)])
def test_predictions_follow_the_unit_and_origin_of_the_class(case, factor, shift):
    data, test = on_a_grid(case.data()), on_a_grid(case.data(seed=1))
    found = case.output(case.train(moved(data, -1, factor, shift)), test)
    expected = case.output(case.train(data), test)
    np.testing.assert_allclose((found - shift) / factor, expected, atol=1e-5)


@pytest.mark.parametrize("value", [0.3, -1.7e9, 3e-300])
def test_a_column_that_varies_in_its_last_bits_is_constant(case, value):
    data, test = case.data(), with_column(case.data(seed=1), 1.1 * value)
    # The bits give the class away, so whatever can see them will use them.
    noisy = value + np.spacing(value) * np.floor(data.target)
    found, expected = (case.train(with_column(data, column)) for column in (noisy, value))
    np.testing.assert_allclose(case.output(found, test), case.output(expected, test), atol=1e-9)


def test_a_constant_column_changes_no_answer(case):
    data, test = case.data(), case.data(seed=1)
    model = case.train(with_column(data, 7.0))
    found = case.output(model, with_column(test, 7.0))
    np.testing.assert_array_equal(case.output(model, with_column(test, -1e6)), found)
    # The number of attributes sets a forest's draws, and the distance that weighs a vote.
    if not re.search("forest|auto|randomtree|votes=", case.spec):
        np.testing.assert_allclose(found, case.output(case.train(data), test), atol=1e-9)


def test_a_whole_weight_counts_as_so_many_rows(case):
    if re.match(DRAWS_OR_COUNTS_ROWS, case.spec):
        pytest.skip("the method draws rows, or counts them whatever their weight")
    data, test = case.data(), case.data(seed=1)
    if case.train(data).learner.uses_validation(data.task):
        pytest.skip("copies of a row may fall on both sides of the held-out part")
    counts = np.random.default_rng(2).integers(1, 4, len(data))
    weighted = case.train(data.reweighted(counts.astype(float)))
    repeated = case.train(data.take(np.repeat(np.arange(len(data)), counts)))
    np.testing.assert_allclose(case.output(weighted, test), case.output(repeated, test), atol=1e-6)


@pytest.mark.parametrize("learner", ["tree", "part"])
def test_survey_weights_do_not_stop_a_tree_from_growing(learner):
    rows = [(float(x), "ab"[x // 5 % 2]) for x in range(20)]
    data = table(rows, weights=[1000] * len(rows))
    assert mlcli.train(data, learner).predict(data) == [label for _, label in rows]
    assert mlcli.test(mlcli.train(data, f"{learner}:compat=weka"), data).accuracy == 0.5
