"""A backup with a row in every table and with waiting work, and what the API says of it."""

import json
import os
from dataclasses import asdict
from io import BytesIO
from unittest.mock import patch

from PIL import Image
from sqlalchemy import func, select

from temos.shared.accounts import accounts, credentials, passwords
from temos.shared.batches import batches, restating, scan_parts
from temos.shared.core.documents import no_progress
from temos.shared.formats.layout import Line, PrintedPage, Recognition
from temos.shared.operations import backups, demo
from temos.shared.projects import projects, word_vectors
from temos.shared.queue import tasks
from temos.shared.queue.tasks import Lane
from temos.shared.review import vouching
from temos.shared.revising import steps
from temos.shared.service.service import Service
from temos.shared.store import refused_forms
from temos.shared.store.tables import all_tables
from temos.shared.store.tables.base import now
from temos.shared.store.tables.batches import ScanPart
from temos.shared.store.tables.work import Removal
from temos.web.app import create_app
from tests.release import samples
from tests.release.samples import CORPUS, DEMO
from tests.support.work import work_off

P = "/projects/demo"
REVIEWS = 34
"""Enough for acceptance."""
MARC = """<record xmlns="http://www.loc.gov/MARC21/slim"><leader>00000nam a2200000 i 4500</leader>
<controlfield tag="001">record-1</controlfield><datafield tag="245" ind1="0" ind2="0">
<subfield code="a">The fishing quota for cod</subfield></datafield><datafield tag="590" ind1=" "
ind2=" "><subfield code="a">Shelf 7</subfield></datafield></record>"""
ANALYSES = {
    "terms": None,
    "entities": None,
    "coverage": None,
    "clusters": {"count": 3},
    "categories": {"categories": [{"name": it, "keywords": [it]} for it in ("tax", "transport")]},
    "translations": {"source": "en"},
}
OF_THE_PROJECT = (
    "settings members models imports own-terms bulk-edits batches jobs lexicons languages/en "
    "entities/rules entities/examples quality acceptance corpus/1 corpus/2 translations/pairs "
    "reviews?state=accepted reviews?state=draft export"
)


def answer(client, path, **options):
    """Of a call that changes nothing. JSON Lines come as a list."""
    path, _, text = path.partition("#")
    method, body = ("POST", {"text": text, "language": "en"}) if text else ("GET", None)
    got = client.open(f"/api/v1{path}", method=method, json=body, **options)
    assert got.status_code == 200, (path, got.text)
    if got.is_json:
        return got.json
    return got.text if "xml" in got.mimetype else [*map(json.loads, got.text.splitlines())]


class Site:
    """An installation's API, as its first administrator calls it."""

    def __init__(self, service):
        app = create_app(service)
        app.testing = True
        self.service, self.client = service, app.test_client()
        with service.database.write() as session:
            token = credentials.create_token(session, accounts.first_administrator(session), "kept")
        self.headers = {"Authorization": f"Bearer {token}"}

    def call(self, method, path, body=None, *, files=None, key="files", work=True, **form):
        parts = [(BytesIO(_bytes(it)), name) for name, it in (files or {}).items()]
        sent = {"data": {key: parts, **form}} if parts else {"json": body}
        path = path if path.startswith("/v1") else f"/api/v1{path}"
        got = self.client.open(path, method=method, headers=self.headers, **sent)
        assert got.status_code < 300, (path, got.text)
        if work:
            work_off(self.service)
        return got.json if got.data else None

    def answers(self, paths):
        return {path: answer(self.client, path, headers=self.headers) for path in paths}

    def review(self, document, verdict, added=(), *, finished=True):
        sheet = self.call("GET", f"/documents/{document}/review", work=False)
        verdicts = {it["uri"]: verdict for it in sheet["descriptors"] if it["assigned"]}
        verdicts = {DEMO + it: "added" for it in added} | verdicts
        body = {"version": sheet["version"], "finished": finished, "comment": "Žiūrėta"}
        body["verdicts"] = [{"uri": uri, "verdict": it} for uri, it in verdicts.items()]
        self.call("PUT", f"/documents/{document}/review", body, work=False)


def write(path, scratch):
    """Return the tables that have no row."""
    own = {"TEMOS_HOME": str(scratch / "home"), "TEMOS_PRIVATE_WEBHOOKS": "1", "TEMOS_OFFLINE": "1"}
    with patch.dict(os.environ, own, clear=True):
        service = Service()
    site = Site(service)
    _train(site, scratch)
    _add_people(site)
    finished = _store_documents(site)
    _review(site, finished[0])
    _analyse(site)
    waiting = _leave_work(site)
    paths = ["/users", "/tokens", "/projects", *(f"{P}/{it}" for it in OF_THE_PROJECT.split())]
    paths += [f"{P}/{it}" for it in ANALYSES]
    paths += [f"/batches/{finished[0]}/indexers", f"/batches/{finished[1]}/export?format=marcxml"]
    paths += [f"/documents/{n}{it}" for n in (1, 2, 3, 40) for it in ("", "/review/history")]
    paths += [f"{P}/documents/own/1", *(f"/batches/{it}" for it in waiting)]
    asked = (demo.samples_path / "cod-quota.txt").read_text("utf-8"), "A golden handshake"
    kept = site.answers(paths) | {
        "suggestions": site.answers(f"{P}/suggestions?limit=5#{it}" for it in asked)
    }
    path.unlink(missing_ok=True)
    backups.back_up(service.database, path, no_progress)
    path.chmod(0o644)
    with service.database.read() as session:
        tables = (it for it in all_tables().sorted_tables if it.name != "workers")
        empty = [
            it.name for it in tables if not session.scalar(select(func.count()).select_from(it))
        ]
    kept["after work"] = _after_work(site, waiting)
    path.with_suffix(".json").write_text(json.dumps(kept, ensure_ascii=False) + "\n", "utf-8")
    service.database.close()
    return empty


def _train(site, scratch):
    word_vectors.keep(site.service.database, "tiny", samples.word_vectors(scratch), scratch)
    for name in ("demo", "notes"):
        site.call("POST", "/projects", {"name": name, "search_only": name == "notes"})
    site.call("POST", f"{P}/thesaurus", files={"demo.ttl": samples.TURTLE}, key="file")
    site.call("POST", f"{P}/corpus", files={"corpus.jsonl": map(samples.with_fields, CORPUS)})
    corrected = [CORPUS[0], samples.lengthened(CORPUS[2], 400)]
    site.call("POST", f"{P}/corpus", files={"corrected.jsonl": corrected}, replace="true")
    site.call("POST", f"{P}/parallel-text", files={"lt.jsonl": samples.parallel_texts("lt")[:20]})
    site.call("PATCH", f"{P}/languages/en", {"phrases": {"article": ["rule #"]}})
    site.call("POST", f"{P}/train")
    hook = {"webhook_url": "http://127.0.0.1:9/never-called", "webhook_changes": True}
    site.call("PATCH", f"{P}/settings", hook | {"excluded": ["forest"], "most_descriptors": 4})


def _add_people(site):
    site.call("POST", "/users", {"name": "indexer"})
    site.call("PUT", f"{P}/members/indexer", {"role": "indexer"})
    site.call("POST", f"{P}/invitations", {"name": "uploader", "role": "uploader"})
    site.call("POST", "/tokens", {"name": "desk", "user": "indexer", "project": "demo", "days": 9})
    site.call("PATCH", "/users/admin", {"max_waiting": 10_000, "max_daily": 20_000})
    passwords.check(site.service.database, "indexer", "a wrong password", "127.0.0.1")
    with site.service.database.write() as session:
        refused_forms.keep(session, {"name": "Half typed"})


def _store_documents(site):
    rows = [
        {"id": f"act-{n}", "title": it.title, "text": f"{it.text} Europol met in Vilnius.", "n": n}
        for n, it in enumerate(CORPUS[:64])
    ]
    pairs = samples.parallel_texts("lt")[:6]
    files = {
        "acts.jsonl": rows,
        "pairs.jsonl": pairs,
        "empty.txt": "",
        "odd.txt": "Cod \ufffd quota",
    }
    sent = [
        site.call("POST", f"{P}/batches", files=files, priority="low"),
        site.call("POST", f"{P}/batches", files={"record.xml": MARC}, also="notes"),
    ]
    for name in ("own/1", "own/1", "own/2"):
        text = f"Income tax on pensions, in version {len(sent)}."
        sent.append(site.call("PUT", f"{P}/documents/{name}", {"text": text, "shelf": 7}))
    site.call("DELETE", f"{P}/documents/own/2")
    return [it["id"] for it in sent[:2]]


def _review(site, batch):
    site.call("PUT", f"/batches/{batch}/indexers", {"indexers": ["indexer"]})
    site.review(1, "bad", ["pension"])
    site.review(2, "unsure", finished=False)
    for document in range(1, REVIEWS + 1):
        site.review(document + (document > 1), "good", ["pension"] if document == 1 else [])
    site.call("POST", f"{P}/thesaurus", files={"later.ttl": samples.later_release()}, key="file")
    site.call("POST", f"{P}/bulk-edits?descriptor=transport", {"add": "energy"})
    term = {"uri": "pension", "text": "golden handshake", "kind": "synonym", "language": "en"}
    site.call("POST", f"{P}/own-terms", term)
    learnt = {"text": "The cod quota", "subjects": [{"uri": f"{DEMO}fisheries"}]}
    site.call("POST", "/v1/projects/demo/learn", [learnt])
    site.call("POST", f"{P}/reindex")
    site.call("PATCH", f"{P}/settings", {"precision_target": 0.7, "auto_accept": True})
    with site.service.database.read() as session:
        project = projects.get(session, "demo")
    steps.catch_up(site.service, project.id)
    vouching.refit(site.service, project.id)
    restating.advance(site.service.database)
    site.call("PUT", "/documents/40/desk")


def _analyse(site):
    site.call("PUT", f"{P}/entities/rules", {"rules": "ORG: Europol"})
    example = {"text": "Ask the Guild.", "entities": [{"start": 8, "end": 13, "label": "ORG"}]}
    site.call("POST", f"{P}/entities/examples", files={"e.jsonl": [example]}, language="en")
    for kind, parameters in ANALYSES.items():
        site.call("POST", f"{P}/{kind}", parameters)


def _leave_work(site):
    """A begun deletion, a scan whose pages are read, an unread table, and a job with a file."""
    doomed = site.call("POST", "/projects/notes/batches", files={"note.txt": CORPUS[1].text})
    with site.service.database.write() as session:
        keys = {"project_id": projects.get(session, "notes").id, "batch_id": doomed["id"]}
        session.add(Removal(**keys, with_reviews=False, due_at=now()))
    Image.new("1", (300, 300), 1).save(picture := BytesIO(), "PNG")
    scan = site.call("POST", f"{P}/batches", files={"scan.png": picture.getvalue()}, work=False)
    page = Recognition(PrintedPage([Line(CORPUS[0].text, 50, 500, 50, 10)], 800), True)
    with site.service.database.write() as session:
        batch, reading = batches.get(session, scan["id"]), tasks.claim(session, Lane.EXTRACT)
        scan_parts.share(session, batch, reading, reading.items[0], [0])
        scanning = tasks.claim(session, Lane.EXTRACT)
        scan_parts.store(session, batch, scanning, session.scalar(select(ScanPart)), {0: page})
    table = {"table.csv": "number,words\n1,The railway is closed\n"}
    unread = site.call("POST", f"{P}/batches", files=table, column="text=words", work=False)
    site.call("POST", f"{P}/corpus", files={"more.jsonl": CORPUS[3:5]}, work=False)
    return [scan["id"], unread["id"]]


def _after_work(site, waiting):
    """Only what no later release may do otherwise."""
    work_off(site.service)
    found = site.answers(f"/batches/{it}" for it in waiting)
    counts = {path: {it: found[path][it] for it in ("state", "done", "failed")} for path in found}
    assert all(it["done"] for it in counts.values()), counts
    jobs = site.call("GET", f"{P}/jobs")["items"]
    assert {it["state"] for it in jobs} == {"finished"}, [it["error"] for it in jobs]
    return counts | {f"/jobs/{jobs[0]['id']}": {"state": "finished"}}


def _bytes(content):
    """A file's, where documents or objects stand for JSON Lines."""
    if not isinstance(content, str | bytes):
        rows = (it if isinstance(it, dict) else _row(it) for it in content)
        content = "\n".join(map(json.dumps, rows))
    return content.encode() if isinstance(content, str) else content


def _row(document):
    names = "id", "title", "text", "language", "date", "descriptors"
    return {name: it for name, it in asdict(document).items() if name in names} | document.metadata
