"""`pirate-sim compare`: set variants of a game side by side."""

from pathlib import Path
from typing import Any

import click

from piratedsl.cli import options
from piratedsl.cli.loading import warn_about
from piratedsl.output.formats import emit
from piratedsl.solver.limits import COMPARE_MEMORY


def _sweep(_ctx: click.Context, _param: object, given: tuple[str, ...]) -> dict[str, str]:
    sweep = {name.strip(): values for name, _, values in (each.partition("=") for each in given)}
    if not all("=" in each for each in given):
        raise click.BadParameter("write NAME=A..B or NAME=A,B,C, such as rolls=2..6")
    if len(sweep) < len(given):
        raise click.BadParameter("a parameter is swept twice")
    return sweep


@click.command()
@click.argument("sources", metavar="RULES...", nargs=-1, required=True)
@click.option(
    "--sweep",
    multiple=True,
    metavar="NAME=A..B",
    callback=_sweep,
    help="Try each value of a parameter, or of players; also NAME=A,B,C. Repeatable.",
)
@options.settings
@click.option(
    "--of", multiple=True, metavar="EXPRESSION", help="Show its spread after a turn. Repeatable."
)
@click.option(
    "--final", multiple=True, metavar="EXPRESSION", help="Likewise, for each player at the end."
)
@click.option("--bot", metavar="SPEC", help="The strong player.  [default: made from the rules]")
@click.option("--simulate", is_flag=True, help="Do not try to solve the games.")
@options.players
@click.option("--games", type=int, help="Games of each variant.  [default: by the rules]")
@options.seconds
@options.shared_effort
@options.seed
@options.jobs
@options.time_limit
@options.gigabytes(type=float, default=COMPARE_MEMORY, help="For solving a game.")
@click.option("--html", type=click.Path(path_type=Path), metavar="FILE", help="Also write charts.")
@options.output_format
def command(
    sources: tuple[str, ...],
    settings: dict[str, str],
    html: Path | None,
    output_format: str,
    **chosen: Any,
) -> None:
    """Set rule files side by side: fairness, depth, length and suspense.

    No bot is needed. Small games are solved, and others are played by expert, which learns them.

    \b
    Examples:
      pirate-sim compare ship-deck my-house-rule.yaml --html report.html
      pirate-sim compare ship-deck --sweep rolls=2..6 --of booty
      pirate-sim compare buccaneer-bones --sweep players=2..4 --seconds 60
    """
    from piratedsl.analysis.compare.run import compare
    from piratedsl.language.rules import load_rules
    from piratedsl.output.files import check_writable, write_whole

    if html:
        check_writable(html)
    loaded = [load_rules(source, settings) for source in sources]
    warn_about(*loaded)
    comparison = compare(loaded, progress=True, **chosen)
    if html:
        write_whole(html, comparison.to_html())
    if output_format == "csv":
        click.echo(f"seed {comparison.seed}", err=True)
    emit(comparison, output_format)
