"""What indexing workers do between their tasks: revising, fitting gates, and deleting."""

import logging
import time
from collections.abc import Callable
from functools import lru_cache, partial

from temos.shared.core.errors import NotFoundError, UnavailableError
from temos.shared.operations import removal
from temos.shared.queue.leases import LeaseLostError
from temos.shared.review import vouching
from temos.shared.revising import steps
from temos.shared.service.service import Service

_LOOK_SECONDS = 0.9
_LONGEST_REST_SECONDS = 600.0

logger = logging.getLogger(__name__)


class Upkeep:
    """A chore that had nothing to do rests for a second, and one that fails for ever longer."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._rests: dict[str, tuple[float, float]] = {}
        """Until when, and how long after the next failure."""

    def advance(self) -> bool:
        """Take a step of each chore that is due, and tell whether there was one."""
        return (
            self._attempt("a revision", partial(steps.take_step, self._service))
            | self._attempt("looking for gates to fit", self._refit_all)
            | self._attempt("a deletion", partial(removal.take_step, self._service))
        )

    def refit(self, project_id: int) -> bool:
        fit = partial(vouching.refit, self._service, project_id)
        return self._attempt(f"fitting the gates of project {project_id}", fit, idle_seconds=0)

    def _refit_all(self) -> bool:
        return sum(map(self.refit, vouching.unfitted(self._service))) > 0

    def _attempt(
        self, name: str, chore: Callable[[], bool], idle_seconds: float = _LOOK_SECONDS
    ) -> bool:
        until, rest = self._rests.get(name, (0.0, _LOOK_SECONDS))
        if time.monotonic() < until:
            return False
        try:
            has_worked = chore()
        except (LeaseLostError, NotFoundError):
            return True
        except UnavailableError as error:
            logger.warning("%s must wait: %s", name, error)
        except Exception:
            logger.exception("%s failed, and will be tried again", name)
        else:
            until = 0.0 if has_worked else time.monotonic() + idle_seconds
            self._rests[name] = until, _LOOK_SECONDS
            return has_worked
        self._rests[name] = time.monotonic() + rest, min(2 * rest, _LONGEST_REST_SECONDS)
        return False


@lru_cache(maxsize=1)
def upkeep_of(service: Service) -> Upkeep:
    return Upkeep(service)
