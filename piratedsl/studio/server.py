"""Starts the studio on this machine's loopback address."""

import logging
import os
import socket
import threading
import webbrowser
import zlib
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from waitress.server import create_server

from piratedsl import bundled
from piratedsl.errors import InputError
from piratedsl.language.files import SUFFIXES
from piratedsl.studio.api import Runners
from piratedsl.studio.app import create_app
from piratedsl.studio.folder import Folder
from piratedsl.text import printable, suggestion

_LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(20_000, 30_000)
_MOST_BODY_BYTES = 2**23
_THREADS = 16


def serve_studio(path: str | Path = ".", *, port: int | None = None, browser: bool = True) -> None:
    """Serve the studio until Ctrl-C: for a folder, a rule file in its folder, or a bundled game.

    It prints its address, and opens that in a `browser`. Port 0 means any that is free.
    """
    folder, file = _folder_and_file(Path(path))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with _listener(folder, port) as listener, closing(Runners()) as runners:
        server: Any = create_server(
            create_app(folder, runners),
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=_MOST_BODY_BYTES,
            channel_request_lookahead=1,  # to notice that the page no longer awaits an answer
            asyncore_use_poll=True,
            ident="piratedsl",
        )
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        address += f"#{quote(file)}" if file else ""
        print(f"The studio is at {address}", flush=True)
        print(printable(f"It saves in {folder.root}. Ctrl-C stops it."), flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        with closing(server):
            server.run()


def _folder_and_file(path: Path) -> tuple[Folder, str]:
    if path.is_dir():
        return Folder(path.resolve()), ""
    if str(path) in (games := bundled.rule_files()):
        return Folder(Path().resolve()), str(path)
    if path.suffix not in SUFFIXES:
        hint = suggestion(path.name, games)
        raise InputError(f"{path} is no folder, .yaml file or bundled game.\n{hint}")
    path = path.resolve()
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")
    folder = Folder(path.parent)
    folder.read(path.name)
    return folder, path.name


def _listener(folder: Folder, port: int | None) -> socket.socket:
    """A folder keeps its port, since a browser keeps unsaved text by address."""
    if port is None:
        usual = _USUAL_PORTS[zlib.crc32(os.fsencode(folder.root)) % len(_USUAL_PORTS)]
        with suppress(OSError):
            return socket.create_server((_LOOPBACK, usual))
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot listen on port {port}: {cause}") from None
