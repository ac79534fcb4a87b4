"""Reports that list files: the bundled data sets, and the parts of a split."""

from collections.abc import Mapping
from typing import Any

from mlcli.core.dataset import Dataset
from mlcli.io import bundled
from mlcli.io.read import read
from mlcli.report.document import Block, Report, Table


def _table(entries: list[dict[str, Any]], *keys: str) -> Table:
    return Table(keys, [[entry[key] for key in keys] for entry in entries])


def datasets_report(names: list[str], with_credits: bool) -> Report:
    entries = []
    for name in names:
        data = read(f"@{name}")
        entries.append(
            {
                "name": f"@{name}",
                "rows": len(data),
                "attributes": len(data.attributes),
                "classes": len(data.class_attribute.values) or None,
                "task": data.task,
                **bundled.credits(name),
            }
        )
    blocks: list[Block] = [_table(entries, "name", "rows", "attributes", "classes", "description")]
    if with_credits:
        blocks += [f"{e['name']}: {e['source']} Licence: {e['licence']}" for e in entries]
    else:
        blocks.append("`mlcli datasets NAME` gives a data set's source and licence.")
    return Report(blocks, {"datasets": entries}, _table(entries, *entries[0]))


def split_report(sizes: Mapping[str, int], data: Dataset) -> Report:
    entries = [{"file": path, "rows": rows} for path, rows in sizes.items()]
    return Report([_table(entries, "file", "rows")], {"rows": len(data), "parts": entries})
