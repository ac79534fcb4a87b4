"""Timings that leave imports out: `in_process.py api LEARNER DATA` or `read READER FILE`."""

import sys
import time
from pathlib import Path


def best_time(job):
    """Of up to five runs."""
    times = []
    while len(times) < 5 and sum(times) < 2:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def api(learner, path):
    """Both start from the same NumPy arrays, so our side pays for `from_arrays` too."""
    from sklearn_peer import arrays, estimator

    from mlcli.estimators import Classifier, Regressor

    features, target = arrays(path, learner)
    features = features.astype(float, order="C")
    for each in (Regressor if learner == "linear" else Classifier)(learner), estimator(learner):
        # Our k-NN builds its index at the first prediction, so one is timed with the fit.
        fitting = best_time(lambda each=each: each.fit(features, target).predict(features[:1]))
        print(fitting, best_time(lambda each=each: each.predict(features)))


def read(reader, path):
    if reader == "mlcli":
        from mlcli.api import read as job

        if path.endswith(".csv"):
            import mlcli.io.csv_reader  # noqa: F401
    elif reader == "liac-arff":
        import arff

        def job(path):
            with Path(path).open() as file:
                return arff.load(file)
    else:
        import pandas

        def job(path):
            return pandas.read_csv(path, engine=reader)

    start = time.perf_counter()
    job(path)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    {"api": api, "read": read}[sys.argv[1]](*sys.argv[2:])
