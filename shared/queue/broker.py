"""Wakes workers through Redis. A message only says "there is work": it may be lost or repeated."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from temos.shared.queue.redis_address import kombu_address

if TYPE_CHECKING:
    from celery import Celery

    from temos.shared.queue.tasks import Lane

DRAIN_TASK = "temos.drain"
_ENOUGH_MESSAGES = 200

logger = logging.getLogger(__name__)


def celery_app(redis_url: str) -> "Celery":
    from celery import Celery

    url, options = kombu_address(redis_url)
    app = Celery("temos", broker=url, set_as_current=False, fixups=[])
    app.conf.update(
        broker_transport_options={"global_keyprefix": "temos:", "max_retries": 0, **options},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        task_publish_retry=False,
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_proc_alive_timeout=60,
        worker_cancel_long_running_tasks_on_connection_loss=True,
    )
    return app


class Broker:
    def __init__(self, redis_url: str | None) -> None:
        self._url = redis_url
        if redis_url:
            kombu_address(redis_url)  # A fault in it is told at the start, not taken for an outage.

    @cached_property
    def _app(self) -> "Celery":
        return celery_app(self._url or "")

    def wake(self, lane: "Lane") -> None:
        """Call this after the work is committed. If Redis is away, workers find it anyway."""
        if not self._url:
            return
        try:
            # Busy workers take no messages, which would otherwise pile up with the backlog.
            if self._ask(lambda redis: redis.llen(lane.value)) < _ENOUGH_MESSAGES:
                self._app.send_task(DRAIN_TASK, queue=lane.value, ignore_result=True)
        except Exception as error:  # Kombu passes on the errors of Redis and of sockets alike.
            logger.warning("the broker cannot be reached: %s", error)

    def answers(self) -> bool:
        if not self._url:
            return False
        try:
            return bool(self._ask(lambda redis: redis.ping()))
        except Exception:
            return False

    def _ask(self, question: Callable[[Any], int]) -> int:
        pool: Any = self._app.pool
        with pool.acquire(block=True) as connection:
            return question(connection.default_channel.client)
