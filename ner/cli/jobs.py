"""What the commands that run on Spark share: their common arguments, and a display of progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

InputsArgument = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="Files, folders or globs, on disk or at s3://.")
]
OutputOption = Annotated[
    str, typer.Option("--output", "-o", metavar="URI", help="A folder, on disk or at s3://.")
]
ModelOption = Annotated[
    str | None, typer.Option("--model", metavar="BUNDLE", help="A bundle to use in place of the default one.")
]
MasterOption = Annotated[
    str | None,
    typer.Option(
        "--master", metavar="URL", help="Where Spark runs: all local cores, or as spark-submit says."
    ),
]
SettingsOption = Annotated[
    str | None, typer.Option("--settings", metavar="FILE", help="A TOML file of settings. Flags override it.")
]


@contextmanager
def shown_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Progress on standard error: a bar for each step in a terminal, and a line for each tenth in a log."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bars = Progress(*columns, console=console, refresh_per_second=2, disable=not console.is_terminal)
    bar_of: dict[str, TaskID] = {}
    logged: set[tuple[str, int]] = set()

    def show(step: str, done: int, total: int) -> None:
        if step not in bar_of:
            bar_of[step] = bars.add_task(step)
        bars.update(bar_of[step], completed=done, total=total)
        if bars.disable and (tenth := (step, 10 * done // total)) not in logged:
            logged.add(tenth)
            typer.echo(f"{step}: {done:,} of {total:,}", err=True)

    with bars:
        yield show
