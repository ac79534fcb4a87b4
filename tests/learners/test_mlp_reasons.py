"""What a network says of its answers."""

import re

import numpy as np
import pytest

import mlcli


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", ["hidden=0", "hidden=8x4,activation=sigmoid", "hidden=8"])
def test_a_words_effect_is_the_log_odds_that_go_with_it(tmp_path, options):
    def texts(*rows):
        (tmp_path / "m.csv").write_text("text,y\n" + "".join(f"{t},{y}\n" for t, y in rows))
        return tmp_path / "m.csv"

    rows = [
        (f"it was {w} on day {i}", y) for i in range(15) for w, y in [("fun", "a"), ("sad", "b")]
    ]
    model = mlcli.train(mlcli.read(texts(*rows)), f"mlp:{options}")
    asked = mlcli.read(texts(("it was fun", "a"), ("it was", "a")), like=model)
    log_odds = np.log(model.probabilities(asked)) @ [1, -1]
    said = re.match(r"score of a over b: text:fun \((\S+)\)", model.explain(asked)[0])
    assert float(said[1]) == pytest.approx(log_odds[0] - log_odds[1], rel=0.01)
    assert re.search(r"Most telling for b .*\n.*text:sad", str(model))
