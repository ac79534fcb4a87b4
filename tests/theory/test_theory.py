import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from mlcli.theory.classes import shapes
from mlcli.theory.pac import pac_bound
from mlcli.theory.shatter import parse_points, shatter
from mlcli.theory.simulation import simulate


@pytest.fixture
def theory(cli):
    return lambda line: cli("theory", *line.split(), "--format", "json").json


@pytest.mark.parametrize(
    ("options", "examples"),
    [
        ("", 176),
        ("--dimensions 3", math.ceil(60 * math.log(120))),
        ("--hypothesis interval", math.ceil(20 * math.log(40))),
        ("--size 3^10", 140),
        ("--size 1e6", math.ceil(10 * math.log(2e7))),
    ],
)
def test_pac_sample_sizes_and_their_inverses(theory, options, examples):
    assert theory(f"pac --epsilon 0.1 --delta 0.05 {options}")["examples"] == examples
    for solved, limit, given_ in [
        ("delta", 0.05, "--epsilon 0.1"),
        ("epsilon", 0.1, "--delta .05"),
    ]:
        enough, short = (
            theory(f"pac {given_} --examples {n} {options}")[solved]
            for n in (examples, examples - 1)
        )
        assert enough <= limit < short


def test_the_simulation_has_the_exact_distribution_for_intervals():
    # The two gaps beside S are spacings of N uniform points, so their sum is Beta(2, N - 1).
    result = simulate(pac_bound(shapes("interval"), epsilon=0.05, examples=50), trials=4000)
    assert result.errors.mean() == pytest.approx(2 / 51, rel=0.03)
    assert result.failures / 4000 == pytest.approx(0.95**50 + 2.5 * 0.95**49, abs=0.02)


def test_the_simulation_stays_within_the_bound(theory):
    simulation = theory("pac --epsilon 0.1 --delta 0.05 --simulate")["simulation"]
    assert len(simulation["errors"]) == 1000
    assert simulation["failure_rate"] <= 0.05


def separable(points, positive):
    signed = np.vstack([points, np.ones(len(positive))]).T * np.where(positive, -1, 1)[:, None]
    result = linprog(np.zeros(signed.shape[1]), signed, -np.ones(len(signed)), bounds=(None, None))
    return result.status == 0


@pytest.mark.parametrize("seed", range(15))
def test_half_spaces_agree_with_linear_programming(seed):
    points = np.random.default_rng(seed).integers(-1, 2, (1 + seed % 5, 5)).astype(float)
    for each in shatter(points, shapes("line", len(points))).labellings():
        assert (each.hypothesis is not None) == separable(points, each.positive)


@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from(["box", "line"]))
def test_each_hypothesis_gives_its_labelling(seed, dimensions, name):
    points = np.random.default_rng(seed).integers(-20, 20, (dimensions, 5)) / 10
    for each in shatter(points, shapes(name, dimensions)).labellings():
        if each.hypothesis is not None:
            assert (each.hypothesis.contains(points) == each.positive).all()


def test_counts_of_labellings_known_from_combinatorics():
    x = np.arange(10.0)
    assert shatter(x[None], shapes("interval")).possible.sum() == 10 * 11 / 2 + 1
    assert shatter(np.array([x, x * x]), shapes("line")).possible.sum() == 10 * 9 + 2


def test_shatter_names_the_labelling_that_fails(theory):
    xor = theory("shatter 0,0 1,1 0,1 1,0 --hypothesis line")
    assert (xor["shattered"], xor["possible"]) == (False, 14)
    assert xor["failing"] == [True, True, False, False]
    assert theory("shatter -1,0 0,1 1,0 0,-1")["shattered"]
    assert theory("shatter 1,2,3 --hypothesis interval")["failing"] == [True, False, True]
    assert not theory("shatter 0.1,0.3 0.2,0.6 0.3,0.9 --hypothesis line")["shattered"]
    assert theory("shatter 0.1,0.3 0.2,0.6 0.3,0.900000000001 --hypothesis line")["shattered"]


def test_points_as_people_write_them():
    for text in ["0,1 2,3", "0,1;2,3", "(0, 1), (2, 3)", "[[0,1],[2,3]]"]:
        assert parse_points(text).T.tolist() == [[0, 1], [2, 3]]


@pytest.mark.parametrize(
    ("name", "dimensions", "expected"),
    [("interval", 1, 2), ("rectangle", 2, 4), ("box", 8, 16), ("line", 2, 3), ("line", 5, 6)],
)
def test_vc_dimensions_have_a_witness(theory, name, dimensions, expected):
    result = theory(f"vc --hypothesis {name} --dimensions {dimensions}")
    assert result["vc_dimension"] == len(result["witness"]["points"]) == expected
    assert result["witness"]["possible"] == 2**expected


def test_vc_without_a_witness(theory):
    large, finite = theory("vc --dimensions 50"), theory("vc --size 1000")
    assert (large["vc_dimension"], large["witness"]) == (100, None)
    assert (finite["vc_dimension"], finite["upper_bound"]) == (None, 9)


def test_functions_left(theory):
    assert theory("functions")["functions"] == 16
    assert theory("functions -d 5 --examples 7")["functions"] == 2**25
    assert theory("functions -d 40")["log2_functions"] == 2**40
    assert theory("functions 00=0 01=1 00=0 11=0")["truth_tables"] == [[0, 1, 0, 0], [0, 1, 1, 0]]


@pytest.mark.parametrize("format", ["text", "csv", "markdown", "latex"])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pac --epsilon 0.1 --delta 0.05 --trials 5", "176"),
        ("shatter 0,0 1,1 0,1 1,0 --hypothesis line", "14"),
        ("vc --size 2^77", "77"),
        ("functions -d 3", "256"),
    ],
)
def test_every_format_has_the_answer(cli, line, expected, format):
    assert expected in cli("theory", *line.split(), "--format", format).out


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("pac --epsilon 0.1", "give two of"),
        ("pac --epsilon nan --delta 0.1", "above 0 and below 1"),
        ("pac --epsilon 1e-320 --delta 0.1", "limit"),
        ("pac --epsilon 1e-7 --delta 0.1 --simulate", "limits are"),
        ("pac --epsilon 0.1 --delta 0.1 --size 0", "count from 1"),
        ("shatter " + " ".join(f"{k},0" for k in range(17)), "is 16 points"),
        ("shatter 1e-200,0 1,1 --hypothesis line", "limit of 30"),
        ("shatter 1,2 3", "differ"),
        ("shatter 1,inf", "not a point"),
        ("shatter 1,2 --lsit", "no such option"),
        ("vc --hypothesis interval --dimensions 2", "one dimension"),
        ("functions -d 5 --list", "65,536 functions"),
        ("functions -d 1000 --list", "6 inputs"),
        ("functions --examples 5", "0 to 4"),
        ("functions 0=1 0=0", "both outputs"),
    ],
)
def test_refusals_name_the_cause(cli, line, problem):
    run = cli("theory", *line.split())
    assert (run.status, run.out) == (2, "")
    assert problem in run.err
