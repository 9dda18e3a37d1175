"""An installation's settings, all of which come from the environment."""

import os
from collections.abc import Mapping
from configparser import ConfigParser
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from temos.shared.core.errors import InputError


@dataclass(frozen=True)
class Settings:
    home: Path
    """The data folder. With PostgreSQL it holds only copies, which a host can fetch again."""
    database_url: str
    redis_url: str | None = None
    """Without it nobody is woken, and the workers find new work within a second."""
    public_url: str | None = None
    trusted_proxies: int = 0
    secret_key: str | None = None
    """Signs cookies. By default the web hosts share a key that is kept in the database."""
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: str | None = None
    private_webhooks: bool = False
    max_backlog: int = 2_000_000
    """Waiting documents and files past which uploads are refused."""
    max_upload_rate: int = 6_000
    """Batches a minute that one account may send."""
    max_upload_bytes: int = 4 * 2**30
    max_jobs: int = 2
    """Jobs that a trainer runs at once."""
    read_timeout: int = 3_600
    """Seconds that reading one document may take, as a long scan does."""
    offline: bool = False
    """Tesseract is never fetched."""

    @classmethod
    def from_environment(cls, environ: Mapping[str, str] = os.environ) -> "Settings":
        def text(name: str) -> str | None:
            return environ.get(name, "").strip() or None

        def number(name: str, default: int) -> int:
            value = text(name) or str(default)
            if not value.isdecimal():
                raise InputError(
                    "%(name)s must be a whole number, not %(value)s", name=name, value=repr(value)
                )
            return int(value)

        def switch(name: str) -> bool:
            value = (text(name) or "0").lower()
            if value not in ConfigParser.BOOLEAN_STATES:
                raise InputError(
                    "%(name)s must be 1 or 0, not %(value)s", name=name, value=repr(value)
                )
            return ConfigParser.BOOLEAN_STATES[value]

        redis_url = text("REDIS_URL")
        if redis_url and not redis_url.startswith(("redis://", "rediss://", "unix://")):
            raise InputError("REDIS_URL must start with redis://, rediss:// or unix://")
        home = Path(text("TEMOS_HOME") or user_data_path("temos")).expanduser().resolve()
        return cls(
            home=home,
            database_url=text("DATABASE_URL") or f"sqlite:///{home / 'temos.db'}",
            redis_url=redis_url,
            public_url=text("TEMOS_PUBLIC_URL"),
            trusted_proxies=number("TEMOS_TRUSTED_PROXIES", cls.trusted_proxies),
            secret_key=text("TEMOS_SECRET_KEY"),
            oidc_issuer=text("TEMOS_OIDC_ISSUER"),
            oidc_client_id=text("TEMOS_OIDC_CLIENT_ID"),
            oidc_client_secret=text("TEMOS_OIDC_CLIENT_SECRET"),
            private_webhooks=switch("TEMOS_PRIVATE_WEBHOOKS"),
            max_backlog=number("TEMOS_MAX_BACKLOG", cls.max_backlog),
            max_upload_rate=number("TEMOS_MAX_UPLOAD_RATE", cls.max_upload_rate),
            max_upload_bytes=number("TEMOS_MAX_UPLOAD_BYTES", cls.max_upload_bytes),
            max_jobs=max(number("TEMOS_MAX_JOBS", cls.max_jobs), 1),
            read_timeout=number("TEMOS_READ_TIMEOUT", cls.read_timeout),
            offline=switch("TEMOS_OFFLINE"),
        )
