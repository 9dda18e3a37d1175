"""Passwords: setting them, and checking them at a rate that defeats guessing."""

import secrets
import unicodedata
from datetime import timedelta
from functools import cache

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session
from werkzeug.security import check_password_hash, generate_password_hash

from temos.shared.accounts import accounts, credentials
from temos.shared.core.errors import InputError, OverloadedError
from temos.shared.core.messages import Message
from temos.shared.store.database import Database, named_lock
from temos.shared.store.tables.accounts import Account, SignInAttempt
from temos.shared.store.tables.base import now

MIN_LENGTH = 12
MAX_LENGTH = 1_000

PERIOD = timedelta(minutes=15)
# The tightest limit is on the pair, so that a stranger cannot easily lock a colleague out.
TRIES_OF_NAME_FROM_ADDRESS = 5
TRIES_OF_NAME = 50
TRIES_FROM_ADDRESS = 100


def hashed(password: str) -> str:
    """Slow on purpose: call it outside a write transaction."""
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise InputError(
            "a password needs %(least)s to %(limit)s characters",
            least=MIN_LENGTH,
            limit=MAX_LENGTH,
        )
    return generate_password_hash(_normal(password))


def store(session: Session, account_id: int, password_hash: str | None) -> None:
    """Set or clear the password. Whoever signed in with the old one is signed out."""
    session.execute(update(Account).filter_by(id=account_id).values(password_hash=password_hash))
    name = select(Account.name).filter_by(id=account_id).scalar_subquery()
    session.execute(delete(SignInAttempt).where(SignInAttempt.name == name))
    credentials.end_sessions(session, account_id)


def reset(session: Session, account: Account, site_url: str) -> str:
    """Void the password and the tokens, and give the one-time link to choose another."""
    store(session, account.id, None)
    credentials.revoke_all(session, account.id)
    return credentials.create_link(session, account, site_url)


def check(database: Database, name: str, password: str, address: str) -> Account | None:
    """The account, if that is its password."""
    name = accounts.normal_name(name)
    attempt = {"name": name if accounts.is_name(name) else "", "address": address}
    # The attempt is counted before the check, so parallel guesses gain nothing.
    with database.write() as session:
        _throttle(session, **attempt)
        session.add(SignInAttempt(**attempt))
        account = accounts.find(session, name)
    known = account.password_hash if account and not account.disabled else None
    if not check_password_hash(known or _decoy(), _normal(password[: MAX_LENGTH + 1])):
        return None
    with database.write() as session:
        session.execute(delete(SignInAttempt).filter_by(**attempt))
    return account


def _throttle(session: Session, name: str, address: str) -> None:
    named_lock(session, f"temos sign-in {name}")
    session.execute(delete(SignInAttempt).where(SignInAttempt.created_at < now() - PERIOD))
    limits = (
        ({"name": name, "address": address}, TRIES_OF_NAME_FROM_ADDRESS),
        ({"name": name}, TRIES_OF_NAME),
        ({"address": address}, TRIES_FROM_ADDRESS),
    )
    for key, tries in limits:
        times = select(SignInAttempt.created_at).filter_by(**key).order_by(SignInAttempt.id.desc())
        if oldest := session.scalar(times.offset(tries - 1).limit(1)):
            seconds = int((oldest + PERIOD - now()).total_seconds()) + 1
            cause = Message(
                "too many wrong passwords: try again in %(minutes)s min", minutes=-(-seconds // 60)
            )
            raise OverloadedError(cause, seconds)


def _normal(password: str) -> str:
    """Keyboards differ in how they compose an accented letter."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace").decode()


@cache
def _decoy() -> str:
    """Checked for an unknown name, so that the time taken does not tell which names exist."""
    return generate_password_hash(secrets.token_hex())
