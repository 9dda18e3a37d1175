"""`temos worker`."""

from collections.abc import Mapping

import click

from temos.shared.core.errors import InputError
from temos.shared.core.logs import configure_logs
from temos.shared.core.machine import cores
from temos.shared.queue.tasks import Lane
from temos.shared.service.service import Service
from temos.shared.store.schema import Upgrade
from temos.workers.host import working
from temos.workers.supervisor import Supervisor

workers_option = click.option(
    "--workers",
    type=click.IntRange(1),
    default=cores(),
    envvar="TEMOS_WORKERS",
    help="Indexing processes; by default one for each core.",
)


@click.command()
@workers_option
def command(workers: int) -> None:
    """Run indexing workers alone. They need only DATABASE_URL and REDIS_URL."""
    run_host({Lane.INDEX: workers, Lane.EXTRACT: workers})


def run_host(processes: Mapping[Lane, int]) -> None:
    configure_logs()
    service = Service(upgrade=Upgrade.ALWAYS)
    if not service.settings.redis_url:
        raise InputError("set REDIS_URL, or use `temos up`, which runs a broker of its own")
    with Supervisor() as supervisor, working(supervisor, service, processes):
        supervisor.wait()
