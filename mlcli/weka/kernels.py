"""What SMO and SMOreg share: WEKA's kernels and scalings, as flags and as text."""

from mlcli.core.learner import Schema
from mlcli.learners.svm.kernels import Kernel
from mlcli.learners.svm.learner import Svm
from mlcli.learners.svm.predictor import FittedSvm
from mlcli.learners.svm.weka.scaling import column_order
from mlcli.weka.scheme import Inert, Nested, Options, Part, Switch, Value, as_double
from mlcli.weka.text import aligned, in_full, rounded

PACKAGE = "weka.classifiers.functions.supportVector"
RECIPE = "svm:kernel=poly,gamma=1,degree=1,offset=0,scale=range,tolerance=0.001,compat=weka"

_CACHE = (Value("-C", "cache"), Inert("-output-debug-info"))
_POLY_FLAGS = (Value("-E", "degree", "X", text=as_double), Switch("-L", "offset", 1.0), *_CACHE)
COST = Value("-C", "c", "X", text=as_double)
SCALE = Value("-N", "scale", "0|1|2", {"0": "range", "1": "standard", "2": "none"}, only=True)
KERNEL = Nested(
    "-K",
    "kernel",
    (
        Part(f"{PACKAGE}.PolyKernel", {"kernel": "poly", "normalise": False}, _POLY_FLAGS),
        Part(f"{PACKAGE}.NormalizedPolyKernel", {"kernel": "poly", "normalise": True}, _POLY_FLAGS),
        Part(
            f"{PACKAGE}.RBFKernel",
            {"kernel": "rbf", "gamma": 0.01},
            (*_CACHE, Value("-G", "gamma", "X", text=as_double)),
        ),
    ),
)


def without_counts(svm: Svm) -> Options:
    """The cache is there for its printed counts, but it also decides an RBF value's last bit."""
    return {} if svm.kernel == "rbf" else {"cache": -1}


def kernel_text(kernel: Kernel) -> str:
    if kernel.name == "rbf":
        return f"RBF Kernel: K(x,y) = exp(-{in_full(kernel.gamma)}*(x-y)^2)"
    power, lower = f"^{in_full(kernel.degree)}", " with lower order" * bool(kernel.offset)
    if kernel.normalised:
        xy, xx, yy = (
            (f"(<{pair}>+1)" if lower else f"<{pair}>") + power for pair in ("x,y", "x,x", "y,y")
        )
        return f"Normalized Poly Kernel{lower}: K(x,y) = {xy}/({xx}*{yy})^(1/2)"
    if kernel.degree == 1:
        return f"Linear Kernel{lower}: K(x,y) = <x,y>" + " + 1" * bool(lower)
    return f"Poly Kernel{lower}: K(x,y) = {'(<x,y> + 1)' if lower else '<x,y>'}{power}"


def input_names(svm: Svm, fitted: FittedSvm, schema: Schema) -> list[str]:
    """In WEKA's order."""
    scaled = {"range": "(normalized) ", "standard": "(standardized) "}.get(svm.scale, "")
    names = fitted.space.inputs.names(schema)
    return [scaled + names[column] for column in column_order(fitted.space)]


def signed_term(number: float) -> str:
    return f" - {aligned(-number, 12, 4)}" if number < 0 else f" + {aligned(number, 12, 4)}"


def work_text(fitted: FittedSvm, machine: int) -> str:
    assert fitted.weka is not None
    computed, hits = int(fitted.weka.evaluations[machine]), int(fitted.weka.hits[machine])
    text = f"Number of kernel evaluations: {computed}"
    if computed <= 0:
        return text
    return f"{text} ({rounded(100 * (1 - computed / (computed + hits)), 3)}% cached)"


def in_training_order(fitted: FittedSvm, machine: int) -> list[tuple[int, int, float]]:
    """For each support vector: its place among the machine's rows, its number, and its beta."""
    assert fitted.weka is not None
    table = fitted.machines.coefficients
    cells = slice(table.starts[machine], table.starts[machine + 1])
    columns = fitted.weka.places, table.indices, table.values
    return sorted(zip(*(column[cells].tolist() for column in columns), strict=True))
