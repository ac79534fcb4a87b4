"""Shell completion: wherever click has no word to offer, the shell offers file names."""

from click.shell_completion import (
    BashComplete,
    CompletionItem,
    FishComplete,
    ShellComplete,
    ZshComplete,
    add_completion_class,
)


class _OrFiles(ShellComplete):
    """Marking the parameters that take files would not do: bash cuts `knn:k=3` into five words,
    and click then takes them for the arguments."""

    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        return super().get_completions(args, incomplete) or [CompletionItem(incomplete, "file")]


def complete_file_names() -> None:
    for shell in (BashComplete, ZshComplete, FishComplete):
        add_completion_class(type(shell.__name__, (_OrFiles, shell), {}))
