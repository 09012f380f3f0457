"""`pirate-sim league`: a standing tournament that strangers can submit bots to."""

import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from piratedsl.cli import options
from piratedsl.text import printable

if TYPE_CHECKING:
    from piratedsl.league.client import RemoteLeague
    from piratedsl.league.league import League
    from piratedsl.output.formats import Result

_COUNT = click.IntRange(min=1)
_folder = click.argument("folder", metavar="DIR")
_place = click.argument("place", metavar="DIR|URL")
_scheduler = click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
_trust_bots = click.option(
    "--trust-bots", is_flag=True, help="Turn isolation off: bots can do whatever you can."
)


def _open(folder: str, trust_bots: bool = False) -> "League":
    from piratedsl.league.league import League

    return League(folder, trust_bots=trust_bots)


def _remote(place: str, token: str | None = None) -> "RemoteLeague | None":
    from piratedsl.league.client import RemoteLeague, is_url

    return RemoteLeague(place, token) if is_url(place) else None


def _emit(result: "Result", output_format: str) -> None:
    from piratedsl.output.formats import emit

    emit(result, output_format)


def _say(words: str) -> None:
    click.echo(printable(words))


@click.group()
def command() -> None:
    """Run a league that strangers can submit bots to.

    \b
    Example:
      pirate-sim league init club --rules crows-nest
      pirate-sim league invite club Anne
      pirate-sim league serve club
    """


@command.command()
@_folder
@options.rules
@options.settings
@options.bots
@options.players
@click.option("--title", help="Shown on the site.")
@click.option(
    "--lineup-games", type=_COUNT, help="Games for each line-up.  [default: by the rules]"
)
@click.option("--start-seconds", type=float, help="For loading a bot.  [default: 5]")
@click.option(
    "--decision-seconds", type=float, help="For a decision, on average.  [default: 0.005]"
)
@click.option("--reserve-seconds", type=float, help="Time a bot can save up.  [default: 2]")
@click.option("--memory-megabytes", type=_COUNT, help="For each bot process.  [default: 512]")
@click.option("--bots-per-entrant", type=_COUNT, help="Bots playing at once.  [default: 3]")
@click.option("--uploads-per-hour", type=_COUNT, help="For each entrant.  [default: 30]")
@_trust_bots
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
    _say(f"Started {standings.title} in {folder}.")
    _say(f"House bots: {', '.join(row.bot for row in standings.rows)}.")
    _say(f"Next: pirate-sim league invite {shlex.quote(folder)} NAME")
    _say(f"Then: pirate-sim league serve {shlex.quote(folder)}")


@command.command()
@_place
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--name", help="The bot's name. Use it again to replace the bot.  [default: FILE's]")
@click.option("--token", envvar="PIRATEDSL_TOKEN", show_envvar=True, help="Yours, with a URL.")
@click.option("--entrant", help="With a DIR, whose bot it is.  [default: the organiser's]")
@_trust_bots
@options.output_format
def submit(
    place: str,
    file: Path,
    name: str | None,
    token: str | None,
    entrant: str | None,
    trust_bots: bool,
    output_format: str,
) -> None:
    """Enter a bot, or a new version of one.

    It is tried first. If it fails, the reason is shown and any earlier version plays on.

    \b
    Examples:
      pirate-sim league submit club my_bot.py --name Polly
      pirate-sim league submit https://example.org/league my_bot.py --token TOKEN
    """
    if remote := _remote(place, token):
        if entrant or trust_bots:
            raise click.UsageError("--entrant and --trust-bots go with a DIR, not with a URL")
        submission = remote.submit(file, name)
    else:
        submission = _open(place, trust_bots).submit(file, name, entrant=entrant)
    if submission.accepted or output_format != "table":
        _emit(submission, output_format)
    if not submission.accepted:
        click.echo(printable(str(submission)), err=True)
        raise SystemExit(2 if submission.state == "rejected" else 1)


@command.command()
@_folder
@click.option("--games", type=_COUNT, help="Games in all.  [default: each line-up's share]")
@options.jobs
@_scheduler
@_trust_bots
@options.output_format
def run(folder: str, trust_bots: bool, output_format: str, **chosen: Any) -> None:
    """Play the games that are missing, and show the standings.

    It can be stopped at any moment: the next run goes on from there.

    \b
    Example:
      pirate-sim league run club --games 100000
    """
    _emit(_open(folder, trust_bots).run(**chosen, progress=True), output_format)


@command.command()
@_place
@options.output_format
def standings(place: str, output_format: str) -> None:
    """Show the ratings.

    \b
    Example:
      pirate-sim league standings club --format csv
    """
    _emit((_remote(place) or _open(place)).standings(), output_format)


@command.command()
@_folder
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets others in.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks one."
)
@click.option("--public-url", metavar="URL", help="The address that a reverse proxy gives it.")
@options.jobs
@_scheduler
@_trust_bots
def serve(folder: str, trust_bots: bool, **chosen: Any) -> None:
    """Serve the league's site, and play submissions as they arrive.

    \b
    Example:
      pirate-sim league serve club --port 8000
    """
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    _open(folder, trust_bots).serve(**chosen, ready=lambda url: _say(f"Serving {folder} at {url}"))


@command.command()
@_folder
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@options.output_format
def invite(folder: str, names: tuple[str, ...], output_format: str) -> None:
    """Add entrants, and show their tokens this once.

    Inviting an entrant again replaces their token.

    \b
    Example:
      pirate-sim league invite club Anne Mary --format csv
    """
    _emit(_open(folder).invite(*names), output_format)


@command.command()
@_folder
@options.output_format
def entrants(folder: str, output_format: str) -> None:
    """List the entrants and their bots.

    \b
    Example:
      pirate-sim league entrants club
    """
    _emit(_open(folder).entrants(), output_format)


@command.command()
@_folder
@click.argument("entrant")
def revoke(folder: str, entrant: str) -> None:
    """Stop an entrant's token from working. Their bots play on.

    \b
    Example:
      pirate-sim league revoke club Anne
    """
    _open(folder).revoke(entrant)
    _say(f"The token of {entrant} no longer works.")


@command.command()
@_folder
@click.argument("bot")
def withdraw(folder: str, bot: str) -> None:
    """Take a bot out of play. Its games stop counting.

    \b
    Example:
      pirate-sim league withdraw club Polly
    """
    _open(folder).withdraw(bot)
    _say(f"{bot} is withdrawn.")


@command.command()
@_folder
@click.option("--sources", is_flag=True, help="Include each version's code.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["csv", "json"]),
    default="csv",
    show_default=True,
)
def export(folder: str, sources: bool, output_format: str) -> None:
    """Print every version of every bot, with its entrant and rating.

    \b
    Example:
      pirate-sim league export club > marks.csv
    """
    _emit(_open(folder).export(sources=sources), output_format)


@command.command()
@_folder
@click.argument("copy", metavar="NEW_DIR")
def backup(folder: str, copy: str) -> None:
    """Copy the league, even while it is served. The copy is a league too.

    \b
    Example:
      pirate-sim league backup club club-friday
    """
    _open(folder).back_up(copy)
    _say(f"Copied {folder} to {copy}.")
