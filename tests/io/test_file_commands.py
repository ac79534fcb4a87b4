import io
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from mlcli.core.folds import folds
from mlcli.io.read import read

WEIGHTED = "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n1,a,{3}\n5,b\n"


def files():
    return sorted(path.name for path in Path().iterdir())


def counted(*tables):
    return Counter(tuple(row) for table in tables for row in table.to_rows())


def test_every_bundled_set_is_credited(cli):
    listed = {
        entry["name"]: entry for entry in cli("datasets", "--format", "json").json["datasets"]
    }
    assert (listed["@iris"]["rows"], listed["@soybean"]["classes"]) == (150, 19)
    assert all(e["description"] and e["source"] and e["licence"] for e in listed.values())
    assert "did you mean '@iris'" in cli("info", "@irs").err


def test_info_figures(cli):
    info = cli("info", "@weather-numeric", "--format", "json").json
    outlook, temperature = info["attributes"][:2]
    assert (info["rows"], info["class_counts"]) == (14, [9, 5])
    assert info["entropy"] == pytest.approx(0.940286)
    assert (outlook["distinct"], outlook["top"][0]) == (3, {"value": "sunny", "rows": 5})
    figures = [temperature[key] for key in ("min", "max", "distinct", "mean", "std")]
    assert figures == pytest.approx([64, 85, 12, 73.571429, 6.571667])
    assert not info["id_like"] + info["constant"] + info["gives_class_away"]


def test_info_counts_a_weight_as_repeated_rows(cli):
    Path("w.arff").write_text(WEIGHTED)
    x = cli("info", "w.arff", "--format", "json").json["attributes"][0]
    assert (x["mean"], x["std"]) == pytest.approx((2, np.std([1, 1, 1, 5], ddof=1)))


def test_info_points_out_trouble(cli):
    rows = [
        f"{i},n{i},7,{'pq'[i % 2]},{i % 2 + i / 100},{i % 3},{'ab'[i % 2]}\n" for i in range(30)
    ]
    Path("d.csv").write_text("id,name,same,word,score,noise,y\n" + "".join(rows))
    run = cli("info", "d.csv", "--format", "json")
    assert run.json["id_like"] == ["name"] and "'id' only numbers the rows" in run.err
    info = cli("info", "d.csv", "--numeric", "id", "--format", "json").json
    assert (info["id_like"], info["constant"]) == (["id", "name"], ["same"])
    assert (info["gives_class_away"], info["duplicate_rows"]) == (["word", "score"], 0)
    info = cli("info", "d.csv", "--ignore", "1-5", "--format", "json").json
    assert (info["duplicate_rows"], info["conflicting_rows"]) == (24, 3)


@pytest.mark.parametrize("format", ["text", "json", "csv", "markdown", "latex"])
@pytest.mark.parametrize("rows", ["", "?,?,?\n", "1e308,2020,a\n-1e308,?,?,{0}\n" * 10])
def test_info_on_degenerate_tables(cli, format, rows):
    Path("d.arff").write_text(
        f"@attribute x real\n@attribute d date y\n@attribute y {{a}}\n@data\n{rows}"
    )
    for target in ("x", "d", "y"):
        run = cli("info", "d.arff", "--format", format, "-c", target)
        assert (run.status, run.err) == (0, "")


@pytest.mark.parametrize("name", ["o.csv", "o.tsv", "o.arff", "o.csv.gz", "O.ARFF.GZ"])
def test_convert_reads_back(cli, name):
    assert cli("convert", "@soybean", name).status == 0
    assert read(name).to_rows() == read("@soybean").to_rows()


def test_convert_in_a_pipeline(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x;y\n1,5;a b\n")))
    assert cli("convert", "-", "-").out.endswith("@attribute y {'a b'}\n\n@data\n1.5,'a b'\n")


def test_convert_drops_nothing_unasked(cli):
    Path("w.arff").write_text(WEIGHTED)
    refused = cli("convert", "w.arff", "w.csv")
    assert (refused.status, "weights" in refused.err, files()) == (1, True, ["w.arff"])
    assert cli("convert", "w.arff", "./w.arff").status == 2
    assert cli("convert", "w.arff", "w.xlsx").status == 2
    assert cli("convert", "w.arff", "w.csv", "--lossy").status == 0
    assert Path("w.csv").read_text() == "x,y\n1,a\n5,b\n"


def test_filters_are_fitted_on_the_training_file(cli):
    Path("train.csv").write_text("x,c,y\n0,p,a\n10,q,b\n")
    Path("test.csv").write_text("y,c,x\nb,new,20\n")
    train, test = (
        cli("convert", name, "-", "-f", "normalize", "--fit-on", "train.csv").out.split("@data\n")
        for name in ("train.csv", "test.csv")
    )
    assert (test[0], test[1]) == (train[0], "2,?,b\n")
    refused = cli("convert", "@iris", "o.arff", "-f", "select")
    assert (refused.status, "--fit-on" in refused.err) == (2, True)


def test_split_puts_each_row_in_one_stratified_part(cli):
    assert cli("split", "@iris", "-o", "p", "--ratios", "60/20/20").status == 0
    parts = [read(f"p.{name}.arff") for name in ("train", "validation", "test")]
    assert counted(*parts) == counted(read("@iris"))
    assert [part.class_weights().tolist() for part in parts] == [[30] * 3, [10] * 3, [10] * 3]
    assert all(part.attributes == read("@iris").attributes for part in parts)


def test_split_writes_the_folds_of_crossval(cli):
    cli("split", "@iris", "--folds", 3, "--seed", 7, "-o", "p")
    iris = read("@iris")
    for number, (train, test) in enumerate(folds(iris, 3, 7), 1):
        assert read(f"p.fold{number}.train.arff").to_rows() == iris.take(train).to_rows()
        assert read(f"p.fold{number}.test.arff").to_rows() == iris.take(test).to_rows()


def test_split_keeps_groups_together_and_csv_as_csv(cli):
    Path("d.csv").write_text(
        "who,x,y\n" + "".join(f"p{i % 8},{i},{'ab'[i % 2]}\n" for i in range(40))
    )
    cli("split", "d.csv", "--ratios", "3/1", "--group", "who", "-o", "p")
    train, test = read("p.train.csv"), read("p.test.csv")
    assert set(train.attributes[0].values).isdisjoint(test.attributes[0].values)
    assert counted(train, test) == counted(read("d.csv"))


@pytest.mark.parametrize(
    ("first", "second", "stale"),
    [
        ([], ["--ratios", "70/30"], "p.validation.arff"),
        (["--folds", 3], ["--folds", 2], "p.fold3.test.arff"),
        (["--folds", 2], [], "p.fold1.test.arff"),
        ([], ["--to", "csv"], "p.test.arff"),
    ],
)
def test_split_leaves_no_stale_part(cli, first, second, stale):
    cli("split", "@iris", "-o", "p", *first)
    before = {name: Path(name).read_bytes() for name in files()}
    refused = cli("split", "@iris", "-o", "p", *second)
    assert (refused.status, stale in refused.err) == (2, True)
    assert cli("split", "@iris", "-o", "p", *first).status == 0
    assert {name: Path(name).read_bytes() for name in files()} == before


def test_split_never_replaces_its_input(cli):
    cli("convert", "@iris", "p.train.arff")
    assert cli("split", "p.train.arff", "-o", "p").status == 2
    assert (files(), len(read("p.train.arff"))) == (["p.train.arff"], 150)


def test_sparse_arff(cli):
    header = "@attribute x real\n@attribute c {a,b}\n@attribute s string\n@data\n"
    Path("in.arff").write_text(header + "0,a,first\n-2.5,b,'a b',{3}\n?,?,?\n")
    cli("convert", "in.arff", "out.arff", "--to", "sparse-arff")
    rows = Path("out.arff").read_text().partition("@data\n")[2]
    assert rows == "{2 first}\n{0 -2.5,1 b,2 'a b'},{3}\n{0 ?,1 ?,2 ?}\n"
    Path("zero.arff").write_text("@attribute x real\n@data\n0\n0,{2}\n")
    assert cli("convert", "zero.arff", "-", "--to", "sparse-arff").out.endswith("\n{}\n{},{2}\n")


def split_lines(cli, header, rows, *options):
    """Split in two, check that the parts mean what the whole did, and give their rows."""
    Path("all.csv").write_text("\n".join([header, *rows, ""]))
    assert cli("split", "all.csv", "--ratios", "1/1", "-o", "p", *options).status == 0
    cli("convert", "all.csv", "all.arff", *options)
    assert counted(read("p.train.csv"), read("p.test.csv")) == counted(read("all.arff"))
    parts = (Path(f"p.{part}.csv").read_text().splitlines()[1:] for part in ("train", "test"))
    return sorted(line for part in parts for line in part)


def test_split_keeps_the_cells_as_typed(cli):
    rows = [f'00{i},1.{i}0,{i}%,2{i}/01/2020,"{i},5",{i or "NA"},{i % 2}.0' for i in range(8)]
    assert split_lines(cli, "id,code,share,day,size,n,y", rows) == rows


def test_split_respells_what_a_part_would_leave_in_doubt(cli):
    dates = [f"1.{i}0,{day}/02/2020,a" for i, day in enumerate([1, 3, 4, 25])]
    assert split_lines(cli, "code,day,y", dates)[0] == "1.00,2020-02-01,a"
    sizes = ["01;1.500;a", "02;2.500;a", "03;3.500;a", "04;4,25;a"]
    assert split_lines(cli, "code;size;y", sizes)[0] == "01,1500,a"


def test_split_empties_the_cells_that_an_option_made_missing(cli):
    rows = ["1.10,a", "-999,a", "2.50,gone", "3.0,a"]
    options = "--missing", "-999", "--missing", "gone"
    assert split_lines(cli, "x,y", rows, *options) == [",a", "1.10,a", "2.50,", "3.0,a"]


@pytest.mark.parametrize("format", ["parquet", "libsvm"])
def test_split_writes_the_format_that_it_read(cli, format):
    cli("convert", "@iris", whole := f"iris.{format}")
    cli("split", whole, "--ratios", "2/1", "-o", "p")
    assert counted(read(f"p.train.{format}"), read(f"p.test.{format}")) == counted(read(whole))
