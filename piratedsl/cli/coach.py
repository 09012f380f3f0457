"""`pirate-sim coach`: what a bot loses against perfect play, and why."""

import click

from piratedsl.cli import options
from piratedsl.cli.loading import load_with_warnings
from piratedsl.cli.solve import memory_option


@click.command()
@options.rules
@options.settings
@click.option(
    "--bot",
    required=True,
    metavar="SPEC[:key=value,...]",
    shell_complete=options.complete_bots,
    help="The bot to coach.",
)
@options.players
@click.option("--table", default=1, show_default=True, help="Where the players fill several.")
@click.option(
    "--habits", type=click.IntRange(0, 100), default=5, show_default=True, help="How many to list."
)
@memory_option
@options.time_limit
@options.output_format
def command(
    source: str,
    settings: dict[str, str],
    bot: str,
    players: int | None,
    table: int,
    habits: int,
    memory: float,
    time_limit: float | None,
    output_format: str,
) -> None:
    """Say exactly what a bot loses against perfect play, and list its costliest habits.

    \b
    Example:
      pirate-sim coach --rules crows-nest --bot hold:at=8
    """
    from piratedsl.analysis.coach.coaching import coach
    from piratedsl.output.formats import emit

    rules = load_with_warnings(source, settings)
    coaching = coach(
        rules,
        bot,
        players=players,
        table=table,
        habits=habits,
        memory=memory,
        time_limit=time_limit,
        progress=True,
    )
    emit(coaching, output_format)
