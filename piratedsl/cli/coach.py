"""`pirate-sim coach`: what a bot loses against perfect play, and why."""

from typing import Any

import click

from piratedsl.cli import options
from piratedsl.cli.loading import load_with_warnings
from piratedsl.output.formats import emit


@click.command()
@options.rules
@options.settings
@options.bot(required=True, help="The bot to coach.")
@options.players
@click.option("--table", default=1, show_default=True, help="Where the players fill several.")
@click.option(
    "--habits", type=click.IntRange(0, 100), default=5, show_default=True, help="How many to list."
)
@click.option("--estimate", is_flag=True, help="Play beside expert, and do not try to solve.")
@click.option(
    "--against",
    default="expert",
    show_default=True,
    metavar="expert[:key=value,...]",
    help="The yardstick of an estimate.",
)
@click.option(
    "--games", type=click.IntRange(min=1), help="For an estimate.  [default: up to 4,000]"
)
@options.memory
@options.time_limit
@options.output_format
def command(source: str, settings: dict[str, str], output_format: str, **chosen: Any) -> None:
    """Say what a bot loses against the best play, and list its costliest habits.

    In a game that is too large to solve, it gives an estimate against the expert bot.
    In a game with secrets, it says how far the bot can be exploited, and where.

    \b
    Examples:
      pirate-sim coach --rules crows-nest --bot hold:at=8
      pirate-sim coach --rules buccaneer-bones --players 2 --bot navigator
    """
    from piratedsl.analysis.coach.coaching import coach

    rules = load_with_warnings(source, settings)
    emit(coach(rules, progress=True, **chosen), output_format)
