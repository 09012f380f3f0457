"""`pirate-sim check`: find the problems of rule files and bots."""

import click

from piratedsl.cli import options
from piratedsl.text import printable


@click.command()
@click.argument("files", nargs=-1, metavar="FILE...")
@click.option("--rules", "source", metavar="RULES", help="The game that the bots play.")
@options.settings
@click.option("--players", type=click.IntRange(min=1), help="Only this many.  [default: each]")
@options.output_format
def command(
    files: tuple[str, ...],
    source: str | None,
    settings: dict[str, str],
    players: int | None,
    output_format: str,
) -> None:
    """Find the problems of rule files or bots.

    A rule file is checked for every number of players, played at random to find dead ends, endless
    turns and rules that never fire, and held to its own examples. A bot plays a few hundred games.

    \b
    Examples:
      pirate-sim check my-rules.yaml
      pirate-sim check my_bot.py --rules crows-nest
    """
    from piratedsl.authoring.check.findings import check
    from piratedsl.output.formats import emit

    result = check(*files, rules=source, settings=settings, players=players)
    if output_format == "table":
        for finding in result.findings:
            click.echo(printable(f"{finding}\n"), err=True)
        click.echo(printable(result.summary()))
    else:
        emit(result, output_format)
    if not result.ok:
        raise SystemExit(2)
