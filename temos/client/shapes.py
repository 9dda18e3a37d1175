"""What the client takes and gives: the HTTP API's JSON, with its keys and their types."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict


class BatchOptions(TypedDict, total=False):
    name: str
    language: str
    priority: Literal["high", "normal", "low"]
    replace: bool
    """Each document takes the place of the sender's earlier ones of its id."""
    also: str | Sequence[str]
    """Other projects, each of which gets a batch of the same files."""


class FileFields(TypedDict, total=False):
    """What a sender states of a file that is one document."""

    id: str
    title: str
    date: str
    metadata: Mapping[str, Any]


class BatchStatus(TypedDict):
    id: str
    project: str
    name: str
    state: Literal["waiting", "running", "finished"]
    priority: Literal["high", "normal", "low"]
    cancelled: bool
    total: int
    done: int
    failed: int
    repeated: int
    unread_files: int
    seen_before: int
    over_quota: bool
    replaces: bool
    also: dict[str, str]
    language: str | None
    created_at: str
    finished_at: str | None


class DescriptorLine(TypedDict):
    uri: str
    label: str
    notation: NotRequired[str]
    score: float | None
    assigned: bool


class BroaderLine(TypedDict):
    uri: str
    label: str
    notation: NotRequired[str]
    score: float


class ResultLine(TypedDict, total=False):
    """A document has either `descriptors`, or an `error` and its `reason`, or is `queued`."""

    id: str
    document: int
    batch: str
    state: str
    language: str | None
    model: str | None
    title: str
    date: str | None
    metadata: dict[str, Any]
    broader: BroaderLine
    descriptors: list[DescriptorLine]
    source: str
    of_earlier_text: bool
    certainty: float | None
    familiarity: float | None
    revision: int | None
    route: str | None
    warnings: list[dict[str, str]]
    error: str
    reason: str


class ChangeLine(TypedDict):
    type: Literal["changed", "deleted"]
    document: int
    id: str
    line: NotRequired[dict[str, Any]]
    """As in a JSON Lines export; a deletion has none."""


class ChangesPage(TypedDict):
    changes: list[ChangeLine]
    cursor: str
    more: bool
