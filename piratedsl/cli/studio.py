"""`pirate-sim studio`: write a house rule in the browser."""

import click


@click.command()
@click.argument("path", default=".", metavar="[FILE or FOLDER]", type=click.Path())
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="0 takes any free port.  [default: the same one for a folder each time]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(path: str, port: int | None, no_browser: bool) -> None:
    """Write a house rule in the browser, see its odds as you type, and play it.

    The page is served to this machine only, and saves rule files in the folder.

    \b
    Examples:
      pirate-sim studio
      pirate-sim studio lucky-seven.yaml
      pirate-sim studio buccaneer-bones    # a new variant of a bundled game
    """
    from piratedsl.studio.server import serve_studio

    serve_studio(path, port=port, browser=not no_browser)
