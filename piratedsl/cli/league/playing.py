"""The commands that enter bots, play their games and show the results."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from piratedsl.cli import options
from piratedsl.cli.league import shared
from piratedsl.output.formats import emit

if TYPE_CHECKING:
    from piratedsl.league.client.remote_league import RemoteLeague

_place = click.argument("place", metavar="DIR|URL")


def _remote(place: str, token: str | None = None) -> "RemoteLeague | None":
    from piratedsl.league.client.remote_league import RemoteLeague

    return None if Path(place).exists() else RemoteLeague(place, token)


@click.command()
@_place
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--name", help="The bot's name. Use it again to replace the bot.  [default: FILE's]")
@click.option("--token", envvar="PIRATEDSL_TOKEN", show_envvar=True, help="Yours, with a URL.")
@click.option("--entrant", help="With a DIR, whose bot it is.  [default: the organiser's]")
@shared.trust_bots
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
        submission = shared.league_in(place, trust_bots).submit(file, name, entrant=entrant)
    if submission.warning:
        shared.say(f"warning: {submission.warning}", err=True)
    if submission.accepted or output_format != "table":
        emit(submission, output_format)
    if not submission.accepted:
        shared.say(str(submission), err=True)
        raise SystemExit(2 if submission.state == "rejected" else 1)


@click.command()
@shared.folder
@click.option("--games", type=shared.COUNT, help="Games in all.  [default: each line-up's share]")
@options.jobs
@options.scheduler
@shared.trust_bots
@options.output_format
def run(folder: str, trust_bots: bool, output_format: str, **chosen: Any) -> None:
    """Play the games that are missing, and show the standings.

    It can be stopped at any moment: the next run goes on from there.

    \b
    Example:
      pirate-sim league run club --games 100000
    """
    emit(shared.league_in(folder, trust_bots).run(**chosen, progress=True), output_format)


@click.command()
@_place
@options.output_format
def standings(place: str, output_format: str) -> None:
    """Show the ratings.

    \b
    Example:
      pirate-sim league standings club --format csv
    """
    emit((_remote(place) or shared.league_in(place)).standings(), output_format)


@click.command()
@shared.folder
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets others in.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks one."
)
@click.option("--public-url", metavar="URL", help="The address that a reverse proxy gives it.")
@options.jobs
@options.scheduler
@shared.trust_bots
def serve(folder: str, trust_bots: bool, **chosen: Any) -> None:
    """Serve the league's site, and play submissions as they arrive.

    \b
    Example:
      pirate-sim league serve club --port 8000
    """
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    league = shared.league_in(folder, trust_bots)
    league.serve(**chosen, ready=lambda url: shared.say(f"Serving {folder} at {url}"))


COMMANDS = (submit, run, standings, serve)
