import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import numeric_table, table

from mlcli.core.errors import DataError, Note, UsageError
from mlcli.core.learner import Context
from mlcli.learners.rectangle.learner import Rectangle
from mlcli.learners.rectangle.predictor import HYPOTHESES, REJECTED

INF = np.inf
CARS = [
    *[(x, y, "yes") for x, y in [(4, 4), (6, 5), (5, 6)]],
    *[(x, y, "no") for x, y in [(0, 5), (10, 5), (5, 0), (5, 10), (8, 8)]],
]


def fit(data, **options):
    boxes = Rectangle(**options).fit(data, Context())
    boxes.check(data.attributes)
    return boxes


def bounds(box):
    return (*box.low.tolist(), *box.high.tolist())


def grid_sample(seed, dimensions, rows=25):
    """Whole numbers, so that ties abound, with missing cells; a box gives the labels."""
    random = np.random.default_rng(seed)
    points = random.integers(0, 10, (rows, dimensions)).astype(float)
    points[random.random(points.shape) < 0.08] = np.nan
    points[0] = 4
    positive = ~((points < 3) | (points > 5)).any(axis=1)
    return numeric_table(points, positive, 2), points[positive], points[~positive]


def holds(low, high, points, open=False):
    outside = (points <= low) | (points >= high) if open else (points < low) | (points > high)
    return ~outside.any(axis=1)


def consistent_boxes(positives, negatives):
    low, high = np.nanmin(positives, axis=0), np.nanmax(positives, axis=0)
    lows = [{-INF, *column[column < edge]} for column, edge in zip(negatives.T, low, strict=True)]
    highs = [{INF, *column[column > edge]} for column, edge in zip(negatives.T, high, strict=True)]
    boxes = np.array(list(itertools.product(*lows, *highs)))
    return np.array([b for b in boxes if not holds(*np.split(b, 2), negatives, open=True).any()])


def maximal(boxes):
    faces = boxes * np.repeat([-1, 1], boxes.shape[1] // 2)
    alone = [(faces >= each).all(axis=1).sum() == 1 for each in faces]
    return set(map(tuple, boxes[alone].tolist()))


def test_the_boxes_of_a_worked_example():
    data = table(CARS, ["price", "power", "family"])
    boxes = fit(data)
    [concept] = boxes.concepts
    assert bounds(concept.specific) == (4, 4, 6, 6)
    assert set(map(bounds, concept.all_general())) == {(0, 0, 8, 10), (0, 0, 10, 8)}
    assert bounds(concept.margin) == (2, 2, 7, 8)
    lines = list(boxes.describe(data.attributes))
    assert "  S (most specific): 4 <= price <= 6 and 4 <= power <= 6" in lines
    assert "  G (2 of 2):        0 < price < 10 and 0 < power < 8" in lines


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"hypothesis": "specific"}, [0, 1, 1, 1, 1]),
        ({}, [0, 0, 1, 1, 1]),
        ({"hypothesis": "general"}, [0, 0, 0, 1, 1]),
        ({"doubt": "reject"}, [0, REJECTED, REJECTED, 1, 1]),
    ],
)
def test_each_hypothesis_labels_by_its_own_box(options, expected):
    points = np.array([(5, np.nan), (3, 5), (1, 5), (0, 5), (9, 9)]).T
    assert fit(table(CARS), **options).labels(points).tolist() == expected


@given(st.integers(0, 10**6))
def test_g_in_the_plane_is_every_maximal_box(seed):
    data, positives, negatives = grid_sample(seed, 2)
    listed = list(map(bounds, fit(data, positive="c1").concepts[0].all_general()))
    assert sorted(listed) == sorted(maximal(consistent_boxes(positives, negatives)))


@given(st.integers(0, 10**6), st.integers(1, 3))
def test_the_chosen_g_is_maximal_and_gives_the_largest_margin(seed, dimensions):
    data, positives, negatives = grid_sample(seed, dimensions, rows=7)
    boxes = fit(data, positive="c1")
    [concept] = boxes.concepts
    candidates = consistent_boxes(positives, negatives)
    assert bounds(concept.general) in maximal(candidates)
    inner, units = np.array(bounds(concept.specific)), np.tile(boxes.units, 2)
    best = (np.abs(candidates - inner) / units).min(axis=1).max() / 2
    assert (np.abs(bounds(concept.margin) - inner) / units).min() == pytest.approx(best)


@given(st.integers(0, 10**6), st.integers(1, 7))
def test_rejection_is_exact(seed, dimensions):
    data, positives, negatives = grid_sample(seed, dimensions, rows=200)
    queries = grid_sample(seed + 1, dimensions, rows=60)[0].features
    low, high = np.nanmin(positives, axis=0), np.nanmax(positives, axis=0)
    expected = [
        1
        if holds(low, high, query[None])[0]
        else 0
        if holds(np.fmin(low, query), np.fmax(high, query), negatives).any()
        else REJECTED
        for query in queries.T
    ]
    assert fit(data, positive="c1", doubt="reject").labels(queries).tolist() == expected


def test_the_search_nearly_always_finds_the_least_error_on_small_samples():
    excess = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        points = random.integers(0, 7, (40, 2)).astype(float)
        positive = holds(2, 5, points) ^ (random.random(40) < 0.2)
        weights = random.integers(1, 4, 40).astype(float)
        intervals = list(itertools.combinations_with_replacement(range(7), 2))
        least = min(
            weights[holds((a, c), (b, d), points) != positive].sum()
            for (a, b), (c, d) in itertools.product(intervals, repeat=2)
        )
        data = numeric_table(points, positive, 2).reweighted(weights)
        boxes = fit(data, positive="c1")
        assert boxes.errors.sum() == weights[boxes.labels(points.T) != positive].sum()
        excess.append(boxes.errors.sum() - least)
    assert min(excess) == 0
    assert excess.count(0) >= 38


def test_a_rare_class_is_found_under_label_noise():
    random = np.random.default_rng(1)
    points = random.random((20_000, 4))
    truth = holds(0.3, 0.7, points[:, :3])
    noisy = truth ^ (random.random(len(truth)) < 0.1)
    with pytest.warns(Note, match="heuristic"):
        boxes = fit(numeric_table(points, noisy, 2))
    assert (boxes.labels(points.T) != truth).mean() < 0.003


def test_k_classes_leave_doubt_where_none_or_several_claim_a_row():
    corners = {"a": [(0, 4), (10, 5)], "b": [(4, 0), (6, 10)], "c": [(20, 20), (22, 22)]}
    data = table([(*point, label) for label, points in corners.items() for point in points])
    points = np.array([(1, 4.5), (4.1, 4.5), (19, 19), (5, 11)]).T
    strict = fit(data, hypothesis="specific", doubt="reject")
    assert strict.labels(points).tolist() == [0, REJECTED, REJECTED, REJECTED]
    assert fit(data, hypothesis="specific").labels(points).tolist() == [0, 0, 2, 1]
    assert not strict.predict(numeric_table(points.T, np.zeros(4), 3))[1:].any()


def test_total_error_sums_over_rows_and_boxes():
    data = table([(x, label) for x, label in enumerate("aaabaaabbbccc")])
    boxes = fit(data)
    assert boxes.errors.tolist() == [1, 1, 0]
    assert boxes.summary(data.attributes) == "3 boxes, total empirical error 2"


def test_extreme_values_do_not_overflow():
    data = table([(-1.7e308, "a"), (0.0, "b"), (5e-324, "c"), (1.7e308, "d")])
    assert fit(data).labels(data.features).tolist() == [0, 1, 2, 3]


def test_what_it_cannot_take_is_refused_with_a_hint():
    with pytest.raises(DataError, match="-f binarize"):
        Rectangle().check(table([("red", "a"), ("blue", "b")]))
    with pytest.raises(UsageError, match="did you mean 'yes'"):
        Rectangle(positive="Yes").check(table(CARS))


@given(st.integers(0, 10**6), st.integers(0, 3), st.integers(1, 4), st.sampled_from(HYPOTHESES))
def test_on_any_table_the_stated_error_is_that_of_nested_boxes(seed, dimensions, labels, name):
    random = np.random.default_rng(seed)
    rows = int(random.integers(1, 15))
    points = random.choice([0, 1, 2, np.nan, np.nan], (rows, dimensions))
    data = numeric_table(points, random.integers(0, labels, rows), labels)
    boxes = fit(data, hypothesis=name, doubt=["decide", "reject"][seed % 2])
    for concept in boxes.concepts:
        held = [concept.hypothesis(each).contains(points.T) for each in HYPOTHESES]
        assert (held[1] <= held[0]).all()
        assert (held[0] <= held[2]).all()
        wrong = held[HYPOTHESES.index(name)] != (data.target == concept.label)
        assert boxes.errors[concept.label] == wrong.sum()
        assert concept.consistent <= (not wrong.any())
    assert (boxes.predict(data).sum(axis=1) >= (not boxes.reject)).all()
    assert len(boxes.explain(data, data.attributes)) == rows
    assert list(boxes.describe(data.attributes))[-1].endswith(f" {boxes.errors.sum():g}")


@pytest.mark.parametrize("hypothesis", ["margin", "specific", "general"])
def test_leave_one_out_on_few_refits_equals_refitting_for_every_row(hypothesis):
    learner, rows, shortcuts = Rectangle(hypothesis=hypothesis), np.arange(30, dtype=np.int32), 0
    for seed in range(12):
        points = np.random.default_rng(seed).normal(size=(30, 2 + seed % 2)).round(1 + seed % 3)
        boxed, striped = (abs(points) < 1).all(axis=1), np.digitize(points[:, 0], [-0.5, 0.4])
        data = numeric_table(points, *[(boxed, 2), (striped, 3), (striped > 0, 2)][seed // 4])
        if (quick := learner.leave_one_out(data, Context())) is not None:
            models = (learner.fit(data.take(np.delete(rows, row)), Context()) for row in rows)
            assert quick.tolist() == [m.predict(data)[i].tolist() for i, m in enumerate(models)]
            shortcuts += 1
    assert shortcuts == 12
