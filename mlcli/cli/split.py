"""`mlcli split`."""

from collections.abc import Iterable
from itertools import chain

import click

from mlcli.cli.options import example, group_option, jobs_option, order_option, seed_option
from mlcli.cli.output import Output, output_options
from mlcli.cli.reading import reading_options
from mlcli.cli.writing import lossy_option, to_option
from mlcli.core.errors import UsageError
from mlcli.io.options import Format, ReadOptions

MOST_FOLDS = 10_000


@click.command(
    "split",
    epilog=example("mlcli split @iris --ratios 70/30 -o iris", "mlcli split @iris --folds 5 -o cv"),
)
@click.argument("source", metavar="DATA")
@click.option(
    "-o", "--output", "prefix", required=True, metavar="PREFIX", help="How the files' names start."
)
@click.option(
    "--ratios", metavar="A/B[/C]", help="Train/test, or train/validation/test.  [default: 50/25/25]"
)
@click.option(
    "--folds",
    "fold_count",
    type=click.IntRange(2, MOST_FOLDS),
    metavar="K",
    help="Write the folds of crossval, as PREFIX.fold1.train.arff, PREFIX.fold1.test.arff, ...",
)
@group_option
@order_option
@seed_option
@to_option("that of DATA")
@lossy_option
@reading_options
@output_options
@jobs_option
def command(
    source: str,
    prefix: str,
    ratios: str | None,
    fold_count: int | None,
    group: str | None,
    order: str | None,
    seed: int,
    to: Format | None,
    lossy: bool,
    reading: ReadOptions,
    output: Output,
) -> None:
    """Write PREFIX.train.arff, PREFIX.validation.arff and PREFIX.test.arff (or as DATA is).

    The rows are shuffled, and each part gets its share of every class; --order cuts in time.
    """
    from mlcli.core.arrays import Ints
    from mlcli.core.folds import folds, parse_ratios, parts
    from mlcli.core.roles import grouped_by, ordered_by
    from mlcli.io.losses import check_losses
    from mlcli.io.parts import fold_names, part_paths, write_parts
    from mlcli.io.read import open_file
    from mlcli.io.write import fitting, writer_for
    from mlcli.report.files import split_report

    if ratios is not None and fold_count:
        raise UsageError("give --ratios or --folds, not both")
    shares = parse_ratios("50/25/25" if ratios is None else ratios)
    file = open_file(source, reading)
    data = file.read(reading)
    grouped = ordered_by(grouped_by(data, group), order)
    if fold_count:
        names = fold_names(fold_count)
        rows: Iterable[Ints] = chain.from_iterable(folds(grouped, fold_count, seed))
        disjoint = [test for _, test in folds(grouped, fold_count, seed)]
        if order is not None:
            disjoint.append(next(folds(grouped, fold_count, seed))[0])
    else:
        names = ["train", "validation", "test"] if len(shares) == 3 else ["train", "test"]
        rows = disjoint = parts(grouped, shares, seed)
    format = to or fitting(file.format, data)
    paths = part_paths(prefix, names, format)
    output.protect([source], *paths)
    check_losses(data, format, lossy)
    if format in ("csv", "tsv") and file.format in ("csv", "tsv", "parquet"):
        from mlcli.io.as_typed import as_typed

        data, writer = as_typed(data, file, reading, disjoint, format)
    else:
        writer = writer_for(data, format)
    output.show(split_report(write_parts(data, paths, rows, writer, source), data))
