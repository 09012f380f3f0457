"""`pirate-sim odds`: the exact distribution of an expression after one turn."""

import click

from piratedsl.cli import options
from piratedsl.cli.loading import load_with_warnings
from piratedsl.cli.solve import memory_option


@click.command()
@options.rules
@options.settings
@click.option("--of", required=True, metavar="EXPRESSION", help="Such as 'booty >= 9'.")
@click.option(
    "--bot",
    metavar="SPEC[:key=value,...]",
    shell_complete=options.complete_bots,
    help="The bot that plays the turn.",
)
@click.option("--minimise", "--minimize", is_flag=True, help="With no bot: seek the lowest mean.")
@click.option("--exact", is_flag=True, help="Give fractions too.")
@options.players
@memory_option
@options.time_limit
@options.output_format
def command(
    source: str,
    settings: dict[str, str],
    of: str,
    bot: str | None,
    minimise: bool,
    exact: bool,
    players: int | None,
    memory: float,
    time_limit: float | None,
    output_format: str,
) -> None:
    """Give the exact odds of an expression at the end of the first turn.

    With no bot, the turn is played so as to make the expression's mean as high as can be.

    \b
    Examples:
      pirate-sim odds --rules ship-deck --of qualified --exact
      pirate-sim odds --rules mutiny --of booty --bot hold:at=11
    """
    from piratedsl.analysis.odds.distribution import odds
    from piratedsl.output.formats import emit

    rules = load_with_warnings(source, settings)
    found = odds(
        rules,
        of,
        bot,
        players=players,
        minimise=minimise,
        exact=exact,
        memory=memory,
        time_limit=time_limit,
        progress=True,
    )
    emit(found, output_format)
