"""`pirate-sim solve`: each seat's exact share of the win."""

from typing import Any

import click

from piratedsl.cli import options
from piratedsl.cli.loading import load_with_warnings
from piratedsl.output.formats import emit
from piratedsl.solver.limits import EXPLOITABILITY, LEAST_EXPLOITABILITY


@click.command()
@options.rules
@options.settings
@options.bot_list(
    help="The bot of the next seat, or - to leave that seat to the solver. Repeatable."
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
@click.option(
    "--exploitability",
    type=click.FloatRange(LEAST_EXPLOITABILITY, 0.5),
    default=EXPLOITABILITY,
    show_default=True,
    metavar="SHARE",
    help="With secrets, the most that a best reply may gain against the solution.",
)
@options.memory
@options.time_limit
@options.output_format
def command(
    source: str, settings: dict[str, str], strategy: int | None, output_format: str, **chosen: Any
) -> None:
    """Give each seat's exact share of the win, or the mean result of a solo game.

    Seats take the bots in order. A seat with none plays as well as can be against the others.

    \b
    Examples:
      pirate-sim solve --rules crows-nest --strategy
      pirate-sim solve --rules ship-deck --bot hold:at=7 --bot hold:at=9
      pirate-sim solve --rules ship-deck --bot - --bot my_bot.py
      pirate-sim solve --rules liars-dice --set dice=1
    """
    from piratedsl.solver.solve import solve

    rules = load_with_warnings(source, settings)
    emit(solve(rules, strategy=strategy or 0, progress=True, **chosen), output_format)
