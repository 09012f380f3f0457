"""The process that bots' processes are forked from.

It knows the rules and has their code compiled, which makes a fresh process cheap. It is never
given an environment, a seed or a bot, so a child inherits nothing that is worth stealing.
"""

import contextlib
import gc
import os
import signal
import socket
import struct
from collections.abc import Callable
from typing import Any

from piratedsl.league.isolation.channel import Channel, ClosedError

NUMBER = struct.Struct("<q")
FORK = 0  # any other request is the id of a child to end
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def main(control: socket.socket) -> None:
    channel = Channel(control)
    with contextlib.suppress(ClosedError):
        setup = channel.receive_json()
        try:
            host = _prepare(setup)
        except Exception as error:
            channel.send_json({"problem": str(error) or repr(error)})
            return
        channel.send_json({})
        if setup["forks"]:
            _serve(control, host)
        else:
            host(control)


def _prepare(setup: dict[str, Any]) -> Callable[[socket.socket], None]:
    os.environ.update(_ONE_THREAD, PIRATEDSL_CACHE=setup["cache"])
    from piratedsl.language.rules import Rules
    from piratedsl.league.isolation.bot_process import BotHost
    from piratedsl.league.isolation.sandbox import Sandbox

    bots = BotHost(Rules.from_bundle(setup["rules"]), setup["players"])
    sandbox = Sandbox() if setup["isolated"] else None
    os.environ.clear()
    gc.freeze()

    def host(end: socket.socket) -> None:
        channel = Channel(end)
        try:
            if sandbox:
                sandbox.enter(setup["memory"], keep=end.fileno())
        except Exception as error:
            channel.send_json({"problem": str(error) or repr(error)})
            return
        channel.send_json({})
        bots.serve(channel)

    return host


def _serve(control: socket.socket, host: Callable[[socket.socket], None]) -> None:
    # A child is reaped only on request, so until then its id cannot pass to another process.
    children: set[int] = set()
    try:
        while True:
            request, descriptors, _, _ = socket.recv_fds(control, NUMBER.size, 1)
            if not request:
                return
            (child,) = NUMBER.unpack(request)
            if child == FORK:
                children.add(reply := _fork(control, descriptors[0], host))
            else:
                children.remove(child)
                reply = _end(child)
            control.sendall(NUMBER.pack(reply))
    finally:
        for child in children:
            _end(child)


def _fork(control: socket.socket, descriptor: int, host: Callable[[socket.socket], None]) -> int:
    if child := os.fork():
        os.close(descriptor)
        return child
    try:
        control.close()
        host(socket.socket(fileno=descriptor))
    finally:
        os._exit(1)


def _end(child: int) -> int:
    os.kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
