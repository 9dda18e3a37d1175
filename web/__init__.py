"""The web front-end: pages and the HTTP API."""
