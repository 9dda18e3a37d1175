"""The process that keeps a web host's indexes up to date.

It is apart from the web processes because analyzing text holds Python's lock, which would slow
their requests. Each of them offers to start it; one at a time gets to.
"""

import fcntl
import logging
import os
import select
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import orjson

from temos.shared.core.errors import TemosError
from temos.shared.core.logs import configure_logs
from temos.shared.core.settings import Settings

_POLL_SECONDS = 0.5
_TURN_SECONDS = 1.5
_RESTART_SECONDS = 5
_GIVE_WAY_SECONDS = 45
_BULK_DOCUMENTS = 1_000
_LOCK = "search.lock"
_NICENESS = 15

logger = logging.getLogger(__name__)


def start(settings: Settings) -> None:
    """Return at once. The follower ends with this process, and another then starts one."""
    lock = (settings.home / _LOCK).open("ab")
    # At once if it is free, so that no search takes the follower's work upon itself.
    with suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    threading.Thread(target=_supervise, args=[settings, lock], name="search", daemon=True).start()


def is_running(home: Path) -> bool:
    with (home / _LOCK).open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _supervise(settings: Settings, lock: BinaryIO) -> None:
    # Through a pipe, as the URL may hold a password; its closing also tells the child to end.
    place = orjson.dumps([str(settings.home), settings.database_url]) + b"\n"
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        while True:
            command = [sys.executable, "-P", "-m", __name__]
            with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as child:
                assert child.stdin
                child.stdin.write(place)
                logger.warning("the search follower ended with status %s", child.wait())
            time.sleep(_RESTART_SECONDS)


def _follow(settings: Settings) -> None:
    from temos.shared.projects import projects
    from temos.shared.queue import tasks
    from temos.shared.search.feeding import Feeder
    from temos.shared.search.index import SearchIndex, indexes_folder
    from temos.shared.service.service import Service

    try:
        service = Service(settings)
    except TemosError as error:
        raise SystemExit(f"the search follower cannot start: {error}") from None
    resting: dict[int, float] = {}
    busy, turned = True, time.monotonic()
    while not select.select([sys.stdin], [], [], 0 if busy else _POLL_SECONDS)[0]:
        busy = False
        folders = set(indexes_folder(settings.home).glob("*"))
        try:
            with service.database.read() as session:
                every = projects.every(session)
                backlog = tasks.backlog(session)
            in_use = {SearchIndex(service, project).folder for project in every}
        except TemosError:
            continue
        if time.monotonic() - turned < _GIVE_WAY_SECONDS and _should_give_way(backlog):
            # Deleted text must go all the same.
            every = [it for it in every if SearchIndex(service, it).state().holds_deleted(it)]
        else:
            turned = time.monotonic()
        for folder in folders - in_use:
            shutil.rmtree(folder, ignore_errors=True)
        for project in every:
            try:
                if resting.get(project.id, 0) < time.monotonic():
                    # Once it has caught up it rests, so that single documents share a segment.
                    end = time.monotonic() + _TURN_SECONDS
                    Feeder(service, project).advance(_TURN_SECONDS)
                    busy |= time.monotonic() > end
            except Exception:
                # One project's trouble, such as a full disk, must not hold up the others.
                logger.exception("the search index of %s cannot be updated", project.name)
                resting[project.id] = time.monotonic() + _RESTART_SECONDS


def _should_give_way(backlog: int) -> bool:
    """Results come before search, while a bulk upload keeps every core of this host busy.

    Low priority is not enough, as Linux moves no waiting worker to a core that seems in use.
    """
    import psutil

    return backlog > _BULK_DOCUMENTS and psutil.cpu_percent(0.2) > 75


if __name__ == "__main__":
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    configure_logs()
    os.nice(_NICENESS)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    home, database_url = orjson.loads(sys.stdin.buffer.readline())
    _follow(Settings(Path(home), database_url))
