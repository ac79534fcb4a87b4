"""From a class's name to the job that it stands for, and from the job to its output."""

import re
import sys
import textwrap
from collections.abc import Sequence
from importlib import import_module

from mlcli.core.errors import UsageError
from mlcli.weka.classifiers import CLASSIFIERS
from mlcli.weka.filters import WEKA_FILTERS
from mlcli.weka.flags import HelpWanted, resolve, short_name
from mlcli.weka.job import STANDARD_OUTPUT, Job, Output

_SELECTING = (
    "AttributeSelection",
    "CfsSubsetEval",
    "ChiSquaredAttributeEval",
    "CorrelationAttributeEval",
    "GainRatioAttributeEval",
    "InfoGainAttributeEval",
    "PrincipalComponents",
    "ReliefFAttributeEval",
    "SymmetricalUncertAttributeEval",
)
# Each job's module is imported when it is asked for.
JOBS = {
    **dict.fromkeys(CLASSIFIERS, "classify:Classify"),
    **dict.fromkeys(WEKA_FILTERS, "filtering:Filtering"),
    **{f"weka.attributeSelection.{name}": "selection:SelectAttributes" for name in _SELECTING},
    "weka.core.converters.ArffSaver": "savers:ArffSaver",
    "weka.core.converters.CSVLoader": "loaders:CsvLoader",
    "weka.core.converters.CSVSaver": "savers:CsvSaver",
    "weka.core.converters.LibSVMLoader": "loaders:LibsvmLoader",
    "weka.core.converters.LibSVMSaver": "savers:LibsvmSaver",
    "weka.core.converters.TextDirectoryLoader": "loaders:TextDirectoryLoader",
    "weka.core.Instances": "tools:Instances",
}


def class_summaries() -> list[tuple[str, str]]:
    """The short names, by package."""
    packages: dict[str, dict[str, None]] = {}
    for name in JOBS:
        packages.setdefault(name.split(".")[1], {})[short_name(name)] = None
    return [(f"weka.{package}", ", ".join(names)) for package, names in packages.items()]


def run(words: Sequence[str], explain: bool) -> None:
    words = words[1:] if words[0] == "weka.Run" else words
    if not words or words[0].startswith("-"):
        found = f", not {words[0]}; Java's own flags have no place here" if words else ""
        raise UsageError(f"the name of a WEKA class must come first{found}")
    if re.search(r"\b(clusterers|associations)\.|^(SimpleKMeans|EM|Apriori|FPGrowth)$", words[0]):
        raise UsageError(
            f"{words[0]} is not supported: clustering and association rules are outside mlcli, "
            "which is for supervised learning"
        )
    name = resolve(words[0], JOBS)
    module, _, job_class = JOBS[name].partition(":")
    try:
        job: Job = getattr(import_module(f"mlcli.weka.{module}"), job_class)(name, words[1:])
    except HelpWanted as wanted:
        usage = str(wanted).replace(" ", "\0").replace("\0[", " [")
        text = textwrap.fill(usage, 100, subsequent_indent="  ", break_on_hyphens=False)
        print(text.replace("\0", " "))
        return
    if explain:
        print(*job.explain(), sep="\n")
        return
    if files := [path for path in job.outputs if path != STANDARD_OUTPUT]:
        from mlcli.io.atomic import check_outputs

        check_outputs(files, job.inputs)
    _deliver(job.run())


def _deliver(output: Output) -> None:
    """Files first, all or none, so that a reader who leaves early loses nobody a model."""
    if files := {path: write for path, write in output.writers if path != STANDARD_OUTPUT}:
        from mlcli.io.atomic import atomic_outputs

        with atomic_outputs(list(files)) as opened:
            for file, write in zip(opened, files.values(), strict=True):
                write(file)
    for path, write in output.writers:
        if path == STANDARD_OUTPUT:
            write(sys.stdout.buffer)
