"""A repository's records by OAI-PMH."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlencode

import requests

from temos.shared.core.errors import DocumentError, InputError, located
from temos.shared.formats.catalogues import NO_RECORDS, OAI, refusal
from temos.shared.formats.marc.marcxml import NAMESPACE
from temos.shared.formats.trees import Element, parse_xml, text_of
from temos.shared.sources.client import Fetcher, body

_DUBLIN_CORE = "oai_dc"
_DAY_CHARACTERS = len("YYYY-MM-DD")


class StaleTokenError(InputError):
    """The repository has forgotten where a list left off."""


class RecordPage(NamedTuple):
    records: list[Element]
    token: str
    """Asks for the next page; empty after the last."""


class Repository:
    def __init__(self, url: str) -> None:
        self.url = url.partition("?")[0]
        self._fetcher = Fetcher(self.url)

    def present(self) -> str:
        """Its own time, as exactly as it takes one."""
        reply = self._ask({"verb": "Identify"})
        moment = text_of(reply.find(f"{OAI}responseDate")).strip()
        has_seconds = "hh" in text_of(reply.find(f"{OAI}Identify/{OAI}granularity"))
        return f"{moment[:19]}Z" if has_seconds else moment[:_DAY_CHARACTERS]

    def best_prefix(self) -> str:
        """Its name for MARCXML, or else for Dublin Core, which every repository has."""
        for form in self._ask({"verb": "ListMetadataFormats"}).iter(f"{OAI}metadataFormat"):
            # Some Koha servers put the schema's address after the namespace.
            if NAMESPACE in text_of(form.find(f"{OAI}metadataNamespace")).split():
                return text_of(form.find(f"{OAI}metadataPrefix")).strip()
        return _DUBLIN_CORE

    def pages(self, selection: Mapping[str, str], token: str = "") -> Iterator[RecordPage]:
        """From the token on. If it has expired, the list starts again, once."""
        with suppress(StaleTokenError):
            yield from self._pages(selection, token)
            return
        yield from self._pages(selection, "")

    def _pages(self, selection: Mapping[str, str], token: str) -> Iterator[RecordPage]:
        while True:
            asked = {"resumptionToken": token} if token else selection
            reply = self._ask({"verb": "ListRecords", **asked})
            token = text_of(reply.find(f"{OAI}ListRecords/{OAI}resumptionToken")).strip()
            yield RecordPage(reply.findall(f"{OAI}ListRecords/{OAI}record"), token)
            if not token:
                return

    def _ask(self, arguments: Mapping[str, str]) -> Element:
        reply = self._fetcher.get(f"{self.url}?{urlencode(arguments)}", self._parsed)
        if reply.tag != f"{OAI}OAI-PMH":
            raise InputError("this is not an OAI-PMH repository", file=self.url)
        for error in reply.iterfind(f"{OAI}error"):
            if (code := error.get("code")) != NO_RECORDS:
                kind = StaleTokenError if code == "badResumptionToken" else InputError
                raise kind(refusal(error), file=self.url)
        return reply

    def _parsed(self, reply: requests.Response) -> Element:
        try:
            return parse_xml(body(reply))
        except DocumentError as error:
            raise InputError(located(error.message, self.url)) from error
