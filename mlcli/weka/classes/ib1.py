"""IB1, an add-on to WEKA 3.9.6: the nearest neighbour. Equally near ones vote, as in IBk."""

from mlcli.weka.declaration import Classifier

CLASSIFIER = Classifier(
    "weka.classifiers.lazy.IB1", "knn:compat=weka", lambda *_: "IB1 classifier", takes_weights=False
)
