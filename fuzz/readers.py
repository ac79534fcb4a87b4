"""Feed damaged ARFF, CSV and LIBSVM files to the readers. Only `DataError` may come out.

    python fuzz/readers.py [--seconds 60] [--seed 1]

`make fuzz` runs this with bounds checks, so that a stray index is an exception. Whatever is
read is also written and read again, and must come back the same. A failing input is saved.
"""

import argparse
import gzip
import io
import random
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

from mlcli.core.errors import DataError, Note
from mlcli.io import arff_kernel, arff_reader, csv_parser, libsvm_reader
from mlcli.io.read import read
from mlcli.io.source import Text
from mlcli.io.write import write

HEADER = rb"""% comment
@relation 'a b'
@attribute x real [0,1]
@attribute "c d" {red,'deep blue','it\'s','?'}
@attribute s string
@attribute t date "yyyy-MM-dd'T'HH:mm:ss.SSSZ"
@attribute u date 'd MMM yy h a'
@data
"""
SEEDS = [
    (
        "arff",
        HEADER + b"1.5,red,'a\\nb',2020-01-02T03:04:05.006+0100,'1 May 99 3 PM',{2}\n?,?,?,?,?\n",
    ),
    ("arff", HEADER + b"{0 -1e-7, 1 'it\\'s', 2 \"\\u00e9\\101\"}, {0.5}\n{}\n{4 ?} % note\n"),
    (
        "arff",
        b"@attribute a real\n@attribute b {x,y}\n@data\n0.12345678901234567890123 x\n9e22,y,\n",
    ),
    (
        "csv",
        b'Title\n\n,x,"c",d\n0,1.5,"a,""b""\nc",2020-01-02\n1,NA,z,2021-03-04 05:06\n,,,\n2,3,z,\n',
    ),
    ("csv", b'sep=;\n"x";"d";"y"\n1.234,5;13/2/2020;"NA"\n2,5;1/2/2020;NA\n3 %;?;"1"\n'),
    ("csv", b"1 2.5 a\n3 4.5 b\n5 $6 a\n7 8 1\n"),
    ("libsvm", b"# note\n+1 qid:1 0:1.5 3:-2e3 # why\n-1\n\n+1\t2:nan 1:+.5\n-1 4:0\n"),
]
PIECES = [
    *(bytes([byte]) for byte in b"{}'\"\\%?,;:# \t\n\r\0\x1a\xff-+.eE09"),
    *(
        b"@data",
        b"@attribute",
        b" date ",
        b" string",
        b"1e999",
        b"9" * 25,
        b"\\u",
        b"\\777",
        b"nan",
    ),
    *(
        b"{}",
        b"''",
        b'""',
        "é山²٣".encode(),
        b"\xef\xbb\xbf",
        b"\xc2\xa0",
        b"yyyy",
        b"0000",
        b"inf",
    ),
]


def mutated(content: bytes, chance: random.Random) -> bytes:
    data = bytearray(content)
    # Most damage goes to the rows, or few inputs would get past the header.
    first = max(content.find(b"@data\n"), 0) if chance.random() < 0.7 else 0
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        at = chance.randint(min(first, len(data)), len(data))
        other = chance.randint(0, len(data))
        new = [chance.choice(PIECES), data[other : other + chance.randint(1, 30)], b""]
        removed = chance.choices([0, 1, 4, len(data)], [12, 8, 3, 1])[0]
        data[at : at + removed] = chance.choices(new, [4, 1, 1])[0]
    if chance.random() < 0.02:
        return gzip.compress(data)[: chance.choice([None, None, -1, -12])]
    return bytes(data)


def is_read(path: Path) -> bool:
    try:
        data = read(path)
    except DataError:
        return False
    out = io.BytesIO()
    write(data, out, "arff")
    back = arff_reader.read_arff(Text(out.getvalue(), "written"))
    assert back.names == data.names
    assert back.weights.tolist() == data.weights.tolist()
    for index, attribute in enumerate(data.attributes):
        # ARFF holds no fraction of a millisecond.
        if attribute.type != "date" or not (data.column(index) % 1 > 0).any():
            assert back.select([index]).to_rows() == data.select([index]).to_rows()
    return True


def checks_bounds() -> bool:
    """Count rows in a view that stops short of its buffer's line feed."""
    try:
        arff_kernel.count_rows(memoryview(b"1\n")[:1], 0, 1)
    except IndexError:
        return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if not checks_bounds():
        print("warning: this build has no bounds checks", file=sys.stderr)
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", Note)
    chance = random.Random(arguments.seed)
    folder = Path(tempfile.mkdtemp(prefix="mlcli-fuzz-"))
    corpus, runs, accepted = list(SEEDS), 0, 0
    deadline = time.monotonic() + arguments.seconds
    while time.monotonic() < deadline:
        suffix, content = chance.choice(corpus if chance.random() < 0.5 else SEEDS)
        path = folder / f"input.{suffix}"
        path.write_bytes(content := mutated(content, chance))
        arff_reader.PIECE_BYTES = csv_parser.PIECE_BYTES = chance.choice([10, 1 << 20, 1 << 20])
        libsvm_reader.PIECE_BYTES = arff_reader.PIECE_BYTES
        csv_parser.PIECE_BYTES_PER_COLUMN = 0
        runs += 1
        try:
            was_read = is_read(path)
        except Exception:
            traceback.print_exc()
            print(f"input {runs} failed, and is kept as {path}")
            return 1
        path.unlink()
        accepted += was_read
        if was_read and len(content) < 2000:
            corpus.append((suffix, content))
    folder.rmdir()
    print(f"{runs} inputs: {accepted} read, {runs - accepted} refused, none failed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
