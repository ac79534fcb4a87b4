"""CostSensitiveClassifier: costs as row weights, or answers of least expected cost."""

from dataclasses import dataclass, replace

from mlcli.core.learner import Learner
from mlcli.weka.costs import inline_matrix, matrix_text, read_matrix
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import Inert, Options, Refused
from mlcli.weka.setup import Setup, View


@dataclass(frozen=True)
class _Matrix(Inert):
    argument: str = ""

    def read(self, text: str, flags: Flags) -> Options:
        return {}


def _with_costs(setup: Setup) -> Setup:
    flags = setup.flags
    flags.exclusive("-C", "-cost-matrix")
    if "-C" in flags:
        matrix = read_matrix(flags.given["-C"])
    else:
        matrix = inline_matrix(flags.need("-cost-matrix", "a cost file with -C, or the matrix"))
    return replace(setup, seed=setup.inner.seed, costs=matrix, reweight="-M" not in flags)


def cost_sensitive(_: Learner, __: object, view: View) -> str:
    assert view.costs is not None
    # The spelling is WEKA's.
    method = "minimized expected misclasification cost"
    if view.setup.reweight:
        method = "reweighted training instances"
    inner = view.unwrapped()
    matrix = matrix_text(view.costs.for_labels(view.schema[-1].values))
    return (
        f"CostSensitiveClassifier using {method}\n\n{inner.trained().command()}\n\n"
        f"Classifier Model\n{inner.text()}\n\nCost Matrix\n{matrix}"
    )


CLASSIFIER = Classifier(
    "weka.classifiers.meta.CostSensitiveClassifier",
    "",
    cost_sensitive,
    (
        Inert("-M"),
        _Matrix("-C", argument="FILE"),
        _Matrix("-cost-matrix", argument='"[0 1; 5 0]"'),
        Refused("-N", "a folder of cost files; name the file with -C", "FOLDER"),
        Inert("-S", "1"),
        Holds("-W", "", "ZeroR"),
    ),
    finish=_with_costs,
    graph=lambda _, __, view: view.unwrapped().drawn(),
    outermost=True,
)
