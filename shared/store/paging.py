"""One page of a long list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from sqlalchemy import Select
from sqlalchemy.orm import Session

T = TypeVar("T")

PAGE_SIZE = 50


class Window(NamedTuple):
    """Which page is wanted, counted from 1."""

    number: int = 1
    size: int = PAGE_SIZE

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    window: Window
    has_next: bool
    total: int | None = None
    """Left out where counting would cost more than the page."""

    def __iter__(self) -> Iterator[T]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)


def paged(
    session: Session, query: Select[*tuple[Any, ...]], window: Window, total: int | None = None
) -> Page[Any]:
    """The rows of an ordered query; its objects or values, if it selects one thing."""
    result = session.execute(query.offset(window.offset).limit(window.size + 1))
    rows = result.scalars().all() if len(result.keys()) == 1 else result.all()
    return Page(rows[: window.size], window, len(rows) > window.size, total)


def sliced(items: Sequence[T], window: Window) -> Page[T]:
    end = window.offset + window.size
    return Page(items[window.offset : end], window, len(items) > end, len(items))
