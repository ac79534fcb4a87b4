"""DecisionStump: one binary test, with a branch for missing values."""

from mlcli.learners.tree.compat import DECISION_STUMP
from mlcli.learners.tree.learner import Tree
from mlcli.learners.tree.outline import Outline
from mlcli.learners.tree.predictor import FittedTree
from mlcli.weka.declaration import Classifier
from mlcli.weka.setup import View
from mlcli.weka.text import in_full
from mlcli.weka.trees import branch_text


def decision_stump(_: Tree, tree: FittedTree, view: View) -> str:
    schema = view.schema
    nodes, target = tree.nodes, schema[-1]
    outline = Outline(nodes, schema)
    ends = [(branch_text(each, all_digits=True), each.node or 0) for each in outline.branches_of(0)]
    if ends and len(schema[nodes.attribute[0]].values) == 1:
        # No row can differ from the only value, and WEKA shows the answer for missing there.
        ends[1] = ends[1][0], ends[2][1]
    ends = ends or [("always", 0)]

    def answer(node: int) -> str:
        return outline.answer(node) if target.is_nominal else in_full(nodes.answer[node])

    lines = ["Decision Stump", "", "Classifications", ""]
    lines += [f"{test} : {answer(node)}" for test, node in ends]
    if target.is_nominal:
        lines += ["", "Class distributions", ""]
        for test, node in ends:
            tally = nodes.tally(node)
            shares = (tally.get(k, 0) / nodes.weight[node] for k in range(len(target.values)))
            lines.append(test)
            lines.append("".join(f"{label}\t" for label in target.values))
            lines.append("".join(f"{in_full(share)}\t" for share in shares))
    return "\n".join([*lines, ""])


CLASSIFIER = Classifier(
    "weka.classifiers.trees.DecisionStump",
    DECISION_STUMP,
    decision_stump,
)
