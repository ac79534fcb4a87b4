"""What a competent user of scikit-learn and pandas would run: `sklearn_peer.py JOB CSV ...`.

Each job imports only what it needs, and uses every core by threads, which start faster than
joblib's processes. Large files are read with pandas' fastest engine.
"""

import pickle
import sys
from importlib import import_module
from pathlib import Path

import pandas as pd

ESTIMATORS = {
    "tree": ("tree.DecisionTreeClassifier", {"criterion": "entropy", "min_samples_leaf": 2}),
    "id3": ("tree.DecisionTreeClassifier", {"criterion": "entropy"}),
    "stump": ("tree.DecisionTreeClassifier", {"criterion": "entropy", "max_depth": 1}),
    "forest": ("ensemble.RandomForestClassifier", {"n_jobs": -1, "random_state": 0}),
    "knn:k=5": ("neighbors.KNeighborsClassifier", {"n_jobs": -1}),
    "bayes": ("naive_bayes.GaussianNB", {}),
    "logistic": ("linear_model.LogisticRegression", {}),
    "perceptron": ("linear_model.Perceptron", {"n_jobs": -1}),
    "linear": ("linear_model.LinearRegression", {}),
    "majority": ("dummy.DummyClassifier", {}),
}


def estimator(learner):
    place, options = ESTIMATORS[learner]
    module, name = place.split(".")
    return getattr(import_module(f"sklearn.{module}"), name)(**options)


def read(path):
    return pd.read_csv(path, engine="pyarrow" if Path(path).stat().st_size > 5e6 else "c")


def arrays(path, learner=""):
    """Trees get nominal values as codes; k-NN gets them one-hot, and numbers scaled to 0..1."""
    frame = read(path)
    target = frame.pop(frame.columns[-1])
    target = target.to_numpy() if learner == "linear" else pd.factorize(target, sort=True)[0]
    if learner.startswith("knn"):
        features = pd.get_dummies(frame).to_numpy("float64")
        low, high = features.min(axis=0), features.max(axis=0)
        return (features - low) / (high - low + (high == low)), target
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = pd.factorize(frame[name])[0]
    return frame.to_numpy(), target


def folds():
    from sklearn.model_selection import StratifiedKFold

    return StratifiedKFold(10, shuffle=True, random_state=1)


def crossval(path, learner):
    from joblib import parallel_config
    from sklearn.model_selection import cross_val_predict

    features, target = arrays(path, learner)
    jobs = 1 if learner.startswith(("knn", "forest")) else -1
    with parallel_config("threading"):
        said = cross_val_predict(estimator(learner), features, target, cv=folds(), n_jobs=jobs)
    print("accuracy", (said == target).mean())


def sweep(path):
    from sklearn.model_selection import GridSearchCV

    search = GridSearchCV(estimator("knn:k=5"), {"n_neighbors": range(1, 16)}, cv=folds())
    print("accuracy", search.fit(*arrays(path, "knn")).best_score_)


def train(path, learner, model):
    features, target = arrays(path, learner)
    fitted = estimator(learner).fit(features, target)
    with Path(model).open("wb") as file:
        pickle.dump(fitted, file)
    print("r2" if learner == "linear" else "accuracy", fitted.score(features, target))


def train_texts(path, learner, model):
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.naive_bayes import MultinomialNB

    frame = pd.read_csv(path, sep="\t", engine="pyarrow")
    words = CountVectorizer() if learner == "bayes" else TfidfVectorizer()
    features, target = words.fit_transform(frame.pop("text")), frame["label"].to_numpy()
    fitted = (MultinomialNB() if learner == "bayes" else estimator(learner)).fit(features, target)
    Path(model).write_bytes(pickle.dumps((words, fitted)))
    print("accuracy", fitted.score(features, target))


def train_sparse(path, learner, model):
    from sklearn.datasets import load_svmlight_file

    features, target = load_svmlight_file(path)
    features.indices, features.indptr = features.indices.astype("i4"), features.indptr.astype("i4")
    fitted = estimator(learner).fit(features, target)
    Path(model).write_bytes(pickle.dumps(fitted))
    print("accuracy", fitted.score(features, target))


def test(path, model):
    print("accuracy", pickle.loads(Path(model).read_bytes()).score(*arrays(path)))


def predict(path, model):
    features, target = arrays(path)
    said = pickle.loads(Path(model).read_bytes()).predict(features)
    pd.DataFrame({"actual": target, "predicted": said}).to_csv(sys.stdout)


def split(path, prefix):
    from sklearn.model_selection import train_test_split

    frame = read(path)
    first, rest = train_test_split(frame, test_size=0.5, stratify=frame.iloc[:, -1])
    parts = first, *train_test_split(rest, test_size=0.5, stratify=rest.iloc[:, -1])
    for number, part in enumerate(parts):
        part.to_csv(f"{prefix}.{number}.csv", index=False)


def convert(path, out):
    read(path).to_csv(out, index=False)


def info(path):
    frame = read(path)
    print(frame.describe(include="all"), frame.nunique(), frame.duplicated().sum())


def rank(path):
    from sklearn.feature_selection import mutual_info_classif

    print(mutual_info_classif(*arrays(path), n_jobs=-1))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
