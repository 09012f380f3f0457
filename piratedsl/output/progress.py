"""A progress bar on stderr, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

OnProgress: TypeAlias = Callable[[int, int | None], None]  # done, and the total if it is known


def no_progress(_done: int, _total: int | None) -> None:
    pass


@contextmanager
def progress_bar(unit: str, wanted: bool) -> Iterator[OnProgress]:
    """Yields `report(done, total)`. The bar counts `unit`s, and vanishes at the end."""
    if not (wanted and sys.stderr.isatty()):
        yield no_progress
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    from piratedsl.output.terminal import console

    columns = (BarColumn(), TextColumn("{task.description}", markup=False), TimeRemainingColumn())
    with Progress(
        *columns, console=console(sys.stderr), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("starting", total=None)

        def report(done: int, total: int | None) -> None:
            count = f"{done:,}" if total is None else f"{done:,} of {total:,}"
            bar.update(task, completed=done, total=total, description=f"{count} {unit}")

        yield report
