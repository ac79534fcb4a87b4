import pytest
from tables import table

from mlcli.core.align import align, match_names
from mlcli.core.errors import DataError, Note

TRAIN = table([(1.0, "red", "yes"), (2.0, "blue", "no")], ["size", "colour", "ok"])


def aligned(rows, names):
    return align(table(rows, names), TRAIN.attributes, TRAIN.class_index)


def test_order_extra_columns_and_letter_case_do_not_matter():
    data = aligned([("No", 7.0, "blue", 3.0)], ["OK", "extra", "colour", "Size"])
    assert data.attributes == TRAIN.attributes
    assert data.to_rows() == [[3.0, "blue", "no"]]


def test_letter_case_is_kept_where_it_tells_names_apart():
    assert match_names(["s", "S"], ["s"]) == [0, None]
    assert match_names(["Ab"], ["ab", "AB"]) == [None]


def test_unseen_values_are_counted_and_are_not_missing():
    with pytest.warns(Note, match="2 cells hold values not seen in training"):
        data = aligned([(1.0, "green", "maybe"), (1.0, None, "no")], TRAIN.names)
    assert data.to_rows() == [[1.0, "green", "maybe"], [1.0, None, "no"]]
    assert data.class_attribute.values == ("yes", "no", "maybe")


def test_the_class_may_be_absent_but_not_an_attribute():
    assert aligned([(1.0, "red")], ["size", "colour"]).to_rows() == [[1.0, "red", None]]
    with pytest.raises(DataError, match="needs the attribute 'colour'"):
        aligned([(1.0, "no")], ["size", "ok"])


def test_numbers_and_labels_that_spell_them():
    coded = table([("01", "a"), ("2", "b")])
    assert align(table([(2.0, "a"), (1.0, "b")]), coded.attributes, 1).cells[0].tolist() == [1, 0]
    assert aligned([("2.5", "red", "no")], TRAIN.names).cells[0, 0] == 2.5
    with pytest.raises(DataError, match="'size' was numeric in training, but holds 'big'"):
        aligned([("big", "red", "no")], TRAIN.names)
