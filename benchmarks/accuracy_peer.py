"""`accuracy_peer.py PEER FILE.npz`: cross-validate a peer at its defaults, on the given folds.

It prints its answers and the seconds of fitting and predicting, as JSON.
"""

import json
import sys
import time
import warnings

import numpy as np
import pandas as pd

FLAML_SECONDS = 20


def standardised(model, table, numeric):
    from sklearn.compose import TransformedTargetRegressor, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    labels = list(table.select_dtypes("category"))
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), labels),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
    )
    if numeric:
        model = TransformedTargetRegressor(model, transformer=StandardScaler())
    return make_pipeline(columns, model)


def learner(peer, table, numeric):
    if peer == "CatBoost":
        from catboost import CatBoostClassifier, CatBoostRegressor

        labels = list(table.select_dtypes("category"))
        kind = CatBoostRegressor if numeric else CatBoostClassifier
        return kind(cat_features=labels, verbose=False, allow_writing_files=False)
    if peer == "LightGBM":
        from lightgbm import LGBMClassifier, LGBMRegressor

        return (LGBMRegressor if numeric else LGBMClassifier)(verbose=-1)
    if peer == "FLAML":
        from flaml import AutoML

        task, metric = ("regression", "mse") if numeric else ("classification", "accuracy")
        return AutoML(task=task, metric=metric, time_budget=FLAML_SECONDS, verbose=0)
    if peer == "SVC":
        from sklearn.svm import SVC, SVR

        return standardised(SVR() if numeric else SVC(), table, numeric)
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    return standardised(
        (MLPRegressor if numeric else MLPClassifier)(random_state=1), table, numeric
    )


def main(peer, path):
    warnings.simplefilter("ignore")
    given = np.load(path)
    *columns, target = given["cells"]
    *nominal, has_labels = given["nominal"]
    table = pd.DataFrame(
        {
            f"x{i}": pd.Categorical(np.nan_to_num(column, nan=-1).astype(int) + 1)
            if kind
            else column
            for i, (column, kind) in enumerate(zip(columns, nominal, strict=True))
        }
    )
    target = target.astype(int) if has_labels else target
    answers, seconds = np.full(len(target), np.nan), 0.0
    for fold in range(given["folds"].max() + 1):
        test, model = given["folds"] == fold, learner(peer, table, not has_labels)
        start = time.perf_counter()
        model.fit(table[~test], target[~test])
        answers[test] = np.ravel(model.predict(table[test]))
        seconds += time.perf_counter() - start
    print(json.dumps({"answers": answers.tolist(), "seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
