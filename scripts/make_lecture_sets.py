"""Make the small data sets of the lectures: family-car, polynomial and varro."""

from pathlib import Path

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.io.write import write
from mlcli.theory.generate import family_cars, polynomial, wavy_coefficients


def varro():
    answers = ("no", "yes")
    attributes = [
        Attribute("case", "nominal", answers),
        Attribute("tense", "nominal", answers),
        Attribute("word_class", "nominal", ("noun", "verb", "participle", "adverb")),
    ]
    return Dataset(attributes, np.array([[1, 0, 1, 0], [0, 1, 1, 0], [0, 1, 2, 3]]), name="varro")


def lecture_sets():
    """Each with its description and source."""
    yield (
        family_cars(rows=100, seed=9),  # With this seed, G has several members.
        "Is it a family car? The class is a rectangle in price and engine power.",
        "synthetic (mlcli generate family-car --rows 100 --seed 9), after Alpaydin's example",
    )
    yield (
        polynomial(wavy_coefficients(3)),
        "y = 4x^3 - 3x plus Gaussian noise of deviation 0.2, for choosing a degree.",
        "synthetic (mlcli generate polynomial)",
    )
    yield (
        varro(),
        "Varro's four Latin word classes, by whether they inflect for case and for tense.",
        "the scheme of Varro, De lingua Latina, as taught by Hardmeier and Nivre",
    )


def main(folder=Path(__file__).parent.parent / "datasets"):
    for data, description, source in lecture_sets():
        with (folder / f"{data.name}.arff").open("wb") as file:
            credits = f"% Description: {description}\n% Source: {source}\n% Licence: MIT\n\n"
            file.write(credits.encode())
            write(data, file, "arff")


if __name__ == "__main__":
    main()
