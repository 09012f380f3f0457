"""`pirate-sim solve`: each seat's exact share of the win."""

import click

from piratedsl.cli import options
from piratedsl.cli.loading import load_with_warnings
from piratedsl.solver.limits import MEMORY

memory_option = click.option(
    "--memory",
    type=click.FloatRange(min=0, min_open=True),
    default=MEMORY,
    show_default=True,
    metavar="GB",
    help="Refuse a game whose states need more than this.",
)


@click.command()
@options.rules
@options.settings
@click.option(
    "--bot",
    "bots",
    multiple=True,
    metavar="[LABEL=]SPEC[:key=value,...]",
    shell_complete=options.complete_bots,
    help="The bot of the next seat, or - to leave that seat to the solver. Repeatable.",
)
@options.players
@click.option(
    "--strategy",
    type=click.IntRange(1, 200),
    is_flag=False,
    flag_value=10,
    metavar="[ROWS]",
    help="Also give the solved play as a table, of 10 rows unless you say.",
)
@memory_option
@options.time_limit
@options.output_format
def command(
    source: str,
    settings: dict[str, str],
    bots: tuple[str, ...],
    players: int | None,
    strategy: int | None,
    memory: float,
    time_limit: float | None,
    output_format: str,
) -> None:
    """Give each seat's exact share of the win, or the mean result of a solo game.

    Seats take the bots in order. A seat with none plays as well as can be against the others.

    \b
    Examples:
      pirate-sim solve --rules crows-nest --strategy
      pirate-sim solve --rules ship-deck --bot hold:at=7 --bot hold:at=9
      pirate-sim solve --rules ship-deck --bot - --bot my_bot.py
    """
    from piratedsl.output.formats import emit
    from piratedsl.solver.solve import solve

    rules = load_with_warnings(source, settings)
    solution = solve(
        rules,
        bots,
        players=players,
        strategy=strategy or 0,
        memory=memory,
        time_limit=time_limit,
        progress=True,
    )
    emit(solution, output_format)
