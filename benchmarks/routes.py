"""An address for each of the app's routes, so that a walk over them misses none."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from flask import Flask


class Route(NamedTuple):
    method: str
    rule: str
    endpoint: str
    address: str

    @property
    def is_page(self) -> bool:
        others = ("/api/v1", "/v1", "/static", "/sign-in/", "/api/docs/")
        return self.method == "GET" and not self.rule.startswith(others)


_FIXED = {"filename": "temos.css", "name": "swagger-ui.css"}


def routes(app: Flask, values: Mapping[str, Any], query: str = "") -> Iterator[Route]:
    """`values` fills the URLs' variables; any other is 1."""
    known = {**_FIXED, **values}
    for rule in sorted(app.url_map.iter_rules(), key=lambda rule: rule.rule):
        filled = {name: known.get(name, 1) for name in rule.arguments}
        for method in sorted((rule.methods or set()) - {"HEAD", "OPTIONS"}):
            path = app.url_map.bind("").build(rule.endpoint, filled, method)
            yield Route(method, rule.rule, rule.endpoint, f"{path}?{query}".rstrip("?"))
