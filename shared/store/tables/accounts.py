"""Accounts, their roles, and the secrets that they sign in with."""

from datetime import datetime
from typing import Annotated

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from temos.shared.store.tables.base import NEVER_REUSE_IDS, Base, Created, Key, ProjectKey

AccountKey = Annotated[int, mapped_column(ForeignKey("accounts.id", ondelete="CASCADE"))]


class Account(Base):
    """Never deleted, only disabled, so that its batches and reviews keep their author."""

    __tablename__ = "accounts"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str | None]
    identity: Mapped[str | None] = mapped_column(unique=True)
    """The OpenID Connect issuer and subject, from the first sign-in there."""
    site_administrator: Mapped[bool] = mapped_column(default=False)
    disabled: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]
    max_waiting: Mapped[int] = mapped_column(server_default="0")
    """Its quota of documents that wait at once, or 0 for none."""
    max_daily: Mapped[int] = mapped_column(server_default="0")
    """Its quota of documents sent in 24 hours, or 0 for none."""


class DailyUse(Base):
    """The documents that were stored for an account in one minute of the last day."""

    __tablename__ = "daily_use"

    owner_id: Mapped[Key]
    minute: Mapped[Key]
    documents: Mapped[int]


class Membership(Base):
    __tablename__ = "memberships"

    account_id: Mapped[AccountKey] = mapped_column(primary_key=True)
    project_id: Mapped[ProjectKey] = mapped_column(primary_key=True)
    role: Mapped[str]


class Credential(Base):
    """An API token, a browser's sign-in or a one-time link. Only the secret's hash is kept."""

    __tablename__ = "credentials"
    __table_args__ = (Index(None, "account_id", "kind"), NEVER_REUSE_IDS)

    id: Mapped[Key]
    account_id: Mapped[AccountKey]
    kind: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str] = mapped_column(default="")
    role: Mapped[str]
    """The highest role that it acts in."""
    project_id: Mapped[int | None] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    """The only project that it reaches."""
    created_at: Mapped[Created]
    expires_at: Mapped[datetime | None] = mapped_column("valid_until", key="expires_at")


class SignInAttempt(Base):
    """A password that was wrong, or is being checked."""

    __tablename__ = "sign_in_attempts"

    id: Mapped[Key]
    name: Mapped[str]
    address: Mapped[str]
    created_at: Mapped[Created] = mapped_column(index=True)
