"""`pirate-sim league`: a standing tournament that strangers can submit bots to."""

import click

from piratedsl.cli.league import admin, course, playing
from piratedsl.cli.league.create import init


@click.group(commands=[init, *playing.COMMANDS, *course.COMMANDS, *admin.COMMANDS])
def command() -> None:
    """Run a league that strangers can submit bots to.

    \b
    Example:
      pirate-sim league init club --rules crows-nest
      pirate-sim league invite club Anne
      pirate-sim league serve club
    """
