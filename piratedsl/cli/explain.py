"""`pirate-sim explain`: show the rules in force."""

import click

from piratedsl.cli import options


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
    from piratedsl.authoring.explain import explain
    from piratedsl.language.rules import load_rules
    from piratedsl.output.formats import emit
    from piratedsl.text import printable

    rules = load_rules(source, settings)
    for warning in rules.warnings:
        click.echo(printable(f"warning: {warning}"), err=True)
    emit(explain(rules, players=players), output_format)
