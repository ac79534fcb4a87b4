"""What a competent user of scikit-learn and pandas would run: `sklearn_peer.py JOB CSV ...`.

Each job imports only what it needs, and uses every core by threads, which start faster than
joblib's processes. Large files are read with pandas' fastest engine.
`sklearn_peer.py intel JOB CSV ...` does the same with Intel's scikit-learn-intelex.
"""

import pickle
import sys
from importlib import import_module
from pathlib import Path

import pandas as pd

ESTIMATORS = {
    "tree": ("tree.DecisionTreeClassifier", {"criterion": "entropy", "min_samples_leaf": 2}),
    "forest": ("ensemble.RandomForestClassifier", {"n_jobs": -1, "random_state": 0}),
    "knn:k=5": ("neighbors.KNeighborsClassifier", {"n_jobs": -1}),
    "bayes": ("naive_bayes.GaussianNB", {}),
    "logistic": ("linear_model.LogisticRegression", {}),
    "perceptron": ("linear_model.Perceptron", {"n_jobs": -1}),
    "linear": ("linear_model.LinearRegression", {}),
    "extra": ("ensemble.ExtraTreesClassifier", {"n_jobs": -1, "random_state": 0}),
    "grove": ("ensemble.RandomForestClassifier", {"n_jobs": -1, "n_estimators": 10}),
    "boost": ("ensemble.HistGradientBoostingClassifier", {"early_stopping": False}),
    "svm": ("svm.SVC", {}),
    "linear-svm": ("svm.LinearSVC", {}),
    "mlp": ("neural_network.MLPClassifier", {"max_iter": 50, "n_iter_no_change": 50}),
}


IS_INTEL = sys.argv[1:2] == ["intel"]


def estimator(learner):
    """Intel's classes are imported by name, which starts sooner than `patch_sklearn()`."""
    place, options = ESTIMATORS[learner]
    module, name = place.split(".")
    library = "sklearnex" if IS_INTEL else "sklearn"
    return getattr(import_module(f"{library}.{module}"), name)(**options)


def read(path):
    return pd.read_csv(path, engine="pyarrow" if Path(path).stat().st_size > 5e6 else "c")


def arrays(path, learner=""):
    return coded(read(path), learner)


def coded(frame, learner):
    """Trees get nominal values as codes; k-NN gets them one-hot, and numbers scaled to 0..1.

    The SVM and the network get standardised numbers, the network in single precision.
    """
    target = frame.pop(frame.columns[-1])
    target = target.to_numpy() if learner == "linear" else pd.factorize(target, sort=True)[0]
    if learner.startswith("knn"):
        features = pd.get_dummies(frame).to_numpy("float64")
        low, high = features.min(axis=0), features.max(axis=0)
        return (features - low) / (high - low + (high == low)), target
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = pd.factorize(frame[name])[0]
    if learner in ("svm", "mlp"):
        features = frame.to_numpy("float32" if learner == "mlp" else "float64")
        return (features - features.mean(axis=0)) / features.std(axis=0), target
    return frame.to_numpy(), target


def folds():
    from sklearn.model_selection import StratifiedKFold

    return StratifiedKFold(10, shuffle=True, random_state=1)


def crossval(path, learner):
    from joblib import parallel_config
    from sklearn.model_selection import cross_val_predict

    features, target = arrays(path, learner)
    jobs = 1 if IS_INTEL or learner.startswith(("knn", "forest", "boost")) else -1
    with parallel_config("threading"):
        said = cross_val_predict(estimator(learner), features, target, cv=folds(), n_jobs=jobs)
    print("accuracy", (said == target).mean())


def sweep(path):
    from sklearn.model_selection import GridSearchCV

    search = GridSearchCV(estimator("knn:k=5"), {"n_neighbors": range(1, 16)}, cv=folds())
    print("accuracy", search.fit(*arrays(path, "knn")).best_score_)


def fit_and_score(learner, fitted, parts, model, *saved_too):
    """Fit on the first part, save, and score every part."""
    fitted.fit(*parts[0])
    with Path(model).open("wb") as file:
        pickle.dump((fitted, *saved_too), file)
    for features, target in parts:
        said = fitted.predict(features)
        if learner == "linear":
            print("rmse", ((said - target) ** 2).mean() ** 0.5)
        else:
            print("accuracy", (said == target).mean())


def train(path, test, learner, model):
    if learner.startswith(("knn", "svm", "mlp")):  # Both files must be scaled alike.
        frames = read(path), read(test)
        features, target = coded(pd.concat(frames), learner)
        rows = len(frames[0])
        parts = [(features[:rows], target[:rows]), (features[rows:], target[rows:])]
    else:  # Every test file has every class, so the codes agree.
        parts = [arrays(path, learner), arrays(test, learner)]
    fit_and_score(learner, estimator(learner), parts, model)


def train_texts(path, test, learner, model):
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.naive_bayes import MultinomialNB

    words = CountVectorizer() if learner == "bayes" else TfidfVectorizer()
    parts = []
    for file, count in (path, words.fit_transform), (test, words.transform):
        frame = pd.read_csv(file, sep="\t", engine="pyarrow")
        parts.append((count(frame.pop("text")), pd.factorize(frame["label"], sort=True)[0]))
    fitted = MultinomialNB() if learner == "bayes" else estimator(learner)
    fit_and_score(learner, fitted, parts, model, words)


def train_sparse(path, test, learner, model):
    from sklearn.datasets import load_svmlight_files

    loaded = load_svmlight_files([path, test])
    for matrix in loaded[::2]:
        matrix.indices, matrix.indptr = matrix.indices.astype("i4"), matrix.indptr.astype("i4")
    fit_and_score(learner, estimator(learner), [loaded[:2], loaded[2:]], model)


def predict(path, model):
    features, target = arrays(path)
    said = pickle.loads(Path(model).read_bytes())[0].predict(features)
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
    job, *arguments = sys.argv[1 + IS_INTEL :]
    globals()[job](*arguments)
