"""Synthetic data whose true concept is known. The noise options leave the other draws unchanged."""

import math
from collections.abc import Sequence

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.learners.rectangle.box import Box
from mlcli.theory.draws import Draws

MAX_ROWS = 10_000_000
MAX_CLASSES = 100
MAX_DEGREE = 20

# Price, then engine power.
MARKET = Box(np.array([5_000.0, 40.0]), np.array([60_000.0, 260.0]))
FAMILY_CARS = Box(np.array([14_000.0, 80.0]), np.array([38_000.0, 200.0]))
CAR_TYPES = ("family", "sports", "luxury")
FEWEST_SEATS, MOST_SEATS = 2, 7


def _require_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise UsageError(f"{name} must be from {low:,} to the limit of {high:,}, not {value}")


def _into_type_boxes(shares: Floats, labels: Floats, classes: int) -> Floats:
    """Each type has the middle of a cell of a grid, whose columns run up and down in turn."""
    side = math.ceil(math.sqrt(classes))
    column, step = np.divmod(labels, side)
    cell = np.array([column, np.where(column % 2, side - 1 - step, step)])
    return np.asarray((cell + 0.1 + 0.8 * shares) / side)


def family_cars(
    rows: int = 200,
    classes: int = 2,
    label_noise: float = 0.0,
    attribute_noise: float = 0.0,
    hidden: bool = False,
    show_hidden: bool = False,
    seed: int = 1,
) -> Dataset:
    """Two classes are family cars and the rest; more are types of car, each in its own box.

    With `hidden`, the number of seats also matters: a two-seater is never a family car.
    """
    _require_range("--rows", rows, 1, MAX_ROWS)
    _require_range("--classes", classes, 2, MAX_CLASSES)
    _require_range("--label-noise", label_noise, 0, 1)
    _require_range("--attribute-noise", attribute_noise, 0, 1)
    draws = Draws(seed)
    low, extent = MARKET.low[:, None], (MARKET.high - MARKET.low)[:, None]
    shares = draws.uniform(2 * rows).reshape(2, rows)
    if classes == 2:
        cars = np.round(low + extent * shares)
        labels = np.where(FAMILY_CARS.contains(cars), 0.0, 1.0)
        target = Attribute("family_car", "nominal", ("yes", "no"))
    else:
        labels = draws.below(classes, rows)
        cars = np.round(low + extent * _into_type_boxes(shares, labels, classes))
        names = (*CAR_TYPES, *(f"type{k + 1}" for k in range(len(CAR_TYPES), classes)))
        target = Attribute("type", "nominal", names)
    seats = FEWEST_SEATS + draws.below(MOST_SEATS - FEWEST_SEATS + 1, rows)
    if hidden or show_hidden:
        labels[(seats == FEWEST_SEATS) & (labels == 0)] = 1
    mislabelled = draws.uniform(rows) < label_noise
    labels = (labels + mislabelled * (1 + draws.below(classes - 1, rows))) % classes
    if attribute_noise:
        error = attribute_noise * extent * draws.normal(2 * rows).reshape(2, rows)
        cars = np.maximum(np.round(cars + error), 1)
    columns = {"price": cars[0], "engine_power": cars[1]} | (
        {"seats": seats} if show_hidden else {}
    )
    cells = np.array([*columns.values(), labels])
    return Dataset([*map(Attribute, columns), target], cells, name="family-car")


def wavy_coefficients(degree: int) -> list[float]:
    """Those of the Chebyshev polynomial, which swings between -1 and 1 as often as it can."""
    _require_range("--degree", degree, 0, MAX_DEGREE)
    return [float(each) for each in np.polynomial.chebyshev.cheb2poly([0] * degree + [1])]


def polynomial(
    coefficients: Sequence[float], rows: int = 60, noise: float = 0.2, seed: int = 1
) -> Dataset:
    """x is uniform from -1 to 1. Coefficients start with the constant; `noise` is a deviation."""
    _require_range("--rows", rows, 1, MAX_ROWS)
    _require_range("the degree", len(coefficients) - 1, 0, MAX_DEGREE)
    _require_range("--noise", noise, 0, 10**12)
    for coefficient in coefficients:
        _require_range("a coefficient", coefficient, -(10**12), 10**12)
    draws = Draws(seed)
    x = np.round(2 * draws.uniform(rows) - 1, 4)
    y = np.polyval(list(reversed(coefficients)), x) + noise * draws.normal(rows)
    # Digits far below the noise say nothing.
    decimals = min(12, 3 - math.floor(math.log10(noise))) if noise else 12
    cells = np.array([x, np.round(y, max(decimals, 0))]) + 0.0
    return Dataset([Attribute("x"), Attribute("y")], cells, name="polynomial")
