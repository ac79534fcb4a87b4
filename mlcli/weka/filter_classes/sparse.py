"""The filters that change how rows are written: with their zeros, or without."""

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.sparse_table import SparseTable
from mlcli.weka.files import marked
from mlcli.weka.filter_declaration import Batch, FilterSetup, WekaFilter
from mlcli.weka.scheme import Inert

_PLAIN = "weka.filters.unsupervised.instance."


def _missing_as_zero(data: Dataset) -> Dataset:
    if any(each.type in ("string", "date") for each in data.attributes):
        raise data.error("NonSparseToSparse -M is not supported with strings or dates")
    table = SparseTable.holding(data.stored)
    block = table.block.with_values(np.nan_to_num(table.block.values))
    filled = SparseTable(block, table.dense_columns, np.nan_to_num(table.dense))
    return data.with_columns(data.attributes, filled, data.class_index)


def _sparse(setup: FilterSetup, batch: Batch) -> Batch:
    filled = map(_missing_as_zero, batch) if "-M" in setup.flags else batch
    return [marked(each, sparse_rows=True) for each in filled]


def _in_full(_: FilterSetup, batch: Batch) -> Batch:
    return [marked(each, sparse_rows=False) for each in batch]


NON_SPARSE_TO_SPARSE = WekaFilter(
    f"{_PLAIN}NonSparseToSparse", "", (Inert("-M"),), alone=_sparse, only_alone=["-M"]
)
SPARSE_TO_NON_SPARSE = WekaFilter(f"{_PLAIN}SparseToNonSparse", "", alone=_in_full)
