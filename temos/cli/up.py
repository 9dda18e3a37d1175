"""`temos up`."""

import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from temos.cli import serve
from temos.cli.terminal import note
from temos.cli.worker import workers_option
from temos.shared.core.logs import configure_logs
from temos.shared.core.machine import ONE_THREAD, cores
from temos.shared.queue.broker import Broker
from temos.shared.queue.tasks import Lane
from temos.shared.service.service import Service
from temos.shared.store.schema import Upgrade
from temos.workers import embedded_broker
from temos.workers.host import working
from temos.workers.supervisor import Program, Supervisor


@click.command()
@serve.port_option
@workers_option
@serve.processes_option
@serve.host_option
def command(port: int, workers: int, processes: int | None, host: str) -> None:
    """Run the web front-end, the workers and a broker, until Ctrl-C.

    DATABASE_URL and REDIS_URL name a PostgreSQL database and a broker to use in place of SQLite
    and a private broker.
    """
    os.environ.setdefault("TEMOS_LOG_LEVEL", "warning")
    configure_logs()
    with ExitStack() as stack:
        listener = stack.enter_context(serve.listen(host, port))
        # Only now: if an older temos still has the port, it keeps its database too.
        service = Service(upgrade=Upgrade.ALWAYS)
        home, given = service.settings.home, service.settings.redis_url
        server = None if given else embedded_broker.server_program(home, note)
        # A socket's path must be short, which the data folder's need not be.
        private = Path(stack.enter_context(TemporaryDirectory(prefix="temos-")))
        supervisor = stack.enter_context(Supervisor())
        if server:
            os.environ["REDIS_URL"] = embedded_broker.start(supervisor, server, private)
            service.broker = Broker(os.environ["REDIS_URL"])
        web = serve.gunicorn(listener, processes or min(cores(), 4))
        supervisor.start(Program("the web front-end", web, ONE_THREAD, [listener.fileno()]))
        lanes = {Lane.INDEX: workers, Lane.EXTRACT: workers, Lane.TRAIN: 1}
        stack.enter_context(working(supervisor, service, lanes))
        serve.announce(service, listener)
        supervisor.wait()
        note("Stopping.")
