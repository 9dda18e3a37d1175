"""Real PostgreSQL and Redis servers on this machine, for tests and benchmarks."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self, TypeVar
from wsgiref.types import WSGIApplication

import psycopg
from platformdirs import user_cache_path

from temos.shared.core.conda import find_or_fetch
from temos.workers import embedded_broker

T = TypeVar("T")

CACHE = user_cache_path("temos")


def wait_for(condition: Callable[[], T | None], seconds: float = 120, every: float = 0.05) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"nothing came of {condition} in {seconds} s")
        time.sleep(every)
    return value


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(app: WSGIApplication) -> Iterator[str]:
    """The address of the application, served from a thread."""
    from werkzeug.serving import make_server

    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        server.server_close()


class Postgres:
    """A cluster of its own, gone when the block ends. `inside` is a command to run it under."""

    def __init__(
        self, *options: str, parent: Path | None = None, inside: Sequence[str] = ()
    ) -> None:
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="temos-postgres-", dir=parent))
        self._options = [f"-p {self.port} -k {self.folder} -h 127.0.0.1", *options]
        # PostgreSQL refuses to run as root.
        self._launcher, is_root = list(inside), os.geteuid() == 0
        if is_root:
            self._launcher += ["setpriv", "--reuid=nobody"]
            shutil.chown(self.folder, "nobody")
        if debian := sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")):
            self._programs = debian[-1].parent
        else:
            cache = Path(tempfile.gettempdir(), "temos-programs") if is_root else CACHE
            initdb = find_or_fetch(["initdb"], "postgresql", cache / "postgresql", print)
            self._programs = initdb.resolve().parent

    def __enter__(self) -> Self:
        self._run("initdb", "-U", "temos", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        with (self.folder / "data" / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet trust\n")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", " ".join(self._options))

    def stop(self) -> None:
        """As in a crash: the next start recovers from the write-ahead log."""
        if (self.folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    @property
    def pid(self) -> int:
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    def revive(self) -> None:
        """Start it again if it gave up, as it does when its log cannot be written."""
        if not (self.folder / "data" / "postmaster.pid").exists():
            self.start()

    def new_database(self) -> str:
        where, name = f"?host={self.folder}&port={self.port}", f"d{secrets.token_hex(6)}"
        with psycopg.connect(f"postgresql://temos@/postgres{where}", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}".encode())
        return f"postgresql://temos@/{name}{where}"

    def _run(self, program: str, *arguments: str) -> None:
        command = [*self._launcher, str(self._programs / program), *arguments, "-D", "data"]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


class PgBouncer:
    """A pooler in transaction mode before that server, gone when the block ends."""

    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")

    def __init__(self, server: Postgres) -> None:
        self._server, self._port = server, free_port()

    def __enter__(self) -> Self:
        if not self.program:
            raise FileNotFoundError("PgBouncer is not installed")
        folder = self._server.folder
        (folder / "users").write_text('"temos" ""\n')
        settings = folder / f"pgbouncer-{self._port}.ini"
        # Taking the connections in turn shows up whatever relies on getting the same one again.
        settings.write_text(
            f"[databases]\n* = host={folder} port={self._server.port}\n[pgbouncer]\n"
            f"listen_port = {self._port}\nunix_socket_dir = {folder}\n"
            f"auth_type = trust\nauth_file = {folder / 'users'}\n"
            "pool_mode = transaction\nserver_round_robin = 1\nserver_idle_timeout = 3\n"
        )
        user = ["--user", "nobody"] if os.geteuid() == 0 else []
        self._process = subprocess.Popen([self.program, "--quiet", *user, settings])
        wait_for((folder / f".s.PGSQL.{self._port}").exists)
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def new_database(self) -> str:
        direct = self._server.new_database()
        return direct.replace(f"port={self._server.port}", f"port={self._port}")


class SeaweedFS:
    """An S3 server on loopback, gone when the block ends. `environment` leads a client to it."""

    def __enter__(self) -> Self:
        program = find_or_fetch(["weed"], "seaweedfs", CACHE / "seaweedfs", print)
        self._folder = folder = Path(tempfile.mkdtemp(prefix="temos-s3-"))
        key, secret = "test-key", "test-secret"
        credentials = [{"accessKey": key, "secretKey": secret}]
        identity = {"name": "tests", "credentials": credentials, "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("master", "volume", "filer", "s3")
        ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
        options = (
            f"-dir={folder} -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false "
            "-master.peers=none -master.volumeSizeLimitMB=16 -volume.minFreeSpace=1MiB "
            f"-s3 -s3.config=s3.json -s3.port.iceberg=0 -s3.localSocket={folder}/s3.sock "
            f"-filer.localSocket={folder}/filer.sock"
        )
        command = [str(program), "server", *options.split()]
        command += [f"-{name}={port}" for name, port in ports.items()]
        self._process = subprocess.Popen(command, cwd=folder, env={"HOME": str(folder)})
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": "127.0.0.1",
        }
        with ExitStack() as stack:
            stack.push(self)
            wait_for(lambda: _listens(ports["s3.port"]), 60)
            stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Redis:
    """A Valkey or Redis server on a private socket, gone when the block ends."""

    def __init__(self, *options: str, inside: Sequence[str] = ()) -> None:
        self._options, self._launcher = options, inside

    def __enter__(self) -> Self:
        self._folder = Path(tempfile.mkdtemp(prefix="temos-redis-"))
        self.socket = self._folder / "broker.sock"
        self.url = f"unix://{self.socket}"
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        server = embedded_broker.server_program(CACHE, print)
        command = embedded_broker.command(server, self.socket)
        self._process = subprocess.Popen([*self._launcher, *command, *self._options])
        self.pid = self._process.pid
        wait_for(self.socket.exists)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self.socket.unlink(missing_ok=True)
