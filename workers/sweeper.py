"""Runs on every worker host: reports that it lives, frees expired leases, and tidies up."""

import logging
import os
import socket
import time
from collections.abc import Mapping
from datetime import timedelta

from temos.shared.batches import quotas, restating
from temos.shared.exports import feed
from temos.shared.operations import monitoring
from temos.shared.queue import jobs, leases, tasks
from temos.shared.queue.tasks import Lane
from temos.shared.service.service import Service
from temos.shared.store import blobs
from temos.shared.store.database import end_stalled_writers
from temos.shared.store.tables.base import now

_LOG_SECONDS = 10
"""How long SQLite's log may hold what is deleted."""
_RESTATING_SECONDS = 0.5
_TIDY_SECONDS = 600
_ABANDONED_AFTER = timedelta(days=1)

logger = logging.getLogger(__name__)


class Sweeper:
    def __init__(self, service: Service, processes: Mapping[Lane, int]) -> None:
        self._service = service
        self._processes = processes
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._swept = self._steady_since = self._tidied = self._emptied = -float("inf")

    def sweep(self) -> None:
        service = self._service
        with service.database.write(durable=False) as session:
            monitoring.report_alive(
                session, self._name, self._processes, service.model_files.on_disk()
            )
            if self._holders_could_renew():
                end_stalled_writers(session)
                if freed := tasks.free_expired(session):
                    logger.warning("%d tasks lost their worker, and are queued again", freed)
                jobs.free_expired(session)
        restating.advance(service.database, _RESTATING_SECONDS)
        if time.monotonic() - self._emptied > _LOG_SECONDS:
            quotas.resume(service.database)
            service.database.empty_log()
            self._emptied = time.monotonic()
        if time.monotonic() - self._tidied > _TIDY_SECONDS:
            self._tidy()

    def sign_off(self) -> None:
        with self._service.database.write(durable=False) as session:
            monitoring.report_gone(session, self._name)
        self._service.database.empty_log()

    def _holders_could_renew(self) -> bool:
        """After the database was away or blocked, living workers get a moment to say so."""
        moment = time.monotonic()
        if moment - self._swept > leases.LEASE_SECONDS / 2:
            self._steady_since = moment
        self._swept = moment
        return moment - self._steady_since > leases.RENEWAL_SECONDS

    def _tidy(self) -> None:
        with self._service.database.write() as session:
            blobs.drop_drafts(session, now() - _ABANDONED_AFTER)
            monitoring.forget_old(session)
            quotas.forget_old(session)
        feed.forget_deletions(self._service.database, now() - feed.DELETIONS_KEPT)
        self._service.model_files.tidy(now() - _ABANDONED_AFTER)
        self._tidied = time.monotonic()
