"""`submissions.py FOLDER COUNT` writes that many different models of the credit data."""

import sys
from itertools import cycle
from pathlib import Path

import mlcli
from mlcli.core.folds import parts

folder, data = Path(sys.argv[1]), mlcli.read("@credit-g")
folder.mkdir()
learners = cycle(["tree", "knn:k=5", "bayes", "logistic", "id3"])
for seed, learner in zip(range(int(sys.argv[2])), learners, strict=False):
    rows = parts(data, [70, 30], seed)[0]
    mlcli.train(data.take(rows), learner).save(folder / f"{seed}.model")
