"""Make the benchmark's data: `synthetic.py FOLDER NAME STEM` writes it as ARFF and as CSV.

A name is KIND-ROWS, such as `noisy-1000000`; KIND-test-ROWS, for other rows of the same kind; or
the path or @name of a data set, whose last fifth is STEM-test and whose other rows are STEM-train.
"""

import sys
from pathlib import Path

import numpy as np

import mlcli
from mlcli.io.write import save


def signal(features):
    x = features.T
    return x[0] + x[1] * x[2] + np.abs(x[3]) - 0.8 + 0.5 * x[4] - 0.25 * x[5]


def noisy_labels(random, features):
    """Two classes, with one label in ten flipped."""
    return ((signal(features) > 0) != (random.random(len(features)) < 0.1)).astype(float)


def labelled(features, labels, nominal=()):
    def attribute(name, column, is_nominal):
        if not is_nominal:
            return mlcli.Attribute(name)
        return mlcli.Attribute(
            name, "nominal", tuple(f"v{i}" for i in range(int(column.max()) + 1))
        )

    attributes = [attribute(f"x{j + 1}", each, j in nominal) for j, each in enumerate(features.T)]
    return mlcli.Dataset(
        [*attributes, attribute("y", labels, True)], np.vstack([features.T, labels])
    )


def clusters(random, rows):
    """Ten classes in 16 columns, each three overlapping clouds: about as hard as pen digits."""
    cloud = random.integers(0, 30, rows)
    features = random.normal(size=(30, 16))[cloud] + 0.65 * random.normal(size=(rows, 16))
    return labelled(np.round(features, 4), cloud % 10)


def make(kind, rows):
    random = np.random.default_rng(int(kind.endswith("-test")))
    kind = kind.removesuffix("-test")
    if kind == "clusters":
        return clusters(random, rows)
    features = np.round(random.normal(size=(rows, {"wide": 5000, "sparse": 1000}.get(kind, 20))), 4)
    labels = noisy_labels(random, features)
    if kind == "regression":
        target = np.round(signal(features) + random.normal(size=rows), 4)
        return mlcli.from_arrays(features, target, task="regression")
    if kind == "classes":
        labels = random.integers(0, 500, rows)
        features = np.round(features + 1.5 * random.normal(size=(500, 20))[labels], 4)
    elif kind == "values":
        features[:, -1] = random.permutation(max(rows, 50_000))[:rows] % 50_000
        return labelled(features, labels, nominal=[19])
    elif kind == "missing":
        features[random.random(features.shape) < 0.5] = np.nan
    elif kind == "sparse":
        features[random.random(features.shape) < 0.98] = 0
    elif kind == "duplicates":
        features = features[random.integers(0, 50, rows)]
        labels = noisy_labels(random, features)
    elif kind == "deep":
        features, labels = np.arange(rows, dtype=float)[:, None], np.arange(rows) // 4 % 2
    return labelled(features, labels)


def write_sparse(data, path):
    with path.open("w") as file:
        file.write("@relation sparse\n")
        file.writelines(f"@attribute {name} numeric\n" for name in data.names[:-1])
        file.write("@attribute y {v0,v1}\n@data\n")
        for row, label in zip(data.features.T, data.target, strict=True):
            cells = [f"{j} {row[j]}" for j in np.flatnonzero(row)] + [f"{len(row)} v{label:.0f}"]
            file.write(f"{{{','.join(cells)}}}\n")


def main(folder, name, stem):
    kind, _, rows = name.rpartition("-")
    data = make(kind, int(rows)) if rows.isdecimal() else mlcli.read(name)
    if stem.endswith(("-train", "-test")):
        first, last = np.split(np.arange(len(data)), [len(data) * 4 // 5])
        data = data.take(first if stem.endswith("-train") else last)
    stem = Path(folder) / stem
    (write_sparse if kind == "sparse" else save)(data, stem.with_suffix(".arff"))
    if name == "@words":
        stem.with_suffix(".columns").write_text("".join(f"{' '.join(r)}\n" for r in data.to_rows()))
    save(data, stem.with_suffix(".csv"), lossy=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
