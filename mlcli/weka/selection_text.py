"""WEKA's report of an attribute selection."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.columns import listed_columns
from mlcli.core.dataset import Dataset
from mlcli.core.filter import Transform
from mlcli.core.options import value_text
from mlcli.filters.selected import Selection
from mlcli.weka.scheme import Options
from mlcli.weka.searches import search_text, start_text
from mlcli.weka.text import aligned

_TITLES = {
    "cfs": "CFS Subset Evaluator",
    "chi_squared": "Chi-squared Ranking Filter",
    "correlation": "Correlation Ranking Filter",
    "gain_ratio": "Gain Ratio feature evaluator",
    "info_gain": "Information Gain Ranking Filter",
    "relief": "ReliefF Ranking Filter",
    "uncertainty": "Symmetrical Uncertainty Ranking Filter",
}
_STEPWISE = {
    "forward": "\n\tRanking is the order that attributes were added, starting \n"
    "\twith no attributes. The merit scores in the left column\n"
    "\tare the goodness of the subset after the adding the\n"
    "\tcorresponding attribute in the right column to the subset.\n",
    "backward": "\n\tRanking is the order that attributes were removed, starting \n"
    "\twith all attributes. The merit scores in the left\n"
    "\tcolumn are the goodness of the remaining attributes in the\n"
    "\tsubset after removing the corresponding in the right column\n"
    "\tattribute from the subset.\n",
}
_HEAD = "\n\n=== Attribute Selection on all input data ===\n\nSearch Method:\n"


def column_numbers(data: Dataset) -> list[int]:
    """Each column's number in the file, from which the class may have been moved."""
    in_file = data.reading.columns
    names = in_file if sorted(in_file) == sorted(data.names) else data.names
    number_of = {name: number for number, name in enumerate(names, 1)}
    return [number_of[name] for name in data.names]


def selection_text(options: Options, found: Transform, data: Dataset, details: str = "") -> str:
    """`data` has the columns that were selected from. `details` follow the evaluator's name."""
    if not isinstance(found, Selection):
        return _components_text(options, found, data)
    numbers, target = column_numbers(data), data.class_attribute
    kind = "Subset " * (options["by"] == "cfs")
    head = (
        f"{_HEAD}{_search(options, found, data, numbers)}\nAttribute {kind}Evaluator (supervised, "
        f"Class ({'nominal' if target.is_nominal else 'numeric'}): "
        f"{numbers[data.class_position]} {target.name}):\n"
    )
    lines = [_TITLES[str(options["by"])], *_settings(options)]
    head += "\n".join(f"\t{line}" if line else "" for line in lines) + details + "\n"
    if found.ranked is not None and found.scores is not None:
        listed = [(numbers[i], data.attributes[i].name) for i in found.ranked.tolist()]
        return head + _ranking(found.scores, listed, len(numbers))
    chosen = [index for index in found.columns.tolist() if index != data.class_index]
    names = "".join(f"{'':21}{data.attributes[index].name}\n" for index in chosen)
    return head + _selected([numbers[index] for index in chosen]) + names


def _search(options: Options, found: Selection, data: Dataset, numbers: list[int]) -> str:
    class_at, direction, start = numbers[data.class_position] - 1, str(options["direction"]), None
    if options["start"]:
        listed = sorted(listed_columns([f"#{k}" for k in numbers], str(options["start"])))
        start = start_text(listed, class_at)
    elif direction == "backward" and options["search"] == "best_first":
        start = start_text([*(i for i in range(len(numbers)) if i != class_at), 0], class_at)
    if options["search"] != "ranking":
        return search_text(options, start, found.merit, found.evaluated)
    if options["by"] == "cfs":
        greedy = search_text({**options, "search": "greedy"}, start, 0, 0)
        text = greedy[: greedy.index("\tMerit")] + _STEPWISE[direction]
    else:
        text = "\tAttribute ranking.\n" + f"\tIgnored attributes: {start}\n" * bool(start)
    if isinstance(threshold := options["threshold"], float):
        text += f"\tThreshold for discarding attributes: {aligned(threshold, 8, 4)}\n"
    return text


def _settings(options: Options) -> Iterator[str]:
    by = options["by"]
    if options["missing"] == "value":
        cfs = "Treating missing values as a separate value"
        yield cfs if by == "cfs" else "Missing values treated as separate"
    if options["presence"]:
        yield "Numeric attributes are just binarized"
    if by == "cfs" and options["local"]:
        yield "Including locally predictive attributes"
    if by == "relief":
        yield f"Instances sampled: {options['rows']}"
        yield f"Number of nearest neighbours (k): {options['neighbours']}"
        if options["sigma"] is None:
            yield "Equal influence nearest neighbours"
        else:
            yield "Exponentially decreasing (with distance) influence for"
            yield f"nearest neighbours. Sigma: {value_text(options['sigma'])}"
    if by != "correlation":
        yield ""


def _selected(numbers: Sequence[int]) -> str:
    count = f" : {len(numbers)}\n" * bool(numbers)
    return f"Selected attributes: {','.join(map(str, numbers))}{count}"


def _ranking(scores: Floats, listed: Sequence[tuple[int, str]], columns: int) -> str:
    """The decimals give the smallest fraction three digits."""
    sizes = np.abs(scores)
    fractions = (sizes % 1)[sizes % 1 > 0]
    decimals = int(np.abs(np.log(fractions) / math.log(10)).max(initial=-3) + 3)
    whole = int(np.log10(sizes.max(initial=1)) + 1)
    width = decimals + 1 + max(whole, 2 if (sizes < 1).any() else 1)
    digits = int(math.log(columns)) + 2
    lines = [
        f"{aligned(score, width, decimals)}{number:>{digits}} {name}\n"
        for score, (number, name) in zip(scores.tolist(), listed, strict=True)
    ]
    return f"Ranked attributes:\n{''.join(lines)}\n{_selected([number for number, _ in listed])}"


def _components_text(options: Options, found: Transform, data: Dataset) -> str:
    from mlcli.filters.pca import column_labels
    from mlcli.filters.projection import Projection

    assert isinstance(found, Projection) and found.covariances is not None
    labels, running = column_labels(found.coding, data.attributes), np.cumsum(found.shares)
    lines = [
        f"{_HEAD}\tAttribute ranking.\n\nAttribute Evaluator (unsupervised):",
        "\tPrincipal Components Attribute Transformer\n",
        "Correlation matrix" if options["scale"] else "Covariance matrix",
        *("".join(f"{aligned(x, 6, 2)} " for x in line) for line in found.covariances.tolist()),
        "\n\neigenvalue\tproportion\tcumulative",
    ]
    for share, so_far, name in zip(found.shares, running, found.formulas, strict=True):
        figures = (aligned(float(x), 9, 5) for x in (share * found.total, share, so_far))
        lines.append("\t".join([*figures, name]))
    lines += ["\nEigenvectors", "".join(f" V{k + 1}\t" for k in range(len(running)))]
    for k in np.flatnonzero(found.coding.factors).tolist():
        lines.append("\t".join([*(aligned(x, 7, 4) for x in found.vectors[k].tolist()), labels[k]]))
    columns, listed = len(running) + (data.class_index is not None), [*enumerate(found.names, 1)]
    return "\n".join([*lines, "", _ranking(1 - running[: len(listed)], listed, columns)])
