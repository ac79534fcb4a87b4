"""What only a real process shows: imports, pipes, signals, locales and the uncompiled mode."""

import errno
import importlib
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import mlcli
from mlcli.cli.main import COMMANDS
from mlcli.io import bundled

PACKAGE = Path(mlcli.__file__).parent
MLCLI = [sys.executable, "-m", "mlcli"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and devices")


def run(*arguments, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*MLCLI, *arguments], env=os.environ | (env or {}), **options)


def imports(*arguments):
    lines = run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}, text=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_every_kernel_is_compiled():
    for path in PACKAGE.rglob("*_kernel.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        assert not importlib.import_module(name).__file__.endswith(".py"), name
    assert b"(compiled)" in run("--version").stdout


def test_no_import_that_is_not_needed():
    assert {"click", "numpy"} & imports("--help") == {"click"}
    heavy = {"scipy", "pandas", "pyarrow", "matplotlib", "numpy.random", "tabulate"}
    assert (heavy | {"numpy"}) & imports("crossval", "@iris", "--format", "json") == {"numpy"}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_ends_with_an_example(cli, command):
    example = cli(command, "--help").out.rpartition("Example")[2]
    assert f"mlcli {command}" in example


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("mlcli cr", "crossval"),
        ("mlcli train -l kn", "knn"),
        ("mlcli train x -f pc", "pca"),
    ],
)
def test_shell_completion(line, expected):
    words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    answer = run(env=words | {"_MLCLI_COMPLETE": "bash_complete"}, text=True)
    assert answer.stdout.split() == [f"plain,{expected}"]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
@pytest.mark.parametrize("line", ["train", "train @iris --test", "weka J48 -t", "grade a b"])
def test_file_names_are_offered(shell, line):
    place = "da" if shell == "fish" else str(line.count(" ") + 2)
    words = {"COMP_WORDS": f"mlcli {line} da", "COMP_CWORD": place}
    answer = run(env=words | {"_MLCLI_COMPLETE": f"{shell}_complete"}, text=True)
    assert answer.stdout.replace(",", " ").split()[:2] == ["file", "da"]


@pytest.fixture
def shell(tmp_path):
    """Keywords with which a shell starts in an empty folder, and finds this `mlcli`."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/mlcli").write_text(f'#!/bin/bash\nexec {shlex.join(MLCLI)} "$@"\n')
    (tmp_path / "bin/mlcli").chmod(0o755)
    path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
    return {"cwd": tmp_path, "env": os.environ | {"PATH": path, "HOME": str(tmp_path)}}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a recent bash")
def test_bash_completes_a_file_name_after_a_learner_s_options(shell, tmp_path):
    shutil.copy(bundled.FOLDER / "iris.arff", tmp_path / "flowers.arff")
    ours, theirs = os.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen(["bash", "--norc", "-i"], start_new_session=True, **streams, **shell):
        os.write(ours, b'eval "$(_MLCLI_COMPLETE=bash_source mlcli)"\n')
        os.write(ours, b"mlcli train -l knn:k=1 flo\t --test flo\t --metric correct >out; exit\n")
        os.close(theirs)
        with pytest.raises(OSError):  # when bash has left
            while select.select([ours], [], [], 60)[0]:
                os.read(ours, 4096)
    os.close(ours)
    assert (tmp_path / "out").read_text() == "150\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("line", "status", "out", "err"),
    [
        ("crossval @iris --metric correct 2>&- <&-", 0, "144\n", ""),
        ("train @iris -l logistic:iterations=1 -o m >/dev/null 2>/dev/full", 0, "", ""),
        ("crossval @iris --metric correct --require correct=1 2>/dev/full", 3, "144\n", ""),
        ("train @iris -l nothing 2>&-", 2, "", ""),
        ("2>/dev/full", 2, "", ""),
        ("convert @iris iris.csv <&- >&- 2>&-", 0, "", ""),
        ("info - <&-", 1, "", "standard input: bad file descriptor"),
        ("info @iris >&-", 1, "", "output: Bad file descriptor"),
        ("weka ZeroR -t @iris >&-", 1, "", "output: Bad file descriptor"),
        ("--version >&-", 1, "", "output: Bad file descriptor"),
        ("--help >/dev/full", 1, "", "output: No space left on device"),
    ],
)
def test_unusable_standard_streams(shell, line, status, out, err):
    done = subprocess.run(["bash", "-c", f"mlcli {line}"], capture_output=True, text=True, **shell)
    assert (done.returncode, done.stdout) == (status, out)
    assert done.stderr == (err and f"mlcli: error: {err}\n")


@posix_only
def test_output_that_is_cut_short_is_an_error_even_unbuffered(shell):
    line = "ulimit -f 1; PYTHONUNBUFFERED=1 mlcli train @soybean > out"
    done = subprocess.run(["bash", "-c", line], capture_output=True, **shell)
    assert (done.returncode, done.stderr) == (1, b"mlcli: error: output: File too large\n")


@posix_only
def test_help_into_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = run("--help", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("platform", "file", "status"), [("win32", None, 141), ("win32", "a?", 1), ("linux", None, 1)]
)
def test_an_invalid_argument_is_a_closed_pipe_on_windows(cli, monkeypatch, platform, file, status):
    def fail(_):
        monkeypatch.setattr(sys, "platform", platform)
        raise OSError(errno.EINVAL, "Invalid argument", file)

    monkeypatch.setattr("mlcli.cli.output._print", fail)
    assert cli("train", "@iris", "-o", "m").status == status
    assert Path("m").exists() == (status == 141)


def test_no_temporary_folder_is_left(tmp_path):
    """matplotlib makes one when it cannot write its own."""
    (tmp_path / "temporary").mkdir()
    (tmp_path / "file").touch()
    env = {"TMPDIR": str(tmp_path / "temporary"), "MPLCONFIGDIR": str(tmp_path / "file/folder")}
    assert run("rank", "@iris", "--plot", tmp_path / "a.svg", env=env).returncode == 0
    assert not list((tmp_path / "temporary").iterdir())


def test_the_version_counts_kernels_that_are_not_compiled(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "mlcli", ignore=shutil.ignore_patterns("arff_kernel.*.*"))
    kernels = len(list(PACKAGE.rglob("*_kernel.py")))
    said = run("--version", cwd=tmp_path, text=True).stdout
    assert said.endswith(f"(pure Python in 1 of {kernels} kernels)\n")


def test_output_ignores_locale_time_zone_and_threads():
    rows = "".join(
        f"2024-03-{day:02}T01:30:00,{'grön' if day < 9 else '赤'}\n" for day in range(1, 20)
    )
    outputs = [
        run("train", "-", "-j", jobs, input=f"when,färg\n{rows}".encode(), env=env).stdout
        for jobs, env in [("1", {"LC_ALL": "C", "PYTHONUTF8": "0"}), ("3", {"TZ": "Asia/Tokyo"})]
    ]
    assert outputs[0] == outputs[1]
    assert "when <= 2024-03-08 01:30:00: grön".encode() in outputs[0]


@posix_only
def test_a_closed_pipe_is_quiet_and_the_model_is_still_saved(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = run("train", "@iris", "-o", tmp_path / "m", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
    assert mlcli.load(tmp_path / "m").predictor.size == 5


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_an_error_and_leaves_no_model(tmp_path):
    with Path("/dev/full").open("wb") as full:
        done = run("train", "@iris", "-o", tmp_path / "m", stdout=full)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert done.stderr.startswith(b"mlcli: error: output: ")
    assert not list(tmp_path.iterdir())


@posix_only
def test_ctrl_c_is_quiet_and_keeps_the_old_model(tmp_path):
    (tmp_path / "m").write_text("old")
    os.mkfifo(tmp_path / "data")
    command = [*MLCLI, "train", "data", "-l", "forest:trees=100000", "-o", "m"]
    # Tests that run as a background job would hand down an ignored SIGINT.
    listening = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, **listening) as process:
        # Writing returns once the command has started reading.
        (tmp_path / "data").write_bytes((bundled.FOLDER / "segment.arff").read_bytes())
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read().strip()) == (130, b"")
    assert (tmp_path / "m").read_text() == "old"


@posix_only
def test_colour_only_on_a_terminal():
    def on_terminal(**env):
        ours, theirs = os.openpty()
        run("learners", "majority", stdout=theirs, env={"NO_COLOR": ""} | env)
        shown = os.read(ours, 4096)
        os.close(ours)
        os.close(theirs)
        return shown

    assert b"\x1b[" in on_terminal()
    assert b"\x1b[" not in on_terminal(NO_COLOR="1") + run("learners", "majority").stdout


@pytest.fixture(scope="module")
def uncompiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uncompiled")
    shutil.copytree(PACKAGE, folder / "mlcli", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    datasets = bundled.FOLDER
    shutil.copytree(datasets, folder / "mlcli" / "datasets", dirs_exist_ok=True)
    assert b"(pure Python)" in run("--version", cwd=folder).stdout
    return folder


@pytest.mark.parametrize(
    "arguments",
    [
        "train @iris --split 70/30",
        "train @vote --split 70/30 -l tree:laplace=true",
        "train @cpu --split 70/30 -l tree",
        "train @iris --split 70/30 -l forest:trees=3",
        "train @weather-numeric -l knn:k=3,votes=inverse",
        "crossval @iris --folds 2 -l knn:metric=manhattan",
        "compare @iris --folds 2 --repeats 1 -l oner -l bayes -l logistic",
        "train @iris -l perceptron:epochs=3",
        "train @iris -l rectangle",
        "train @cpu",
        "compare @iris --folds 2 --repeats 1 -l ripper -l part -l table",
        "train @cpu -l m5:rules=true,compat=weka",
        "train @iris -l adaboost:members=3,base=ripper,base.compat=weka",
        "rank @iris",
    ],
)
def test_pure_python_gives_the_same_output(uncompiled, arguments):
    slow, fast = (run(*arguments.split(), cwd=folder, text=True) for folder in (uncompiled, None))
    assert (slow.returncode, slow.stdout) == (0, fast.stdout), slow.stderr
    said = [line for line in slow.stderr.splitlines() if "C compiler" not in line]
    assert said == fast.stderr.splitlines()


def test_a_long_uncompiled_job_says_how_to_get_the_fast_mode(uncompiled):
    command = [*MLCLI, "crossval", "@segment", "--repeats", "100"]
    with subprocess.Popen(command, cwd=uncompiled, stderr=subprocess.PIPE) as process:
        said = process.stderr.readline()
        process.kill()
    assert b"install a C compiler" in said
