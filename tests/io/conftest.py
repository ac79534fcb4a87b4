import pytest

from mlcli.io.options import ReadOptions
from mlcli.io.read import read


@pytest.fixture
def load(tmp_path):
    """Read text or bytes as if from a file of this name."""

    def load(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, ReadOptions(**options))

    return load
