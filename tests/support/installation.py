"""Drives an installation from outside, by its commands and its HTTP API."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

import orjson
import psutil
import requests

from tests.support.servers import free_port, wait_for

TEMOS = [sys.executable, "-m", "temos"]


class Installation:
    """Whatever it started is stopped when the block ends. `log` has what they wrote."""

    def __init__(self, home: Path, **environment: str) -> None:
        home.mkdir(parents=True, exist_ok=True)
        self.home = home
        self.log = home / "log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        ours = ("TEMOS_", "DATABASE_URL", "REDIS_URL")
        others = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.environment = others | {"TEMOS_HOME": str(home), "PORT": str(self.port), **environment}
        self._started: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._started:
            process.terminate()
        for process in self._started:
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                signal_tree(process.pid, signal.SIGKILL)

    def run(self, *arguments: object) -> str:
        """A command's standard output."""
        command = [*TEMOS, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{command} ended with {done.returncode}: {done.stderr}")
        return done.stdout

    def start(
        self, *arguments: object, program: Sequence[str] = TEMOS, **environment: str
    ) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            command = [*program, *map(str, arguments)]
            settings = self.environment | environment
            self._started.append(subprocess.Popen(command, env=settings, stdout=log, stderr=log))
        return self._started[-1]

    def up(self, workers: int = 1) -> subprocess.Popen[bytes]:
        process = self.start("up", "--workers", workers)
        wait_for(lambda: process.poll() is not None or self.answers())
        if process.poll() is not None:
            raise RuntimeError(self.log.read_text())
        return process

    def answers(self, path: str = "/healthz") -> bool:
        with suppress(requests.RequestException):
            return requests.get(self.url + path, timeout=5).ok
        return False

    @cached_property
    def token(self) -> str:
        return self.run("token", "create", "driver").strip()

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        headers = {"Authorization": f"Bearer {self.token}", **options.pop("headers", {})}
        url = f"{self.url}/api/v1{path}"
        response = requests.request(method, url, headers=headers, timeout=120, **options)
        response.raise_for_status()
        return response

    def upload(self, project: str, files: Iterable[tuple[str, bytes]], **options: Any) -> str:
        parts = [("files", file) for file in files]
        sent = self.call("POST", f"/projects/{project}/batches", files=parts, **options)
        return str(sent.json()["id"])

    def batch(self, batch_id: str) -> dict[str, Any]:
        return dict(self.call("GET", f"/batches/{batch_id}").json())

    def wait(self, batch_id: str, seconds: float = 180, every: float = 0.1) -> dict[str, Any]:
        wait_for(lambda: self.batch(batch_id)["state"] == "finished", seconds, every)
        return self.batch(batch_id)

    def results(self, batch_id: str, limit: int | None = None) -> list[dict[str, Any]]:
        """Without what only a stored document has, and so as `temos index` prints them."""
        asked = {"format": "jsonl", "limit": limit}
        body = self.call("GET", f"/batches/{batch_id}/results", params=asked).content
        lines = map(orjson.loads, body.splitlines())
        own = {"title", "date", "metadata", "state", "certainty"}
        return [{name: it for name, it in line.items() if name not in own} for line in lines]


def tree(pid: int) -> list[psutil.Process]:
    """A process that this program started, and all that descend from it."""
    with suppress(psutil.NoSuchProcess):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def signal_tree(pid: int, number: signal.Signals) -> None:
    for process in tree(pid):
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def pool(pid: int, lane: str) -> list[psutil.Process]:
    """A lane's Celery worker under that process: first its main process, then the forked ones."""
    found = []
    for process in tree(pid):
        with suppress(psutil.NoSuchProcess):
            if process.cmdline()[-3:-1] == ["temos.workers.app", lane]:
                found.append(process)
    return found


def environment_of(installation: Installation) -> AbstractContextManager[object]:
    """Within the block, this process's Python API works on that installation."""
    return patch.dict(os.environ, installation.environment, clear=True)
