"""An OAI-PMH repository to harvest, which answers from memory."""

import logging
from collections.abc import Mapping, Sequence
from xml.sax.saxutils import escape

from flask import Flask, request

_PAGE = 100
_REPLY = (
    '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
    "<responseDate>2026-01-01T00:00:00Z</responseDate>{}</OAI-PMH>"
)
_RECORD = (
    "<record><header><identifier>{id}</identifier><datestamp>2025-01-01</datestamp></header>"
    '<metadata><dc xmlns:d="http://purl.org/dc/elements/1.1/"><d:title>{title}</d:title>'
    "<d:description>{text}</d:description></dc></metadata></record>"
)


def repository(records: Sequence[Mapping[str, str]]) -> Flask:
    app = Flask(__name__)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    lines = [_RECORD.format_map({name: escape(it[name]) for name in it}) for it in records]

    @app.get("/")
    def reply() -> str:
        if request.args["verb"] != "ListRecords":
            return _REPLY.format("<Identify><granularity>YYYY-MM-DD</granularity></Identify>")
        end = request.args.get("resumptionToken", 0, int) + _PAGE
        token = f"<resumptionToken>{end if end < len(lines) else ''}</resumptionToken>"
        return _REPLY.format(
            f"<ListRecords>{''.join(lines[end - _PAGE : end])}{token}</ListRecords>"
        )

    return app
