"""Finds a program on the PATH, or else fetches conda-forge's build of it."""

import asyncio
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from temos.shared.core.errors import UnavailableError
from temos.shared.core.locks import file_lock

_COMPLETE = "complete"


def find_or_fetch(
    names: Sequence[str], package: str, prefix: Path, tell: Callable[[str], None]
) -> Path:
    """The first of `names` that is installed; otherwise the first, from `package` in `prefix`."""
    if found := next(filter(None, map(shutil.which, names)), None):
        return Path(found)
    fetch(" or ".join(names), package, prefix, tell)
    return prefix / "bin" / names[0]


def is_fetched(prefix: Path) -> bool:
    return (prefix / _COMPLETE).exists()


def fetch(name: str, package: str, prefix: Path, tell: Callable[[str], None]) -> None:
    """Install the package unless that is done. Of processes that ask together, the others wait."""
    if is_fetched(prefix):
        return
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        with file_lock(prefix / "lock"):
            if is_fetched(prefix):
                return
            tell(f"Fetching {package} from conda-forge into {prefix}")
            # The caller's thread may run an event loop already, and a thread has room for one.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _install(package, prefix)).result()
            (prefix / _COMPLETE).touch()
    except Exception as error:  # py-rattler's errors share no base class.
        raise UnavailableError(
            "%(names)s is not installed, and fetching it failed: %(cause)s", names=name, cause=error
        ) from error


async def _install(package: str, prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], [package], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)
