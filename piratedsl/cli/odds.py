"""`pirate-sim odds`: the exact distribution of an expression after one turn."""

from typing import Any

import click

from piratedsl.cli import options
from piratedsl.cli.loading import load_with_warnings
from piratedsl.output.formats import emit


@click.command()
@options.rules
@options.settings
@click.option("--of", required=True, metavar="EXPRESSION", help="Such as 'booty >= 9'.")
@options.bot(help="The bot that plays the turn.")
@click.option("--minimise", "--minimize", is_flag=True, help="With no bot: seek the lowest mean.")
@click.option("--exact", is_flag=True, help="Give fractions too.")
@options.players
@options.memory
@options.time_limit
@options.output_format
def command(source: str, settings: dict[str, str], output_format: str, **chosen: Any) -> None:
    """Give the exact odds of an expression at the end of the first turn.

    With no bot, the turn is played so as to make the expression's mean as high as can be.

    \b
    Examples:
      pirate-sim odds --rules ship-deck --of qualified --exact
      pirate-sim odds --rules mutiny --of booty --bot hold:at=11
    """
    from piratedsl.analysis.odds.distribution import odds

    rules = load_with_warnings(source, settings)
    emit(odds(rules, progress=True, **chosen), output_format)
