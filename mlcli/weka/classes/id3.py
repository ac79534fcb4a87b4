"""Id3, an add-on to WEKA 3.9.6."""

from mlcli.learners.tree.learner import Tree
from mlcli.learners.tree.outline import Outline
from mlcli.learners.tree.predictor import FittedTree
from mlcli.weka.declaration import Classifier
from mlcli.weka.setup import View
from mlcli.weka.trees import branch_text


def id3(_: Tree, tree: FittedTree, view: View) -> str:
    schema = view.schema
    outline = Outline(tree.nodes, schema)
    parts = ["Id3\n\n", f": {outline.answer(0)}" * (len(tree.nodes) == 1)]
    for branch in outline.branches():
        parts.append(f"\n{'|  ' * branch.depth}{branch_text(branch, all_digits=True)}")
        if outline.ends(branch):
            parts.append(f": {'null' if branch.node is None else outline.answer(branch.node)}")
    return "".join(parts)


CLASSIFIER = Classifier(
    "weka.classifiers.trees.Id3",
    "id3:min_gain=1e-6,empty=reject",
    id3,
    only_labels=True,
    takes_weights=False,
)
