"""An installation at one size, and the ways to time it."""

import io
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil
import requests

import temos
import temos.cli
from benchmarks.features.inputs import Inputs
from tests.support.installation import TEMOS, Installation, environment_of, tree

REPEATS = 5
_PATIENCE_SECONDS = 60
_BUSY_SLOWNESS = 20
_QUIET_SHARE = 0.1
# A child's peak memory starts from that of its parent, so the parent has to be a small one.
_TIMER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_maxrss / 1024)"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float = 0
    """A command's peak."""
    first: float = 0
    """The slowest of repeated requests, which is one that met a cold process."""


def _others_cpu() -> float:
    """The CPU seconds of all processes that descend from this one, alive or ended."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    total = ended.ru_utime + ended.ru_stime
    for process in tree(os.getpid())[1:]:
        with suppress(psutil.NoSuchProcess, OSError):
            # Linux's clock of a process is finer than the hundredths that psutil gives.
            own, times = time.clock_gettime(~process.pid << 3 | 2), process.cpu_times()
            total += own + times.children_user + times.children_system
    return total


class Bench:
    """Projects are made when they are first asked for, which is before the clock starts."""

    def __init__(self, site: Installation, inputs: Inputs, model: Path, *, cpu: bool) -> None:
        self.site, self.inputs, self.model, self._is_cpu = site, inputs, model, cpu
        self._scratches: list[str] = []

    def timed(self, work: Callable[[], object]) -> Timing:
        if not self._is_cpu:
            start = time.perf_counter()
            work()
            return Timing(time.perf_counter() - start)
        # Reading the clocks costs this process time, which is left out.
        others, own = _others_cpu(), time.process_time()
        work()
        own = time.process_time() - own
        return Timing(_others_cpu() - others + own)

    def repeated(self, work: Callable[[], object]) -> Timing:
        times = [self.timed(work).seconds for _ in range(REPEATS)]
        return Timing(statistics.median(times), first=max(times))

    def until(self, condition: Callable[[], object]) -> None:
        """Pauses grow with the wait, so that asking neither delays the end nor slows the work."""
        start, slowness = time.monotonic(), _BUSY_SLOWNESS if self._is_cpu else 1
        while not condition():
            if (waited := time.monotonic() - start) > _PATIENCE_SECONDS * slowness:
                raise TimeoutError
            time.sleep(0.01 * slowness + waited / 20)

    def prepare(self, *arguments: object, **environment: str) -> None:
        """Run a command that is not timed. In this process, it need not start."""
        unseen = io.TextIOWrapper(io.BytesIO())
        with environment_of(self.site), redirect_stdout(unseen), redirect_stderr(unseen):
            os.environ |= environment
            temos.cli.main([*map(str, arguments)], standalone_mode=False)

    def serve(self) -> None:
        """Start the service, without the projects that earlier cases left for it to catch up on."""
        for name in self._scratches:
            with suppress(click.ClickException):
                self.prepare("project", "delete", name, "--yes")
        self.site.up(workers=2)
        # The workers are still loading when the web process answers.
        self.until(self._is_quiet)

    def _is_quiet(self) -> bool:
        before = _others_cpu()
        time.sleep(1)
        return _others_cpu() - before < _QUIET_SHARE

    @cached_property
    def client(self) -> temos.Client:
        return temos.Client(self.site.url, self.site.token)

    @cached_property
    def trained(self) -> str:
        """A project with the model."""
        return self.with_model("acts")

    @cached_property
    def filled(self) -> str:
        """A project with the model, whose documents are stored and can be searched."""
        self.prepare("add", self.trained, self.inputs.documents)
        self.prepare("search", self.trained, "regulation")
        return self.trained

    @cached_property
    def batch(self) -> str:
        """The one of `filled`."""
        listed = self.site.call("GET", f"/projects/{self.filled}/batches").json()
        return str(listed["items"][0]["id"])

    @cached_property
    def document(self) -> int:
        """The number of `inputs.text` in `filled`."""
        listed = self.site.call("GET", f"/batches/{self.batch}/documents").json()
        return int(listed["items"][0]["document"])

    def new_name(self) -> str:
        self._scratches.append(f"scratch-{len(self._scratches)}")
        return self._scratches[-1]

    def with_model(self, name: str | None = None) -> str:
        name = name or self.new_name()
        self.prepare("model", "import", name, self.model)
        return name

    def empty_project(self) -> str:
        return str(
            self.site.call("POST", "/projects", json={"name": self.new_name()}).json()["name"]
        )

    @contextmanager
    def scratch(self, project: str) -> Iterator[str]:
        """Deleting the project spares later timings the work on its search index."""
        yield project
        self.site.call("DELETE", f"/projects/{project}")

    def command(self, *arguments: object, **environment: str) -> Timing:
        timer = [sys.executable, "-S", "-c", _TIMER, *TEMOS, *map(str, arguments)]
        settings = self.site.environment | environment
        before = _others_cpu()
        done = subprocess.run(timer, env=settings, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        seconds, megabytes = map(float, done.stdout.split())
        cpu = _others_cpu() - before
        return Timing(cpu if self._is_cpu else seconds, megabytes)

    def python(self, call: Callable[..., object], *arguments: object, **options: object) -> Timing:
        with environment_of(self.site):
            return self.timed(lambda: call(*arguments, **options))

    def fetch(self, path: str, method: str = "GET", **options: Any) -> requests.Response:
        """Any address of the service, where `Installation.call` takes those of its own API."""
        token = {"Authorization": f"Bearer {self.site.token}"}
        answer = requests.request(
            method, self.site.url + path, headers=token, timeout=120, **options
        )
        answer.raise_for_status()
        return answer

    def page(self, path: str, method: str = "GET", **options: Any) -> Timing:
        return self.repeated(lambda: self.fetch(path, method, **options))

    def call(self, path: str, method: str = "GET", **options: Any) -> Timing:
        return self.page(f"/api/v1{path}", method, **options)

    def once(self, path: str, method: str = "GET", **options: Any) -> Timing:
        return self.timed(lambda: self.site.call(method, path, **options))

    def job(self, path: str, **options: Any) -> Timing:
        """From the request until a client that polls sees the job finished."""
        return self.timed(lambda: self.finish(self.site.call("POST", path, **options).json()["id"]))

    def finish(self, job_id: int) -> None:
        def is_over() -> bool:
            job = self.site.call("GET", f"/jobs/{job_id}").json()
            if job["state"] == "failed":
                raise RuntimeError(job["error"])
            return bool(job["state"] == "finished")

        self.until(is_over)

    def upload(self, project: str, path: Path) -> str:
        batch_id = self.site.upload(project, [(path.name, path.read_bytes())])
        self.wait(batch_id)
        return batch_id

    def wait(self, batch_id: str) -> None:
        self.until(lambda: self.site.batch(batch_id)["state"] == "finished")


def sent(field: str, path: Path) -> dict[str, tuple[str, bytes]]:
    return {field: (path.name, path.read_bytes())}
