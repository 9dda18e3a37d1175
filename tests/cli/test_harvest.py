import json
from datetime import UTC, datetime
from types import SimpleNamespace

import oai_repo
import pymarc
import pytest
from flask import Flask, request
from lxml import etree

from temos.client import harvest
from temos.client.client import Client
from temos.shared.core import retries
from temos.shared.projects import projects
from temos.shared.sources import client as fetching
from tests.exports.test_enriching import record
from tests.support.web_fixtures import serving
from tests.support.work import work_off

OLD = datetime(2020, 1, 1, tzinfo=UTC)
DC = "http://purl.org/dc/elements/1.1/"
MARC = "http://www.loc.gov/MARC21/slim"


class Holdings(oai_repo.DataInterface):
    """Each record is a title, or None once it is deleted, with its datestamp."""

    limit = 2

    def __init__(self):
        self.records = {f"oai:x:{n}": (f"Fishing quota {n}", OLD) for n in range(5)}
        self.state, self.asked, self.stops_at = "first", [], None

    def get_identify(self):
        about = "x", "https://example.org/oai", ["a@example.org"], "2020-01-01T00:00:00Z"
        return oai_repo.Identify(*about, "persistent", "YYYY-MM-DDThh:mm:ssZ")

    def get_metadata_formats(self, identifier=None):
        return [oai_repo.MetadataFormat("oai_dc", "https://example.org/dc.xsd", DC)]

    def list_identifiers(self, prefix, since=None, until=None, subset=None, cursor=0):
        found = [name for name, (_, day) in self.records.items() if day >= (since or OLD)]
        return found[cursor : cursor + self.limit], len(found), self.state

    def get_record_header(self, identifier):
        return oai_repo.RecordHeader(identifier, self.records[identifier][1])

    def get_record_metadata(self, identifier, prefix):
        title = self.records[identifier][0]
        return etree.fromstring(f'<dc xmlns:d="{DC}"><d:title>{title}</d:title></dc>')

    def get_record_abouts(self, identifier):
        return []

    def reply(self):
        if request.args["verb"] == "ListRecords":
            if len(self.asked) == self.stops_at:
                return "", 503
            self.asked.append(request.args.to_dict())
        root = etree.fromstring(bytes(oai_repo.OAIRepository(self).process(request.args.to_dict())))
        # The library leaves out a header's status.
        for header in root.iter("{*}header"):
            if self.records[header[0].text][0] is None:
                header.set("status", "deleted")
                header.getparent().remove(header.getnext())
        return etree.tostring(root)


class Catalogue(Holdings):
    """It offers MARCXML too."""

    def get_metadata_formats(self, identifier=None):
        marc = oai_repo.MetadataFormat("marc21", "https://example.org/marc.xsd", MARC)
        return [*super().get_metadata_formats(), marc]

    def get_record_metadata(self, identifier, prefix):
        assert prefix == "marc21"
        marc = record(f"001 {identifier[-1]}", f"245 00$a{self.records[identifier][0]}")
        return etree.fromstring(pymarc.record_to_xml(marc, namespace=True))


@pytest.mark.parametrize(
    ("kind", "state_after_restart"), [(Holdings, "first"), (Catalogue, "second")]
)
def test_a_harvest_survives_a_restart_and_then_takes_only_changes(
    demo, service, site, token, cli, client, monkeypatch, kind, state_after_restart
):
    clock = SimpleNamespace(sleep=lambda _: None, monotonic=lambda: 0)
    monkeypatch.setattr(retries, "time", clock)
    monkeypatch.setattr(fetching, "time", clock)
    monkeypatch.setattr(harvest, "BATCH_RECORDS", 2)
    monkeypatch.setattr(Client, "wait", lambda *_: work_off(service))
    holdings, app = kind(), Flask("repository")
    app.add_url_rule("/oai", view_func=holdings.reply)

    with service.database.write() as session:
        projects.create(session, "other", "en", search_only=True)

    def titles(project="demo"):
        work_off(service)
        lines = map(json.loads, client.get(f"/api/v1/projects/{project}/export").text.splitlines())
        return sorted((line["id"], line["title"]) for line in lines)

    def held():
        return [(name, title) for name, (title, _) in holdings.records.items() if title]

    with serving(app) as address:
        command = "submit", "demo,other", "--oai", f"{address}/oai"
        command += "--url", site, "--token", token
        holdings.stops_at = 1
        assert "503" in cli(*command).stderr
        assert titles() == held()[:2]

        holdings.stops_at, holdings.state = None, state_after_restart
        assert cli(*command).exit_code == 0
        assert "resumptionToken" in holdings.asked[1]
        assert titles() == held()

        now = datetime.now(UTC)
        holdings.records |= {"oai:x:1": ("Cod", now), "oai:x:3": (None, now)}
        holdings.records["oai:x:never/seen"] = (None, now)
        holdings.asked.clear()
        assert cli(*command).exit_code == 0
        assert (len(holdings.asked), "from" in holdings.asked[0]) == (2, True)
        assert titles() == titles("other") == held()

    records = pymarc.MARCReader(client.get("/api/v1/projects/demo/export?format=marc").data)
    ids = [name[-1] if kind is Catalogue else name for name, _ in held()]
    assert sorted(it["001"].data for it in records) == ids
