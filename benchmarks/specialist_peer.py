"""The specialist libraries by their own APIs: `specialist_peer.py LIBRARY JOB CSV ...`.

polars reads the files. Each library runs where scikit-learn is not installed, since it would
import it. The jobs are those of sklearn_peer.py, and every core is used.
"""

import os
import sys
from pathlib import Path

import numpy as np
import polars as pl

TREES, RATE, LEAVES = 100, 0.1, 31


class Rows:
    """The training file and then the test file as one table, with labels as codes."""

    def __init__(self, *paths):
        frames = [pl.read_csv(path) for path in paths]
        frame, self.training = pl.concat(frames), len(frames[0])
        labelled = [name for name, kind in frame.schema.items() if kind == pl.String]
        self.nominal = [i for i, name in enumerate(frame.columns[:-1]) if name in labelled]
        frame = frame.with_columns(
            frame[name].cast(pl.Enum(frame[name].unique().sort())).to_physical()
            for name in labelled
        )
        self.target = frame[:, -1].to_numpy()
        self.classes = int(self.target.max()) + 1 if frame.columns[-1] in labelled else 0
        self.features = frame[:, :-1].to_numpy()


def likeliest(probabilities):
    return probabilities.argmax(axis=1) if probabilities.ndim == 2 else probabilities > 0.5


def lightgbm(_, rows, chosen, threads):
    import lightgbm as lgb

    options = {"objective": "binary", "num_threads": threads, "verbose": -1}
    if rows.classes > 2:
        options |= {"objective": "multiclass", "num_class": rows.classes}
    data = lgb.Dataset(rows.features[chosen], rows.target[chosen], categorical_feature=rows.nominal)
    model = lgb.train(options | {"learning_rate": RATE, "num_leaves": LEAVES}, data, TREES)
    return lambda x: likeliest(model.predict(x, num_threads=threads)), model.save_model


def xgboost(_, rows, chosen, threads):
    import xgboost as xgb

    options = {"objective": "binary:logistic", "nthread": threads, "eta": RATE}
    options |= {"max_leaves": LEAVES, "max_depth": 0, "grow_policy": "lossguide"}
    if rows.classes > 2:
        options |= {"objective": "multi:softprob", "num_class": rows.classes}
    data = xgb.QuantileDMatrix(rows.features[chosen], rows.target[chosen], nthread=threads)
    model = xgb.train(options, data, TREES)
    return lambda x: likeliest(model.inplace_predict(x)), lambda to: model.save_model(f"{to}.ubj")


def yggdrasil(learner, rows, chosen, threads):
    import ydf

    def columns(features):
        return {f"x{j}": column for j, column in enumerate(features.T)}

    ydf.verbose(0)
    # The forest is grown in full, as ours is, and without the out-of-bag pass.
    forest = {"num_trees": TREES, "max_depth": -1, "min_examples": 1}
    kind, options = {
        "tree": (ydf.CartLearner, {}),
        "forest": (ydf.RandomForestLearner, forest | {"compute_oob_performances": False}),
    }[learner]
    data = columns(rows.features[chosen]) | {"y": rows.target[chosen].astype(int)}
    model = kind(label="y", num_threads=threads, **options).train(data)
    codes = np.array(model.label_classes(), dtype=int)
    return lambda x: codes[likeliest(model.predict(columns(x))).astype(int)], model.save


def polars(_, rows, chosen, __):
    """Least squares by the normal equations."""
    x, y = rows.features[chosen], rows.target[chosen]
    means = x.mean(axis=0)
    scatter = x.T @ x - len(x) * np.outer(means, means)
    slopes = np.linalg.solve(scatter, y @ x - y.sum() * means)
    intercept = y.mean() - means @ slopes
    return lambda x: x @ slopes + intercept, lambda to: np.save(to, np.append(slopes, intercept))


def report(rows, said, actual):
    if rows.classes:
        print("accuracy", (said == actual).mean())
    else:
        print("rmse", np.sqrt(np.mean((said - actual) ** 2)))


def train(fit, path, test, learner, model):
    rows = Rows(path, test)
    training, held_out = slice(rows.training), slice(rows.training, None)
    answer, save = fit(learner, rows, training, os.cpu_count())
    save(f"{model}.{fit.__name__}")
    for part in training, held_out:
        report(rows, answer(rows.features[part]), rows.target[part])


def crossval(fit, path, learner):
    """Folds run side by side, which on small data beats sharing each fit among threads."""
    from concurrent.futures import ThreadPoolExecutor

    rows = Rows(path)
    shuffled = np.random.default_rng(1).permutation(rows.training)
    folds, said = np.empty_like(shuffled), np.empty_like(rows.target)
    folds[shuffled[np.argsort(rows.target[shuffled], kind="stable")]] = np.arange(len(folds)) % 10

    def run(fold):
        answer, _ = fit(learner, rows, folds != fold, 1)
        said[folds == fold] = answer(rows.features[folds == fold])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(run, range(10)))
    report(rows, said, rows.target)


def split(_, path, prefix):
    frame = pl.read_csv(path)
    quarter = pl.int_range(pl.len()).shuffle(1).over(frame.columns[-1]) % 4
    frame = frame.with_columns(part=quarter.clip(1, 3))
    for (number,), part in frame.partition_by("part", as_dict=True, include_key=False).items():
        part.write_csv(f"{prefix}.{number}.csv")


def convert(_, path, out):
    pl.scan_csv(path).sink_csv(Path(out))


def info(_, path):
    frame = pl.read_csv(path)
    distinct = frame.select(pl.all().n_unique())
    print(frame.describe(percentiles=None), distinct, frame.hash_rows().n_unique())


if __name__ == "__main__":
    library, job, *arguments = sys.argv[1:]
    globals()[job](globals()[library], *arguments)
