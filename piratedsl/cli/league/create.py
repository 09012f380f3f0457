"""`league init`."""

import shlex
from typing import Any

import click

from piratedsl.cli import options
from piratedsl.cli.league import shared


@click.command()
@shared.folder
@options.rules
@options.settings
@options.bots
@options.players
@click.option("--title", help="Shown on the site.")
@click.option(
    "--lineup-games", type=shared.COUNT, help="Games for each line-up.  [default: by the rules]"
)
@click.option("--start-seconds", type=float, help="For loading a bot.  [default: 5]")
@click.option(
    "--decision-seconds", type=float, help="For a decision, on average.  [default: 0.005]"
)
@click.option("--reserve-seconds", type=float, help="Time a bot can save up.  [default: 2]")
@click.option("--memory-megabytes", type=shared.COUNT, help="For each bot process.  [default: 512]")
@click.option("--bots-per-entrant", type=shared.COUNT, help="Bots playing at once.  [default: 3]")
@click.option("--uploads-per-hour", type=shared.COUNT, help="For each entrant.  [default: 30]")
@shared.trust_bots
def init(
    folder: str, source: str, settings: dict[str, str], bots: tuple[str, ...], **chosen: Any
) -> None:
    """Start a league in DIR.

    The rules are copied in, so later edits to their files change nothing. Each --bot is a house
    bot, and the house bots' mean is 1500. With none, the bundled bots that suit the game play.

    \b
    Example:
      pirate-sim league init club --rules crows-nest --title "Friday club"
    """
    from piratedsl.language.rules import load_rules
    from piratedsl.league.league import League

    given = {name: value for name, value in chosen.items() if value is not None}
    standings = League.create(folder, load_rules(source, settings), bots, **given).standings()
    shared.say(f"Started {standings.title} in {folder}.")
    shared.say(f"House bots: {', '.join(row.bot for row in standings.rows)}.")
    shared.say(f"Next: pirate-sim league invite {shlex.quote(folder)} NAME")
    shared.say(f"Then: pirate-sim league serve {shlex.quote(folder)}")
