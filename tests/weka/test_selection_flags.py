import shlex

import pytest


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-S 'GreedyStepwise -R -N 2'",
        "-E 'ReliefFAttributeEval -W -K 3' -S 'Ranker -P 1 -T 0.1'",
        "-E ChiSquaredAttributeEval -S Ranker",
    ],
)
def test_a_saved_selection_prints_as_it_did(cli, flags):
    def model(*words):
        out = cli("weka", "AttributeSelectedClassifier", *words).out
        return out[out.index("AttributeSelectedClassifier:") : out.index("Size of the tree")]

    trained = model("-t", "@iris", "-no-cv", "-d", "m.model", *shlex.split(flags))
    assert model("-l", "m.model", "-T", "@iris") == trained


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("attributeSelection.PrincipalComponents -i @iris -O", "-O"),
        ("attributeSelection.PrincipalComponents -i @iris -x 3", "-x"),
        ("attributeSelection.PrincipalComponents -i @iris -s 'Ranker -T 0.1'", "-T"),
        ("CfsSubsetEval -i @iris -s Ranker", "needs BestFirst or GreedyStepwise"),
        ("ReliefFAttributeEval -i @iris -K 0", "neighbours must be"),
        ("attributeSelection.AttributeSelection -i @iris", "evaluator must come first"),
        ("AttributeSelectedClassifier -t @iris -E 'CorrelationAttributeEval -D'", "-D"),
        ("AttributeSelectedClassifier -t @iris -E WrapperSubsetEval", "not supported"),
    ],
)
def test_what_is_not_implemented_is_refused_by_name(cli, line, problem):
    run = cli("weka", *shlex.split(line))
    assert run.status == 2 and problem in run.err


def test_the_native_command_selects_the_same(cli):
    line = cli("weka", "--explain", "CfsSubsetEval", "-i", "@iris", "-s", "BestFirst").out
    out = cli(*shlex.split(line)[1:]).out
    assert "petallength" in out and "petalwidth" in out and "sepal" not in out
