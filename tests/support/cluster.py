"""A web host, two worker hosts and a trainer as real processes, and the faults that befall them."""

import os
import random
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import redis

import temos
from temos.shared.core.documents import Document
from temos.shared.queue.leases import LEASE_SECONDS
from tests.support.installation import Installation, environment_of, pool, signal_tree
from tests.support.servers import PgBouncer, Postgres, Redis, wait_for

PROJECT = "faults"
_HERE = Path(__file__).parent
_DISK = "size=6g"
_COMMANDS = {
    "web": ["serve", "--processes", "1"],
    "worker-1": ["worker", "--workers", "1"],
    "worker-2": ["worker", "--workers", "1"],
    "trainer": ["trainer"],
}


class Cluster:
    """Each method named in `faults` causes one fault, and returns once its cause is mended."""

    def __init__(self, database: str, log: Path, chance: random.Random) -> None:
        self._database, self._log, self._chance = database, log, chance
        self._hosts: dict[str, subprocess.Popen[bytes]] = {}
        self.models: list[str] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._disk = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="temos-")))
            # A file system of its own can be filled without harm, but only root may mount one.
            mount = ["mount", "-t", "tmpfs", "-o", f"{_DISK},mode=755", "temos", str(self._disk)]
            self._mounted = os.geteuid() == 0 and subprocess.run(mount).returncode == 0
            if self._mounted:
                stack.callback(lambda: subprocess.run(["umount", "--lazy", self._disk]))
            self._disk.chmod(0o755)
            self._redis = stack.enter_context(Redis())
            url = f"sqlite:///{self._disk / 'temos.db'}"
            if self._database != "sqlite":
                self._postgres = stack.enter_context(Postgres(parent=self._disk))
                server: Postgres | PgBouncer = self._postgres
                if self._database == "pgbouncer":
                    server = stack.enter_context(PgBouncer(self._postgres))
                url = server.new_database()
            settings = {"DATABASE_URL": url, "REDIS_URL": self._redis.url}
            self.driver = stack.enter_context(Installation(self._disk / "driver", **settings))
            self.driver.log = self._log
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def train(self, thesaurus: Path, corpus: Sequence[Document]) -> None:
        """Two models, for `swap_model`."""
        with environment_of(self.driver):
            for part in (corpus[: len(corpus) * 3 // 4], corpus):
                trained = temos.train(PROJECT, part, thesaurus=thesaurus, activate=True)
                self.models.append(trained.model)

    def start(self) -> None:
        for name in _COMMANDS:
            self._start(name)
        wait_for(self.driver.answers)

    def faults(self) -> list[Callable[[], None]]:
        return [
            self.kill_worker_process,
            self.kill_worker_host,
            self.freeze_worker_host,
            self.kill_trainer,
            self.kill_web,
            self.flush_redis,
            self.restart_redis,
            self.swap_model,
            self.damage_model_file,
            self.kill_everything if self._database == "sqlite" else self.restart_database,
            *[self.fill_disk] * self._mounted,
        ]

    def kill_worker_process(self) -> None:
        for process in pool(self._hosts[self._worker()].pid, "index")[1:]:
            signal_tree(process.pid, signal.SIGKILL)

    def kill_worker_host(self) -> None:
        self._kill(self._worker())

    def freeze_worker_host(self) -> None:
        pid = self._hosts[self._worker()].pid
        signal_tree(pid, signal.SIGSTOP)
        time.sleep(LEASE_SECONDS + 2)
        signal_tree(pid, signal.SIGCONT)

    def kill_trainer(self) -> None:
        job = self.driver.call("POST", f"/projects/{PROJECT}/train").json()["id"]
        wait_for(lambda: self.driver.call("GET", f"/jobs/{job}").json()["state"] != "waiting")
        self._kill("trainer")

    def kill_web(self) -> None:
        self._kill("web")

    def kill_everything(self) -> None:
        self._kill(*_COMMANDS)

    def flush_redis(self) -> None:
        with redis.Redis.from_url(self._redis.url) as client:
            client.flushall()

    def restart_redis(self) -> None:
        self._redis.stop()
        time.sleep(self._chance.uniform(0.5, 4))
        self._redis.start()

    def restart_database(self) -> None:
        self._postgres.stop()
        time.sleep(self._chance.uniform(0.5, 3))
        self._postgres.start()

    def fill_disk(self) -> None:
        remount = ["mount", str(self._disk), "-o"]
        usage = os.statvfs(self._disk)
        used = (usage.f_blocks - usage.f_bfree) * usage.f_frsize
        subprocess.run([*remount, f"remount,size={used + 2**26}"], check=True)
        ballast = self._disk / "ballast"
        subprocess.run(["cp", "/dev/zero", ballast], stderr=subprocess.DEVNULL)
        time.sleep(self._chance.uniform(2, 4))
        ballast.unlink()
        subprocess.run([*remount, f"remount,{_DISK}"], check=True)
        if self._database != "sqlite":
            self._postgres.revive()

    def swap_model(self) -> None:
        self.models.reverse()
        self.driver.call("POST", f"/projects/{PROJECT}/models/{self.models[0]}/activate")

    def damage_model_file(self) -> None:
        """As a faulty copy would: whoever has the file mapped goes on reading the old one."""
        if arrays := list((self._disk / self._worker()).glob("models/[!.]*/*.npy")):
            path = max(arrays, key=lambda array: array.stat().st_size)
            half = path.read_bytes()[: path.stat().st_size // 2]
            path.unlink()
            path.write_bytes(half)

    def _worker(self) -> str:
        return self._chance.choice(["worker-1", "worker-2"])

    def _start(self, name: str) -> None:
        own = {
            "TEMOS_HOME": str(self._disk / name),
            "PYTHONPATH": f"{_HERE / 'poison'}:{_HERE.parent}",
        }
        self._hosts[name] = self.driver.start(*_COMMANDS[name], **own)

    def _kill(self, *names: str) -> None:
        for name in names:
            signal_tree(self._hosts[name].pid, signal.SIGKILL)
            self._hosts[name].wait()
        for name in names:
            self._start(name)
