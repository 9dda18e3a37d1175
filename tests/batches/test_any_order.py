"""Several users do anything in any order, and nothing is lost or shown wrongly.

Users act through the HTTP API. The workers' steps are taken here, one at a time, so that a run
can be repeated. To add an operation, add a `@rule` that acts and notes in `self.sent` what must
hold from then on. `ANY_ORDER_MINUTES=15` runs unseeded for that long on each database.
"""

import io
import itertools
import json
import math
import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import update

from temos.shared.batches.outcomes import ModelChangedError
from temos.shared.core.batching import GROUP_CHARACTERS, GROUP_ITEMS, grouped
from temos.shared.core.errors import NotFoundError
from temos.shared.queue import tasks
from temos.shared.queue.leases import LeaseLostError
from temos.shared.queue.tasks import Lane, Stage
from temos.shared.store.tables.work import Task
from temos.workers import indexing, inline, reading
from tests.batches import uploads
from tests.conftest import on_both_databases
from tests.support.mirror import Mirror
from tests.support.work import work_off

MINUTES = float(os.environ.get("ANY_ORDER_MINUTES", "0"))
PROJECT = "/projects/demo"
HITS = 100
SEARCH = f"{PROJECT}/search?per_page={HITS}"
ADMINISTRATOR = "administrator"
ROLES = {"ona": "uploader", "jonas": "uploader", "ieva": "indexer", ADMINISTRATOR: ADMINISTRATOR}
ADDED = "http://example.org/demo/fishing-quota"
MOST_BATCHES = 3
OWN_IDS = ["a", "b/1", "c", "d"]

users = st.sampled_from([*ROLES])
own_ids = st.sampled_from(OWN_IDS)
picks = st.integers(0, 30)
with_batches = precondition(lambda self: self.sent)


class Died(Exception):
    """A worker's process ended between two commits."""


@dataclass
class Sent:
    """What must be true of a batch."""

    id: str
    owner: str
    expected: list[uploads.Expected]
    settled: set[uploads.Expected] = field(default_factory=set)
    """Those that were seen with their true outcome, which they may never lose."""
    versions: dict[int, int] = field(default_factory=dict)
    """By document: how often its review was saved."""
    reviewed: dict[int, set[str]] = field(default_factory=dict)
    """By document: the descriptors of its last finished review."""
    cancelled: bool = False

    @property
    def path(self):
        return f"/batches/{self.id}"


def uris(descriptors):
    return {it["uri"] for it in descriptors}


class Portal(RuleBasedStateMachine):
    def __init__(self, service, clients, models, cli):
        super().__init__()
        self.service, self.clients, self.models, self.cli = service, clients, models, cli
        self.sent: list[Sent] = []
        self.claimed: list[Task] = []
        self.suggested: dict[str, set[str]] = {}
        self.analysed: set[int] | None = None
        self.titles: dict[tuple[str, str], str] = {}
        """By sender and id: the title of the last version that was put."""
        self.own_reviews: set[tuple[str, str]] = set()
        self.numbers = itertools.count()
        self.mirrors = [
            Mirror(lambda query: self.get(f"{PROJECT}/changes?{urlencode(query)}"), limit)
            for limit in (HITS, 2)
        ]
        for batch in self.batches():
            self.call("DELETE", f"/batches/{batch['id']}?corpus=delete", expect=204)
        self.corpus = self.corpus_size()
        self.activate(0)
        self.change_settings(None)

    def call(self, method, path, user=ADMINISTRATOR, expect=None, **options):
        answer = self.clients[user].open(f"/api/v1{path}", method=method, **options)
        assert answer.status_code == expect if expect else answer.status_code < 500, answer.text
        return answer

    def get(self, path):
        return self.call("GET", path, expect=200).json

    def lines(self, path):
        return [json.loads(it) for it in self.call("GET", path, expect=200).text.splitlines()]

    def corpus_size(self):
        return len(self.get(f"{PROJECT}/corpus?per_page=1000")["items"])

    def documents(self, sent):
        return self.get(f"{sent.path}/documents?per_page=1000")["items"]

    def stored(self):
        return {it["document"] for batch in self.batches() for it in self.documents_of(batch)}

    def batches(self):
        return self.get(f"{PROJECT}/batches?per_page=1000")["items"]

    def documents_of(self, batch):
        return self.get(f"/batches/{batch['id']}/documents?per_page=1000")["items"]

    def by_id(self, method, key, user=ADMINISTRATOR, query="", **options):
        path = f"{PROJECT}/documents/{key[1]}?account={key[0]}{query}"
        return self.call(method, path, user, **options)

    def version(self, key):
        title = self.titles[key] = f"Version {next(self.numbers)}"
        return {"title": title, "text": f"{title} of {key} cuts the fishing quota for cod."}

    def pick(self, number):
        return self.sent[-1 - number % len(self.sent)]

    # What users do

    @initialize(user=users, shapes=uploads.SHAPES)
    def first_upload(self, user, shapes):
        self.upload(user, shapes)

    @precondition(lambda self: len(self.sent) < MOST_BATCHES)
    @rule(user=users, shapes=uploads.SHAPES)
    def upload(self, user, shapes):
        files = [uploads.make(shape) for shape in shapes]
        form = {"files": [(io.BytesIO(content), name) for name, content, _ in files]}
        batch = self.call("POST", f"{PROJECT}/batches", user, 202, data=form).json
        self.sent.append(Sent(batch["id"], user, [it for *_, held in files for it in held]))

    @rule(user=users, name=own_ids, way=st.sampled_from(["wait", "queue", "file"]))
    def put(self, user, name, way):
        body = self.version((user, name))
        sent = {"json": body}
        if way == "file":
            sent = {"data": {"file": (io.BytesIO(body.pop("text").encode()), "a.txt"), **body}}
        query, status = ("&wait=1", 200) if way == "wait" else ("", 202)
        self.by_id("PUT", (user, name), user, query, expect=status, **sent)

    @rule(user=users, names=st.lists(own_ids, min_size=1, max_size=5))
    def replace(self, user, names):
        body = [{"id": name, **self.version((user, name))} for name in names]
        batch = self.call("POST", f"{PROJECT}/batches?replace=true", user, 202, json=body).json
        while self.get(f"/batches/{batch['id']}")["unread_files"]:
            inline.run_next_task(self.service)

    @precondition(lambda self: self.titles)
    @rule(number=picks)
    def review_by_id(self, number):
        key = [*self.titles][number % len(self.titles)]
        if "descriptors" in (line := self.by_id("GET", key).json):
            self.hand_in(line["document"], number, ADMINISTRATOR, finished=True)
            self.corpus += key not in self.own_reviews
            self.own_reviews.add(key)

    @precondition(lambda self: self.titles)
    @rule(number=picks, user=users)
    def erase(self, number, user):
        key = [*self.titles][number % len(self.titles)]
        if user not in {key[0], ADMINISTRATOR}:
            self.by_id("DELETE", key, user, expect=403)
        elif key in self.own_reviews and user != ADMINISTRATOR:
            self.by_id("DELETE", key, user, expect=409)
        else:
            self.by_id("DELETE", key, user, expect=204)
            self.by_id("GET", key, expect=404)
            self.corpus -= key in self.own_reviews
            self.own_reviews.discard(key)
            del self.titles[key]

    @with_batches
    @rule(number=picks)
    def cancel(self, number):
        sent = self.pick(number)
        sent.cancelled |= self.get(sent.path)["state"] != "finished"
        batch = self.call("POST", f"{sent.path}/cancel", sent.owner, 200).json
        assert batch["state"] == "finished"

    @with_batches
    @rule(number=picks)
    def retry(self, number):
        sent = self.pick(number)
        if self.call("POST", f"{sent.path}/retry", sent.owner).status_code == 202:
            sent.cancelled = False

    @with_batches
    @rule(number=picks, commits=st.integers(0, 2))
    def retry_and_think_better_of_it(self, number, commits):
        self.cancel(number)
        self.retry(number)
        if commits:
            self.work(Lane.EXTRACT, commits)
        self.cancel(number)

    @with_batches
    @rule(number=picks, user=users, action=st.sampled_from(["cancel", "retry"]))
    def meddle(self, number, user, action):
        sent = self.pick(number)
        if user not in {sent.owner, ADMINISTRATOR}:
            assert self.call("POST", f"{sent.path}/{action}", user).status_code in {403, 404}

    @rule(model=st.integers(0, 1))
    def activate(self, model):
        self.model, self.suggested = self.models[model], {}
        self.call("POST", f"{PROJECT}/models/{self.model}/activate", expect=200)

    @rule(model=st.integers(0, 1))
    def reindex(self, model):
        self.activate(model)
        self.run_job("reindex")
        for sent in self.sent:
            # A re-indexing that was cancelled is taken up again by the next.
            sent.cancelled &= self.get(sent.path)["cancelled"]

    @rule(precision=st.sampled_from([None, 0.5, 0.95]))
    def change_settings(self, precision):
        self.call("PATCH", f"{PROJECT}/settings", expect=200, json={"precision_target": precision})
        self.suggested = {}

    @with_batches
    @rule(
        number=picks,
        place=picks,
        user=st.sampled_from(["ieva", ADMINISTRATOR]),
        finished=st.booleans(),
    )
    def review(self, number, place, user, finished):
        sent = self.pick(number)
        while not (indexed := [it for it in self.documents(sent) if "descriptors" in it]):
            if not inline.run_next_task(self.service):
                return
        document = indexed[place % len(indexed)]["document"]
        sent.versions[document], given = self.hand_in(document, place, user, finished)
        if finished:
            self.corpus += document not in sent.reviewed
            sent.reviewed[document] = given

    def hand_in(self, document, place, user, finished):
        path = f"/documents/{document}/review"
        sheet = self.get(path)
        verdicts = {
            line["uri"]: "good" if (rank + place) % 2 else "bad"
            for rank, line in enumerate(sheet["descriptors"])
            if line["assigned"]
        } | {ADDED: "good"}
        body = {"version": sheet["version"], "finished": finished}
        body["verdicts"] = [{"uri": uri, "verdict": it} for uri, it in verdicts.items()]
        self.call("PUT", path, user, 200, json=body)
        return sheet["version"] + 1, {uri for uri, it in verdicts.items() if it == "good"}

    @with_batches
    @rule(number=picks, user=users, corpus=st.sampled_from(["", "?corpus=keep", "?corpus=delete"]))
    def delete(self, number, user, corpus):
        sent = self.pick(number)
        status = self.call("DELETE", sent.path + corpus, user).status_code
        if user != ADMINISTRATOR and (user != sent.owner or sent.versions):
            assert status in {403, 404}
        elif sent.reviewed and not corpus:
            assert status == 409
        else:
            assert status == 204
            self.corpus -= len(sent.reviewed) * corpus.endswith("delete")
            self.forget(sent)

    @rule(what=st.sampled_from(["--originals", "--originals", "--batches"]))
    def prune(self, what):
        finished = [it for it in self.sent if self.get(it.path)["state"] == "finished"]
        assert self.cli("prune", what, 0).exit_code == 0
        for sent in finished:
            if what == "--batches" and not sent.versions:
                self.forget(sent)
        for key in self.titles.keys() - self.own_reviews if what == "--batches" else ():
            self.by_id("DELETE", key)
            del self.titles[key]

    @with_batches
    @rule()
    def analyse(self):
        if self.run_job("entities")["state"] == "finished":
            self.analysed = self.stored()

    def run_job(self, kind):
        job = self.call("POST", f"{PROJECT}/{kind}", json={}).json
        inline.run_next_job(self.service)
        return self.get(f"/jobs/{job['id']}") if "id" in job else {"state": "refused"}

    def forget(self, sent):
        self.call("GET", sent.path, expect=404)
        self.sent.remove(sent)

    # What workers do

    @rule(lane=st.sampled_from([Lane.INDEX, Lane.EXTRACT]), commits=st.integers(1, 3))
    def work(self, lane, commits):
        """Do a task, and die if it takes more commits than so many."""
        if task := self.take(lane):
            self.do(task, commits)

    @rule(count=st.integers(1, 6))
    def work_on(self, count):
        for _ in range(count):
            inline.run_next_task(self.service)

    @rule(lane=st.sampled_from([Lane.INDEX, Lane.EXTRACT]))
    def stall(self, lane):
        if task := self.take(lane):
            self.claimed.append(task)

    @precondition(lambda self: self.claimed)
    @rule()
    def wake_up(self):
        self.do(self.claimed.pop(0), commits=100)

    @rule()
    def restart(self):
        """All leases run out. A stalled worker may still wake up, and must then store nothing."""
        with self.service.database.write() as session:
            session.execute(update(Task).where(Task.token.isnot(None)).values(lease_until=0))
            tasks.free_expired(session)
        self.service.database.engine.dispose()

    def take(self, lane):
        with self.service.database.write() as session:
            return tasks.claim(session, lane) or tasks.claim(session, Lane.INDEX)

    def do(self, task, commits):
        left = iter(range(commits - 1))

        def between():
            if next(left, None) is None:
                raise Died

        stage = reading.read if task.stage == Stage.READ else indexing.index
        with suppress(Died, LeaseLostError, NotFoundError, ModelChangedError):
            stage(self.service, task, lambda: None, between)

    # What must hold

    @invariant()
    def every_document_is_accounted_for(self):
        for sent in self.sent:
            batch, lines = self.get(sent.path), self.lines(f"{sent.path}/results")
            found, rests = self.matched(sent, lines)
            settled = {it for it, line in found.items() if line.get("reason") != "cancelled"}
            assert all(("error" in found[it]) == (it.text is None) for it in settled)
            assert settled >= sent.settled, "an outcome has vanished"
            sent.settled = settled
            failures = sum("error" in line for line in lines)
            if batch["state"] != "finished":
                assert batch["done"] + batch["failed"] < batch["total"], "nothing seems to wait"
                assert 0 <= batch["done"] <= len(lines) - failures
                assert 0 <= batch["failed"] <= failures
                continue
            counts = batch["total"], batch["done"], batch["failed"]
            assert counts == (len(lines), len(lines) - failures, failures)
            for lost in set(sent.expected) - set(found):
                assert any(lost.file.startswith(it) for it in rests), f"{lost.mark} is lost"
            assert (batch["cancelled"], batch["unread_files"]) == (sent.cancelled, len(rests))
            assert sent.cancelled or settled == set(sent.expected)

    def matched(self, sent, lines):
        """Give each document its one line, and list the files that stand for their unread rest."""
        found, rests = {}, []
        for line in lines:
            if "read to its end" in line.get("error", ""):
                rests.append(line["id"])
            else:
                [expected] = [it for it in sent.expected if it.matches(line)]
                assert expected not in found, f"{expected.mark} is there twice"
                found[expected] = line
        assert [*found] == [it for it in sent.expected if it in found], "the order has changed"
        return found, rests

    @invariant()
    def nobodys_work_goes_unasked(self):
        assert self.corpus_size() == self.corpus
        for sent in self.sent:
            for document, version in sent.versions.items():
                assert self.get(f"/documents/{document}/review")["version"] == version
        if self.analysed is not None:
            left = len(self.analysed & self.stored())
            assert all(it["documents"] <= left for it in self.get(f"{PROJECT}/entities")["items"])

    @invariant()
    def a_document_has_one_set_of_descriptors(self):
        first = self.get(SEARCH)
        pages = range(2, math.ceil(first["total"] / HITS) + 1)
        hits = first["hits"] + [it for n in pages for it in self.get(f"{SEARCH}&page={n}")["hits"]]
        assert len(hits) == first["total"]
        searched = {it["document_id"]: uris(it["descriptors"]) for it in hits}
        shown, stored = {}, set()
        for sent in self.sent:
            exported = {it["id"]: it for it in self.lines(f"{sent.path}/export")}
            texts = {it.mark: it.text for it in sent.expected}
            for it in self.documents(sent):
                stored.add(it["document"])
                if "descriptors" not in it:
                    continue
                given = shown[it["document"]] = uris(it["descriptors"])
                assert uris(exported[it["id"]]["descriptors"]) == given
                if it["document"] in sent.reviewed:
                    assert given == sent.reviewed[it["document"]]
                elif it["model"] == self.model:
                    assert given == self.suggestions(texts[it["id"]])
        for batch in self.batches():
            for it in self.documents_of(batch) if batch["replaces"] else ():
                stored.add(it["document"])
                if "descriptors" in it:
                    shown[it["document"]] = uris(it["descriptors"])
        # A document in a language that the model does not serve is found too.
        assert searched == {it: set() for it in searched} | shown
        assert set(searched) <= stored

    @invariant()
    def an_id_gives_its_last_version(self):
        for key, title in self.titles.items():
            line = self.by_id("GET", key, expect=200).json
            assert line.get("title", title) == title
            assert line["state"] == "queued" or (line["state"] == "finished") == (
                key in self.own_reviews
            )
        for batch in self.batches():
            if batch["replaces"] and batch["state"] == "finished":
                assert batch["total"] == batch["done"] == len(self.documents_of(batch))

    @invariant()
    def the_mirror_has_the_export(self):
        """One keeps up, and the other falls behind until the end."""
        self.caught_up(self.mirrors[0])
        self.mirrors[1].step()

    def caught_up(self, mirror):
        mirror.catch_up()
        assert not mirror.differences(self.call("GET", f"{PROJECT}/export").text.splitlines())

    def suggestions(self, text):
        if text not in self.suggested:
            body = {"text": text, "language": "en"}
            found = self.call("POST", f"{PROJECT}/suggestions", expect=200, json=body).json
            self.suggested[text] = uris(it for it in found["descriptors"] if it["assigned"])
        return self.suggested[text]

    def teardown(self):
        """Whatever is not done can be resumed."""
        if sys.exc_info()[0]:
            return
        self.restart()
        work_off(self.service)
        for number in range(len(self.sent)):
            self.retry(number)
        work_off(self.service)
        self.every_document_is_accounted_for()
        self.an_id_gives_its_last_version()
        self.caught_up(self.mirrors[1])
        own = [it["title"] for it in self.mirrors[1].lines.values() if it["id"] in OWN_IDS]
        assert sorted(own) == sorted(self.titles.values())
        assert all(it["state"] == "finished" for it in self.batches())
        for sent in self.sent:
            assert sent.settled == set(sent.expected)
            assert self.get(sent.path)["state"] == "finished"


@on_both_databases
def test_any_order_of_operations(service, demo, client_as, cli, monkeypatch):
    # With tiny groups, a few documents take several tasks and commits.
    monkeypatch.setattr(grouped, "__defaults__", (3, GROUP_CHARACTERS))
    monkeypatch.setattr(reading, "_GROUPS_PER_COMMIT", 4 / GROUP_ITEMS)
    clients = {name: client_as(role, name=name) for name, role in ROLES.items()}
    administrator = clients[ADMINISTRATOR]
    entry = administrator.get(f"/api/v1{PROJECT}/corpus").json["items"][0]["entry"]
    administrator.delete(f"/api/v1{PROJECT}/corpus/{entry}")
    job = administrator.post(f"/api/v1{PROJECT}/train", json={})
    work_off(service)
    models = [demo.active_model, administrator.get(job.location).json["result"]["model"]]
    assert len(set(models)) == 2
    chosen = settings(
        max_examples=10 if MINUTES else 6,
        stateful_step_count=50 if MINUTES else 20,
        derandomize=not MINUTES,
        phases=[Phase.generate],  # Shrinking takes many minutes.
        suppress_health_check=list(HealthCheck),
    )
    end = time.monotonic() + MINUTES * 60
    while True:
        run_state_machine_as_test(lambda: Portal(service, clients, models, cli), settings=chosen)
        if time.monotonic() > end:
            return
