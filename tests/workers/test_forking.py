"""Copies of a loaded process: each order's status comes back, and a copy can be ended."""

import os
import signal

import psutil
import pytest

from temos.workers.forking import Forker
from tests.support.servers import wait_for

SERVER = """
import os, pathlib, time
from temos.workers import forking

def work(order):
    if order == "die":
        os.kill(os.getpid(), 9)
    if order.startswith("/"):
        pathlib.Path(order).symlink_to(str(os.getpid()))
        time.sleep(60)
    return int(order)

forking.serve(work, [])
"""


def test_orders_end_with_their_status_and_an_abandoned_one_is_killed(tmp_path, monkeypatch):
    (tmp_path / "forked_server.py").write_text(SERVER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    forker, started = Forker("forked_server"), tmp_path / "pid"

    def give_up():
        if started.is_symlink():
            raise InterruptedError

    assert [forker.run(it, give_up) for it in ("0", "die", "3")] == [0, -signal.SIGKILL, 3]
    with pytest.raises(InterruptedError):
        forker.run(str(started), give_up)
    wait_for(lambda: not psutil.pid_exists(int(started.readlink().name)), 20)
    forker._process.kill()
    forker._process.wait()
    assert not forker.is_alive()
    assert forker.run("0", lambda: None) == os.EX_TEMPFAIL
