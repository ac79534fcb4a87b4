"""MultilayerPerceptron against output recorded from WEKA 3.9.6.

To record it again, with Java: python tests/weka/test_networks.py
"""

import re
import shlex
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RECORDED = HERE / "networks.txt"
LINES = [
    "-t @weather-numeric -N 5",
    "-t @weather-numeric -N 5 -H 2,1 -S 3 -V 20 -E 3 -B -C -I -R -D -resume -A",
    "-t @iris -L 0.3 -M 0.2 -N 500 -V 0 -S 0 -E 20 -H a",
    "-t @iris -N 1 -V 20 -x 2 -batch-size 5 -num-decimal-places 3",
    "-t @vote -N 40 -V 20 -E 2 -H 2 -x 3",
    "-t @cpu -N 20 -H 'o, 3, 2' -D -x 3",
    "-t @cpu -N 5 -H 0 -L 0.01 -C -x 2",
    "-t odd.arff -N 3 -x 2",
    "-t weighted-gaps.arff -N 3 -x 2",
]
WEIGHT = re.compile(r"(?m)^(    (?:Threshold|Node|Attrib).*    )(\S+)$")


@pytest.mark.parametrize("line", LINES)
def test_output_is_identical_but_for_the_last_digits_of_weights(cli, monkeypatch, line):
    """Java's exp and C's differ in the last bit now and then, and WEKA prints every digit."""
    monkeypatch.chdir(HERE / "data")
    theirs = RECORDED.read_text().partition(f"#### {line}\n")[2].partition("#### ")[0]
    ours = cli("weka", "MultilayerPerceptron", *shlex.split(line)).out
    ours = re.sub(r"(?m)^(Time taken.*: ).*( seconds)$", r"\g<1>0\2", ours)
    assert theirs and WEIGHT.sub(r"\1", ours) == WEIGHT.sub(r"\1", theirs)
    found, expected = ([float(m[2]) for m in WEIGHT.finditer(text)] for text in (ours, theirs))
    assert found == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("flags", ["-G", "-L 2", "-M 1.5", "-V 100", "-E 0", "-H 3,0", "-S -1"])
def test_what_weka_would_ignore_or_open_a_window_for_is_refused(cli, flags):
    result = cli("weka", "MultilayerPerceptron", "-t", "@iris", *flags.split())
    assert result.status == 2 and flags[:2] in result.err


if __name__ == "__main__":
    from record import weka

    RECORDED.write_text("".join(f"#### {x}\n{weka(f'MultilayerPerceptron {x}')}" for x in LINES))
