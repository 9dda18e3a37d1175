"""Keeps projects in step with an OAI-PMH repository, and resumes where a break left off."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import orjson

from temos.client.client import Client
from temos.client.shapes import BatchOptions, BatchStatus
from temos.shared.core.errors import ConflictError, NotFoundError, located
from temos.shared.formats.catalogues import OAI, identifier_of, is_deleted
from temos.shared.formats.marc.marcxml import serialized
from temos.shared.formats.trees import Element
from temos.shared.sources.oai import Repository

BATCH_RECORDS = 1_000
_RECENT_BATCHES = 1_000
_NAME = "OAI-PMH"


@dataclass(frozen=True)
class Harvest:
    client: Client
    projects: Sequence[str]
    repository: Repository
    home: Path
    options: BatchOptions
    on_kept: Callable[[str], None]
    """Told of each deleted record whose document the caller may not delete."""

    def batches(
        self, subset: str | None, since: str | None, prefix: str | None
    ) -> Iterator[BatchStatus]:
        """Send what changed since that day, or else since the last harvest."""
        for project in self.projects:
            self.client.batches(project, limit=1)  # A wrong project or token is refused first.
        prefix = prefix or self.repository.best_prefix()
        target = orjson.dumps([self.client.url, self.projects, self.repository.url, subset, prefix])
        path = self.home / "submissions" / f"{hashlib.sha256(target).hexdigest()[:16]}.json"
        state = orjson.loads(path.read_bytes()) if path.exists() else {}
        # The same command again, as from cron, goes on. Another --from starts there.
        if since and since != state.get("asked"):
            state = {"asked": since, "from": since}
        state.setdefault("started", self.repository.present())
        selection = {"metadataPrefix": prefix, "set": subset, "from": state.get("from")}
        stated = {name: value for name, value in selection.items() if value}
        latest: dict[str, Element] = {}
        for records, token in self.repository.pages(stated, state.get("token", "")):
            latest |= {identifier_of(record): record for record in records}
            if token and len(latest) < BATCH_RECORDS:
                continue
            if present := [record for record in latest.values() if not is_deleted(record)]:
                yield self._upload(present)
            if deleted := [name for name, record in latest.items() if is_deleted(record)]:
                for project in self.projects:
                    self._delete(project, deleted)
            latest = {}
            done = {"asked": state.get("asked"), "from": state["started"]}
            _keep(path, state | {"token": token} if token else done)

    def _upload(self, records: Sequence[Element]) -> BatchStatus:
        """The key is a hash of the records with their datestamps, so a repeat does no work."""
        start = f'<OAI-PMH xmlns="{OAI.strip("{}")}"><ListRecords>'.encode()
        reply = b"".join([start, *map(serialized, records), b"</ListRecords></OAI-PMH>"])
        first, *others = self.projects
        options: BatchOptions = {**self.options, "name": _NAME, "replace": True, "also": others}
        key = hashlib.sha256(reply + orjson.dumps([options.get("language"), self.projects]))
        files = [("records.xml", reply)]
        return self.client.upload(first, files, idempotency_key=key.hexdigest(), **options)

    def _delete(self, project: str, identifiers: Sequence[str]) -> None:
        # A record in a file that still waits to be read would outlast its deletion.
        for batch in self.client.batches(project, _RECENT_BATCHES):
            if batch["name"] == _NAME and batch["unread_files"]:
                self.client.wait(batch["id"])
        for identifier in identifiers:
            try:
                self.client.delete(project, identifier)
            except NotFoundError:
                continue
            except ConflictError as error:
                self.on_kept(located(error.message, identifier))


def _keep(path: Path, state: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(orjson.dumps(state))
    unfinished.replace(path)
