"""`mlcli convert`."""

import click

from mlcli.cli.options import example, filter_option, jobs_option
from mlcli.cli.reading import reading_options
from mlcli.cli.writing import lossy_option, to_option
from mlcli.core.errors import UsageError
from mlcli.io.options import Format, ReadOptions


@click.command(
    "convert",
    epilog=example(
        "mlcli convert @iris iris.csv",
        "mlcli convert test.arff binned.arff -f discretize --fit-on train.arff",
    ),
)
@click.argument("source", metavar="IN")
@click.argument("path", metavar="OUT")
@filter_option
@click.option(
    "--fit-on", metavar="TRAIN", help="Fit the filters on this file, and write its header."
)
@to_option("by OUT's name; arff for -")
@lossy_option
@reading_options
@jobs_option
def command(
    source: str,
    path: str,
    filters: tuple[str, ...],
    fit_on: str | None,
    to: Format | None,
    lossy: bool,
    reading: ReadOptions,
) -> None:
    """Write IN as OUT, which is - for stdout or ends in .arff, .csv, .tsv, .libsvm or .parquet.

    The text formats may end in .gz as well.
    """
    from mlcli.filters.batch import filter_batch
    from mlcli.filters.catalogue import FILTERS
    from mlcli.io.atomic import check_outputs
    from mlcli.io.read import read
    from mlcli.io.write import fitting, format_of, save

    steps = [FILTERS.parse(spec) for spec in filters]
    for step in steps:
        if step.uses_class and fit_on is None:
            raise UsageError(
                f"{step.spec()} learns from the class, which would leak into any test on OUT; "
                "name the training rows with --fit-on TRAIN, or give -f to train or crossval"
            )
    check_outputs([path], [source, fit_on])
    format = to or ("arff" if path == "-" else format_of(path))
    data = train = read(fit_on or source, reading)
    if fit_on not in (None, source):
        from mlcli.io.later import read_later

        data = read_later(source, train, reading)
    filtered = filter_batch(steps, train, data, same_labels=format not in ("csv", "tsv"))
    save(filtered, path, [source, fit_on], format=to or fitting(format, filtered), lossy=lossy)
