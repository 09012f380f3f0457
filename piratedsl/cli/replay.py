"""`pirate-sim replay`: retell recorded games."""

import click

from piratedsl.cli import options
from piratedsl.output.formats import emit


@click.command()
@click.argument("record")
@click.option("--game", type=int, help="Only this game of the record, from 1.  [default: all]")
@options.output_format
def command(record: str, game: int | None, output_format: str) -> None:
    """Retell a recorded game, roll by roll and rule by rule.

    A record holds its own rules, and needs no bots. `play` and `tourney --record` write them.

    \b
    Example:
      pirate-sim replay games.yaml
    """
    from piratedsl.records.replay import replay

    emit(replay(record, game), output_format)
