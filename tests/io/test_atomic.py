import os
import signal
import subprocess
import sys

import pytest

from mlcli.core.errors import MlcliError
from mlcli.io.atomic import atomic_outputs, check_outputs

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and signals")


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_text("old")
    return tmp_path / "old"


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_changes_nothing(old, tmp_path, failure):
    with pytest.raises(type(failure)), atomic_outputs([old, tmp_path / "new"]) as files:
        files[0].write(b"half")
        raise failure
    assert contents(tmp_path) == {"old": "old"}


@posix
def test_sigterm_changes_nothing(old, tmp_path):
    script = (
        "import signal, sys; from mlcli.io.atomic import atomic_outputs\n"
        "assert 'numpy' not in sys.modules\n"
        "with atomic_outputs(sys.argv[1:]) as (f,):\n"
        "    f.write(b'x'); signal.raise_signal(signal.SIGTERM)"
    )
    assert subprocess.run([sys.executable, "-c", script, old]).returncode == -signal.SIGTERM
    assert contents(tmp_path) == {"old": "old"}


@posix
def test_links_and_permissions_are_kept(old, tmp_path):
    link, new, plain = tmp_path / "link", tmp_path / "new", tmp_path / "plain"
    link.symlink_to(old)
    old.chmod(0o640)
    plain.touch()
    with atomic_outputs([link, new, os.devnull]) as files:
        for file in files:
            file.write(b"new")
    assert (link.is_symlink(), old.read_text(), old.stat().st_mode & 0o777) == (True, "new", 0o640)
    assert new.stat().st_mode == plain.stat().st_mode


@posix
def test_a_named_pipe_is_written_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with atomic_outputs([tmp_path / "pipe"]) as (file,):
        file.write(b"rows")
    assert os.read(reader, 10) == b"rows"
    os.close(reader)


@posix
def test_refusals(old, tmp_path):
    (tmp_path / "soft").symlink_to(old)
    (tmp_path / "hard").hardlink_to(old)
    for names, mention in [
        *(([name], "also an input") for name in ("old", "soft", "hard")),
        (["nowhere/new"], "no folder"),
        (["."], "is a folder"),
        (["new", "new"], "two outputs"),
    ]:
        with pytest.raises(MlcliError, match=mention):
            check_outputs([tmp_path / name for name in names], [old])
