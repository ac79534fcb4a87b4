"""Training rows are noticed however they are held."""

from dataclasses import replace

import numpy as np
import pytest

import mlcli
from mlcli.model.origin import Origin, Traces


def wide(path, rows):
    header = "".join(f"@attribute a{j} numeric\n" for j in range(300))
    cells = "".join(f"{{{i % 150} {i + 1},{150 + i % 7} 1,300 {'xy'[i % 2]}}}\n" for i in rows)
    path.write_text(f"@relation r\n{header}@attribute c {{x,y}}\n@data\n{cells}")
    return mlcli.read(path)


def held_dense(data):
    return mlcli.Dataset(data.attributes, data.cells)


@pytest.mark.parametrize("trained", [held_dense, lambda data: data])
@pytest.mark.parametrize("tested", [held_dense, lambda data: data])
def test_sparse_and_dense_rows_are_the_same_rows(tmp_path, trained, tested):
    mlcli.train(trained(wide(tmp_path / "a.arff", range(60))), "majority").save(tmp_path / "m")
    origin = mlcli.load(tmp_path / "m").origin
    for rows, count in (range(60), 60), (range(30, 70), 30), (range(60, 120), 0):
        data = wide(tmp_path / "b.arff", rows)
        assert data.sparse is not None
        assert origin.trained_rows(tested(data)) == count


def test_the_hashes_that_format_1_saved_of_a_wide_sparse_file(tmp_path):
    data = wide(tmp_path / "a.arff", range(4))
    sha256 = "35f1901aec9c719754e1c41c2228f22539570636db09477d4682ce418c6b394d"
    sketch = [2793559399236041094, 4327296024157434966, 5067509336698677899, 6489602755618168433]
    origin = Origin("r", 4, 1, Traces(sha256, np.empty(0, np.int64)))
    assert origin.trained_rows(data) == 4
    whole = wide(tmp_path / "b.arff", range(60))
    traces = Origin.of(held_dense(whole)).traces()
    assert set(sketch) <= set(traces.sketch.tolist())
    origin = replace(origin, rows=60, training=Traces("", traces.sketch))
    assert origin.trained_rows(whole.take(np.arange(40, dtype=np.int32))) == 40
