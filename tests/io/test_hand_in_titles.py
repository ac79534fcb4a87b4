import pytest


@pytest.mark.parametrize(
    ("above", "below"), [("My predictions,\n,\n", ""), ("Key,Value\n", ""), ("```csv\n", "```\n")]
)
def test_lines_around_a_hand_in_are_skipped(cli, tmp_path, above, below):
    (tmp_path / "test.csv").write_text("id,x,y\n17,1.5,yes\n12,2.5,no\n15,3.5,no\n")
    (tmp_path / "ann.csv").write_text(f"{above}id,prediction\n12,no\n15,yes\n17,yes\n{below}")
    assert "ann.csv,predictions,3,2," in cli("grade", "test.csv", "ann.csv", "--format", "csv").out
