"""Sends any number of files to a service in batches, and resumes where a break left off."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from temos.client.client import Client
from temos.client.form import multipart_form
from temos.client.places import FoundFile
from temos.client.shapes import BatchStatus
from temos.shared.core.batching import grouped
from temos.shared.core.documents import Progress, no_progress
from temos.shared.core.errors import NotFoundError, located

BATCH_FILES = 1_000
BATCH_BYTES = 32 * 2**20


@dataclass
class Receipt:
    batches: list[BatchStatus] = field(default_factory=list)
    """As the first project has them. Each names those of the others."""
    sent_before: int = 0
    unreadable: dict[str, str] = field(default_factory=dict)
    """The fault of each file, by its fingerprint."""


class _Journal:
    """Which files went into which batch. A line with no batch was written just before a send."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.groups: dict[tuple[str, ...], str | None] = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            try:
                fingerprints, batch_id = orjson.loads(line)
            except ValueError:
                continue  # A break cut this line short.
            self.groups[tuple(fingerprints)] = batch_id

    def record(self, files: Sequence[FoundFile], batch_id: str | None) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as journal:
            journal.write(b"\n" + orjson.dumps([[file.fingerprint for file in files], batch_id]))


class Submission:
    def __init__(self, client: Client, project: str, options: dict[str, str], home: Path) -> None:
        """`options` are the form fields that every batch is sent with."""
        client.batches(project, limit=1)  # A wrong project or token is refused before any reading.
        self._client, self._project, self._fields = client, project, options
        # A file that was sent at another priority has been sent.
        self._options = {name: value for name, value in options.items() if name != "priority"}
        target = hashlib.sha256(orjson.dumps([client.url, project, self._options])).hexdigest()[:16]
        self._journal = _Journal(home / "submissions" / f"{target}.jsonl")

    def follow(self, looks: Iterable[Sequence[FoundFile]]) -> Iterator[Receipt]:
        """Send what is new at each look. An unreadable file is tried again, and told of once."""
        sent: set[str] = set()
        told: set[str] = set()
        for files in looks:
            if new := [file for file in files if file.fingerprint not in sent]:
                outcome = self.send(new)
                sent |= {file.fingerprint for file in new} - outcome.unreadable.keys()
                outcome.unreadable = {
                    it: fault for it, fault in outcome.unreadable.items() if it not in told
                }
                told |= outcome.unreadable.keys()
                yield outcome

    def send(self, found: Iterable[FoundFile], progress: Progress = no_progress) -> Receipt:
        outcome = Receipt()
        files = {file.fingerprint: file for file in found}
        total = len(files)
        groups = self._resume(files, outcome)
        groups += grouped(((file, file.size) for file in files.values()), BATCH_FILES, BATCH_BYTES)
        done = outcome.sent_before
        for group in groups:
            progress("Uploading", done / total)
            if batch := self._upload(group, outcome.unreadable):
                outcome.batches.append(batch)
            done += len(group)
        return outcome

    def _resume(self, files: dict[str, FoundFile], outcome: Receipt) -> list[list[FoundFile]]:
        """Take from `files` those sent before. Gives the groups whose answer never came."""
        for fingerprints, batch_id in self._journal.groups.items():
            if not batch_id or files.keys().isdisjoint(fingerprints):
                continue
            if batch := self._take_up(batch_id):
                outcome.batches.append(batch)
                outcome.sent_before += sum(
                    bool(files.pop(fingerprint, None)) for fingerprint in fingerprints
                )
        return [
            [files.pop(fingerprint) for fingerprint in fingerprints]
            for fingerprints, batch_id in self._journal.groups.items()
            if not batch_id and all(fingerprint in files for fingerprint in fingerprints)
        ]

    def _take_up(self, batch_id: str) -> BatchStatus | None:
        """The batch, if every project still has its own. Any that was cancelled resumes."""
        try:
            batch = self._client.batch(batch_id)
        except NotFoundError:
            return None
        if len(batch["also"]) < len(self._options.get("also", "").replace(",", " ").split()):
            return None
        for each in (batch, *map(self._client.batch, batch["also"].values())):
            if each["cancelled"] and each["state"] == "finished":
                self._client.retry(each["id"])
        return batch

    def _upload(self, group: list[FoundFile], unreadable: dict[str, str]) -> BatchStatus | None:
        """The key is a hash of all that is sent, so the service knows a repeat from any machine."""
        key, sent = hashlib.sha256(orjson.dumps(self._options)), []
        with multipart_form(self._fields) as form:
            for file in group:
                try:
                    with file.open() as content:
                        digest = form.add_file("files", file.name, content)
                except OSError as error:
                    fault = f"cannot be sent: {error.strerror}"
                    unreadable[file.fingerprint] = located(fault, file.name)
                    continue
                key.update(orjson.dumps([file.name, digest]))
                if "replace" in self._options:
                    # A file that is changed back must replace its later version.
                    key.update(file.fingerprint.encode())
                sent.append(file)
            if not sent:
                return None
            self._journal.record(sent, None)
            batch = self._client.upload_form(self._project, form, key.hexdigest())
        self._journal.record(sent, batch["id"])
        return batch
