"""A process that loads the libraries once, and then forks a copy of itself for each order.

It has no thread and no connection to the database, so its copies are sound. A keeper stands
between it and each working copy, to report that copy's end or to bring it about.
"""

import gc
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import wait
from typing import NoReturn

from temos.shared.formats.sandbox import die_with_parent

_LONGEST_MESSAGE = 1024
_CHECK_SECONDS = 0.25

Work = Callable[[str], int]
"""Carries out an order, and returns an exit status."""


class Forker:
    """Starts a module that calls `serve`. It dies with the thread that made it."""

    def __init__(self, module: str) -> None:
        self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen([sys.executable, "-Pm", module], stdin=theirs.fileno())

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, order: str, check: Callable[[], None]) -> int:
        """The copy's exit status. `check` is called meanwhile, and may raise to have it killed."""
        line, theirs = socket.socketpair()
        with line:
            with theirs, suppress(ConnectionError):
                socket.send_fds(self._orders, [order.encode()], [theirs.fileno()])
            while not wait([line], _CHECK_SECONDS):
                check()
            return int(line.recv(_LONGEST_MESSAGE) or os.EX_TEMPFAIL)


def serve(work: Work, preparations: Iterable[Callable[[], object]]) -> None:
    """An order does not wait for the `preparations`: its copy loads what it needs by itself."""
    die_with_parent()
    signal.signal(signal.SIGCHLD, _reap)
    orders, pending = socket.socket(fileno=sys.stdin.fileno()), iter(preparations)
    while True:
        while not wait([orders], 0) and (prepare := next(pending, None)):
            prepare()
        order, descriptors, *_ = socket.recv_fds(orders, _LONGEST_MESSAGE, 1)
        if not order:
            return
        # A copy's collector would otherwise touch, and so copy, every page.
        gc.freeze()
        with socket.socket(fileno=descriptors[0]) as line:
            if not os.fork():
                _keep(line, work, order.decode())


def _reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _keep(line: socket.socket, work: Work, order: str) -> NoReturn:
    def run() -> None:
        die_with_parent()
        sys.exit(work(order))

    try:
        die_with_parent()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        copy = multiprocessing.get_context("fork").Process(target=run)
        copy.start()
        if line in wait([line, copy.sentinel]):
            copy.kill()
        copy.join()
        line.sendall(str(copy.exitcode).encode())
    finally:
        os._exit(0)
