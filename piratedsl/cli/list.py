"""`pirate-sim list`: the games and bots that can be named without a path."""

import click

from piratedsl.cli import options
from piratedsl.output.formats import emit


@click.command()
@options.output_format
def command(output_format: str) -> None:
    """List the bundled games and bots.

    \b
    Example:
      pirate-sim list
    """
    from piratedsl.players.catalogue import catalogue

    emit(catalogue(), output_format)
