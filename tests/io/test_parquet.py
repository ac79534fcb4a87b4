import datetime as dt
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mlcli.core.errors import DataError
from mlcli.core.limits import cell_limit
from mlcli.io.options import ReadOptions
from mlcli.io.read import read

ARFF = """@relation kinds
@attribute colour {unused,red,NA,'',Red,7}
@attribute none {a,b}
@attribute remark string
@attribute day date yyyy-MM-dd
@attribute y numeric
@data
7,?,007,2020-01-02,1
?,?,?,?,2
'',?,' a ',1901-01-01,1
red,?,'',2020-01-02,2
NA,?,1.10,2020-01-02,?
"""


def test_types_labels_and_their_order_survive(cli):
    Path("in.arff").write_text(ARFF)
    assert cli("convert", "in.arff", "out.parquet").status == 0
    before, after = read("in.arff"), read("out.parquet")
    assert after.to_rows() == before.to_rows()
    assert (after.name, after.task) == ("kinds", "regression")
    assert after.attributes[0] == before.attributes[0]
    assert [a.type for a in after.attributes] == [a.type for a in before.attributes]
    frame = pd.read_parquet("out.parquet")
    assert (frame.day[0], frame.remark[0]) == (pd.Timestamp(2020, 1, 2), "007")


def test_row_weights_are_a_loss(cli):
    Path("in.arff").write_text(ARFF + "red,a,x,?,1,{2}\n")
    assert "cannot hold the row weights" in cli("convert", "in.arff", "out.parquet").err
    assert not Path("out.parquet").exists()


def test_a_file_from_pandas(tmp_path):
    frame = pd.DataFrame({"id": [9, 4, 7, 1], "card": [2**60 + 1] * 4, "y": [0, 1, 1, 0]})
    frame.set_index("id").to_parquet(named := tmp_path / "named")
    frame.iloc[[2, 0, 1, 3]].to_parquet(shuffled := tmp_path / "shuffled")
    assert read(named).names == read(shuffled).names == ["id", "card", "y"]
    assert read(named).to_rows()[0] == [9, str(2**60 + 1), "0"]


def test_a_column_of_lists_can_be_ignored(tmp_path):
    table = pa.table({"tags": [[1], [2, 3]], "day": [dt.date(2020, 1, 2)] * 2, "y": ["a", "b"]})
    pq.write_table(table, path := tmp_path / "t.parquet", row_group_size=1)
    with pytest.raises(DataError, match=r"t\.parquet: column 'tags'.*--ignore"):
        read(path)
    data = read(path, ReadOptions(ignore=("tags",)))
    assert data.to_rows() == [[dt.datetime(2020, 1, 2), "a"], [dt.datetime(2020, 1, 2), "b"]]
    assert read(path, ReadOptions(None, like=data.attributes)).column(2).tolist() == [0, 1]


def test_damaged_and_oversized_files(cli, load):
    cli("convert", "@iris", "iris.parquet")
    with pytest.raises(DataError, match="damaged or cut short"):
        load(Path("iris.parquet").read_bytes()[:-9])
    with cell_limit(749), pytest.raises(DataError, match="150 x 5 cells"):
        read("iris.parquet")
