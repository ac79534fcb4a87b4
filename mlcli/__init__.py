"""Supervised learning on ARFF and CSV files, with WEKA's numbers."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from mlcli.api import crossval as crossval
    from mlcli.api import importance as importance
    from mlcli.api import read as read
    from mlcli.api import test as test
    from mlcli.api import train as train
    from mlcli.core.attribute import Attribute as Attribute
    from mlcli.core.dataset import Dataset as Dataset
    from mlcli.core.errors import DataError as DataError
    from mlcli.core.errors import MlcliError as MlcliError
    from mlcli.core.errors import Note as Note
    from mlcli.core.errors import UsageError as UsageError
    from mlcli.io.tables import from_arrays as from_arrays
    from mlcli.model.decision import Costs as Costs
    from mlcli.model.loading import load as load
    from mlcli.model.loading import restore as restore
    from mlcli.model.model import Model as Model

# Each name is imported when it is first used, so that the command line starts quickly.
_HOMES = {
    name: home
    for home, names in {
        "api": "read train test crossval importance",
        "core.attribute": "Attribute",
        "core.dataset": "Dataset",
        "core.errors": "DataError MlcliError Note UsageError",
        "io.tables": "from_arrays",
        "model.decision": "Costs",
        "model.loading": "load restore",
        "model.model": "Model",
    }.items()
    for name in names.split()
}


def __dir__() -> list[str]:
    return sorted(_HOMES)


if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'mlcli' has no attribute {name!r}")
        return getattr(import_module(f"mlcli.{_HOMES[name]}"), name)
