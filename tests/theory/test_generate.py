import runpy
from pathlib import Path

import numpy as np
import pytest

from mlcli.core.learner import Context
from mlcli.io.read import read
from mlcli.learners.rectangle.learner import Rectangle
from mlcli.theory.generate import family_cars, polynomial, wavy_coefficients

ROOT = Path(__file__).parents[2]


def box_errors(data):
    return Rectangle().fit(data, Context()).errors.sum()


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_clean_classes_are_boxes_and_label_noise_has_its_rate(classes):
    clean = family_cars(5000, classes)
    assert clean.class_weights().all()
    assert box_errors(clean) == 0
    noisy = family_cars(5000, classes, label_noise=0.2)
    assert (noisy.features == clean.features).all()
    assert (noisy.target != clean.target).mean() == pytest.approx(0.2, abs=0.02)


def test_attribute_noise_leaves_the_labels():
    clean, noisy = family_cars(5000), family_cars(5000, attribute_noise=0.02)
    assert (noisy.target == clean.target).all()
    assert (noisy.cells[0] - clean.cells[0]).std() == pytest.approx(0.02 * 55_000, rel=0.05)


def test_the_hidden_variable_looks_like_noise_until_it_is_shown():
    assert box_errors(family_cars(500, hidden=True)) > 0
    assert box_errors(family_cars(500, show_hidden=True)) == 0


def test_the_polynomial_can_be_recovered():
    x, y = polynomial(wavy_coefficients(3), rows=20_000, noise=0.1).cells
    assert np.polyfit(x, y, 3) == pytest.approx([4, 0, -3, 0], abs=0.02)
    assert (y - 4 * x**3 + 3 * x).std() == pytest.approx(0.1, rel=0.03)


def test_the_command_writes_files_and_reports(cli):
    assert cli("generate", "family-car", "-o", "cars.arff", "--seed", 5).status == 0
    rows = cli("generate", "family-car", "--seed", 5, "--format", "json").json["rows"]
    assert read("cars.arff").to_rows() == rows != family_cars().to_rows()
    out = cli("generate", "polynomial", "--coefficients", "7", "--noise", 0, "--format", "csv").out
    assert {line.split(",")[1] for line in out.splitlines()} == {"y", "7"}


@pytest.mark.parametrize(
    "line",
    ["family-car --rows 99999999", "family-car --label-noise nan", "polynomial --degree 21"],
)
def test_limits_are_named(cli, line):
    run = cli("generate", *line.split())
    assert run.status == 2
    assert "limit" in run.err


def test_the_bundled_sets_are_what_their_script_makes(tmp_path):
    runpy.run_path(str(ROOT / "scripts" / "make_lecture_sets.py"))["main"](tmp_path)
    for name in ("family-car", "polynomial", "varro"):
        assert read(str(tmp_path / f"{name}.arff")).to_rows() == read(f"@{name}").to_rows()
