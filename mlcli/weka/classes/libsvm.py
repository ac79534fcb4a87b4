"""LibSVM, an add-on of WEKA's. Its flags set the native machine, so the figures are our own."""

from mlcli.learners.svm.learner import Svm
from mlcli.learners.svm.predictor import FittedSvm
from mlcli.weka.declaration import Classifier
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import Inert, Options, Refused, Switch, Value, as_double
from mlcli.weka.setup import View


class _ModelPath(Inert):
    """Where LIBSVM would write its own model. The Explorer always copies it, as a folder."""

    @property
    def argument(self) -> str:
        return "PATH"

    def read(self, text: str, flags: Flags) -> Options:
        return {}


def libsvm(_: Svm, fitted: FittedSvm, view: View) -> str:
    head = f"LibSVM, by mlcli's svm: {fitted.summary(view.schema)}\n"
    return "\n".join([head, *fitted.describe(view.schema), ""])


def _check(flags: Flags) -> None:
    if flags.number("-S", 0) not in (0, 3):
        raise flags.error("-S must be 0 (C-SVC) or 3 (epsilon-SVR); the others are not supported")


CLASSIFIER = Classifier(
    "weka.classifiers.functions.LibSVM",
    "svm:kernel=rbf,gamma=columns,offset=0,scale=none,calibrate=false,tolerance=0.001",
    libsvm,
    (
        Inert("-S", "0"),
        Value("-K", "kernel", "0|1|2", {"0": "linear", "1": "poly", "2": "rbf"}, only=True),
        Value("-D", "degree"),
        Value("-G", "gamma", "X", {"0.0": "columns"}),
        Value("-R", "offset", "X", text=as_double),
        Inert("-N", "0.5"),
        Inert("-M", "40.0"),
        Value("-C", "c", "X", text=as_double),
        Value("-E", "tolerance", "X", text=as_double),
        Value("-P", "epsilon", "X", text=as_double),
        Inert("-H"),
        Switch("-Z", "scale", "range"),
        Refused("-J", "nominal values as numbers"),
        Refused("-V", "no replacing of missing values"),
        Refused("-W", "class weights", "WEIGHTS"),
        Switch("-B", "calibrate"),
        _ModelPath("-model"),
        Value("-seed", "seed", "SEED"),
    ),
    _check,
)
