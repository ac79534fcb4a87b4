"""The data sets that come with mlcli, which users name as `@iris`."""

from pathlib import Path

from mlcli.core.errors import unknown

_PACKAGE = Path(__file__).parent.parent
# A wheel has the folder inside the package, and a checkout has it beside.
FOLDER = _PACKAGE / "datasets" if (_PACKAGE / "datasets").is_dir() else _PACKAGE.parent / "datasets"


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.arff"))


def locate(source: str) -> Path:
    """The file that a path or an `@name` stands for."""
    if not source.startswith("@"):
        return Path(source)
    name = source[1:].removesuffix(".arff")
    if name in names():
        return FOLDER / f"{name}.arff"
    if Path(source).exists():
        return Path(source)
    raise unknown("bundled data set", source, [f"@{name}" for name in names()])


def credits(name: str) -> dict[str, str]:
    """The `description`, `source` and `licence` given in the file's leading comments."""
    found = dict.fromkeys(("description", "source", "licence"), "")
    with locate(f"@{name}").open(encoding="utf-8") as file:
        for line in file:
            if not line.startswith("%"):
                break
            key, _, value = line[1:].strip().partition(": ")
            if key.lower() in found:
                found[key.lower()] = value
    return found
