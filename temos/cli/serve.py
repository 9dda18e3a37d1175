"""`temos serve`."""

import os
import socket
import sys

import click

from temos.cli.terminal import note
from temos.shared.accounts.credentials import administrator_link
from temos.shared.core.errors import InputError
from temos.shared.core.machine import ONE_THREAD, cores
from temos.shared.core.settings import Settings
from temos.shared.service.service import Service
from temos.shared.store.schema import Upgrade

ADDRESS_FILE = "address"

host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, help="Where to listen."
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, envvar="PORT"
)
processes_option = click.option(
    "--processes",
    type=click.IntRange(1),
    envvar="WEB_CONCURRENCY",
    show_envvar=True,
    help="Web processes; by default one for each core, and under `up` at most four.",
)


@click.command()
@host_option
@port_option
@processes_option
def command(host: str, port: int, processes: int | None) -> None:
    """Run the web front-end alone, under gunicorn."""
    listener = listen(host, port)
    announce(Service(upgrade=Upgrade.ALWAYS), listener)
    listener.set_inheritable(True)
    os.execve(sys.executable, gunicorn(listener, processes or cores()), ONE_THREAD | os.environ)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(
            "cannot listen on %(host)s, port %(port)s: %(cause)s; --host and --port choose another",
            host=host,
            port=port,
            cause=cause,
        ) from error


def announce(service: Service, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = service.settings.public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    (service.settings.home / ADDRESS_FILE).write_text(url)
    note(f"temos is at {url}, with its data in {service.settings.home}. To sign in, open once:")
    click.echo(administrator_link(service.database, url.rstrip("/")))


def last_address(settings: Settings) -> str | None:
    """Where people reach the service: as configured, or else where it last listened."""
    kept = settings.home / ADDRESS_FILE
    return settings.public_url or (kept.read_text() if kept.exists() else None)


def gunicorn(listener: socket.socket, processes: int) -> list[str]:
    where = [f"--bind=fd://{listener.fileno()}", f"--workers={processes}"]
    return [sys.executable, "-P", "-m", "gunicorn", "--config=python:temos.web.gunicorn", *where]
