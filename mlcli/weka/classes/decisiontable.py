"""DecisionTable: a look-up table on the attributes that a search finds."""

import numpy as np

from mlcli.core.columns import listed_columns
from mlcli.core.learner import Schema
from mlcli.learners.rules.table import Table
from mlcli.learners.rules.table_predictor import FittedTable
from mlcli.weka.declaration import Classifier
from mlcli.weka.scheme import Inert, Nested, Switch, Value
from mlcli.weka.searches import BEST_FIRST, GREEDY_STEPWISE, search_text, start_text
from mlcli.weka.setup import View
from mlcli.weka.text import in_full

_MEASURES = {"acc": "accuracy", "rmse": "rmse", "mae": "mae", "auc": "roc_area"}


def _listing_order(table: FittedTable) -> list[int]:
    """That of Java's hash table, backwards."""
    places = np.arange(len(table.keys))
    hashes = places @ np.where(table.keys, 5 * table.keys, 13) + 13 * len(places)
    order: list[int] = np.argsort(hashes % int(1.5 * table.rows), kind="stable")[::-1].tolist()
    return order


def _cells_text(table: FittedTable, schema: Schema) -> str:
    *columns, target = binned = table.binned_schema(schema)
    width = 1 + max(len(text) for each in binned for text in (each.name, *each.values))
    head = "".join(each.name.ljust(width) for each in columns) + f"{target.name}  "
    line = "=" * (len(head) + 10)
    lines = ["\nRules:", line, head, line]
    for cell in _listing_order(table):
        codes, output = zip(columns, table.keys[:, cell], strict=True), table.outputs[cell]
        key = "".join((each.values[code - 1] if code else "?").ljust(width) for each, code in codes)
        lines.append(
            key + (target.values[output.argmax()] if target.values else in_full(output[0]))
        )
    return "\n".join([*lines, line, "\n"])


def decision_table(learner: Table, table: FittedTable, view: View) -> str:
    schema = view.schema
    names = [each.name for each in schema]
    if sorted(view.given.reading.columns or view.given.names) == sorted(names):
        names = list(view.given.reading.columns or view.given.names)
    position = {name: place for place, name in enumerate(names)}
    class_at, start = position[schema[-1].name], None
    if learner.start:
        start = start_text(sorted(listed_columns(names, learner.start)), class_at)
    elif learner.direction == "backward" and learner.search == "best_first":
        start = start_text([*(i for i in range(len(names)) if i != class_at), 0], class_at)
    chosen = [position[schema[index].name] + 1 for index in (*table.attributes.tolist(), -1)]
    folds = f"{learner.folds} fold" if learner.folds else "leave one out"
    return (
        f"Decision Table:\n\nNumber of training instances: {table.rows}\n"
        f"Number of Rules : {table.size}\n"
        f"Non matches covered by {'IB1' if learner.unmatched == 'nearest' else 'Majority class'}.\n"
        f"{search_text(learner.options(), start, table.merit, table.evaluated)}"
        f"Evaluation (for feature selection): CV ({folds}) \n"
        f"Feature set: {','.join(map(str, chosen))}"
    ) + (f"\n{_cells_text(table, schema)}" if "-R" in view.flags else "")


CLASSIFIER = Classifier(
    "weka.classifiers.rules.DecisionTable",
    "table:bins=10,memory=1,compat=weka",
    decision_table,
    (
        Value("-X", "folds", words={"1": None}),
        Value(
            "-E",
            "measure",
            "acc|rmse|mae|auc",
            _MEASURES,
            only=True,
            when=lambda options: options["measure"] != "auto",
        ),
        Switch("-I", "unmatched", "nearest"),
        Inert("-R"),
        Nested("-S", "search", (BEST_FIRST, GREEDY_STEPWISE)),
    ),
)
