"""`pirate-sim explain`: show the rules in force."""

import click

from piratedsl.cli import options
from piratedsl.cli.loading import load_with_warnings
from piratedsl.output.formats import emit


@click.command()
@options.rules
@options.settings
@options.players
@options.output_format
def command(source: str, settings: dict[str, str], players: int | None, output_format: str) -> None:
    """Show the rules in force, and what a bot sees of them.

    Each piece is shown with the file that it came from, after what differs from the parent.

    \b
    Example:
      pirate-sim explain --rules crows-nest --set rounds=3
    """
    from piratedsl.authoring.explain.explanation import explain

    rules = load_with_warnings(source, settings)
    emit(explain(rules, players=players), output_format)
