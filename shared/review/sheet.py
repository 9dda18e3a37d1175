"""A document's review as an indexer opens it and hands it in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import xxhash
from sqlalchemy.orm import Session

from temos.shared.batches import descriptors, documents
from temos.shared.core.documents import State, Suggestion
from temos.shared.core.errors import ConflictError, InputError, NotFoundError
from temos.shared.review import review_queue, reviews, verdicts
from temos.shared.review.verdicts import REPLACING, Judgement, Verdict
from temos.shared.store.tables.batches import Result, StoredDocument
from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.reviews import ReviewVersion
from temos.shared.thesaurus import Thesaurus

RUNNERS_UP = 5
MAX_JUDGEMENTS = 200
MAX_COMMENT = 10_000


@dataclass(slots=True)
class SheetLine:
    """One descriptor on the sheet."""

    uri: str
    score: float | None = None
    """None if the present model does not suggest it."""
    assigned: bool = False
    accepted: bool = False
    """It is assigned, and its document is accepted."""
    verdict: Verdict | None = None
    instead: str | None = None


@dataclass(frozen=True, slots=True)
class Sheet:
    document: StoredDocument
    result: Result
    state: State
    lines: list[SheetLine]
    history: Sequence[ReviewVersion]
    """The newest version first."""
    corrections: dict[str, bool]
    """Those of bulk edits, until a first version takes them in."""
    edition: str
    """A hash of the document's title and text."""

    @property
    def version(self) -> int:
        return self.history[0].version if self.history else 0

    @property
    def comment(self) -> str:
        return self.history[0].comment if self.history else ""


class Merging(StrEnum):
    """What happens to a review that someone else has saved meanwhile."""

    NEVER = "never"
    SAFE = "safe"
    """Both sides' changes are kept, unless they clash."""
    MINE = "mine"
    THEIRS = "theirs"


@dataclass(frozen=True, slots=True)
class Shown:
    """What a reviewer had before them. Re-indexing and bulk edits may have changed it since."""

    assigned: Collection[str]
    corrected: Collection[str] = ()
    edition: str | None = None


class ClashError(ConflictError):
    """Two reviewers gave the same descriptors different verdicts."""

    theirs: Sequence[SheetLine] = ()


@dataclass(frozen=True, slots=True)
class FilledSheet:
    version: int
    """The version that the reviewer started from; 0 for none."""
    judgements: Sequence[Judgement]
    comment: str
    finished: bool
    merge: Merging = Merging.NEVER
    shown: Shown | None = None


def open_sheet(session: Session, project: Project, thesaurus: Thesaurus, document_id: int) -> Sheet:
    document, result = documents.get(session, document_id)
    if result is None:
        raise ConflictError("the document is not indexed yet")
    if result.reason:
        raise ConflictError(
            "the document failed, so there is nothing to review: %(cause)s",
            cause=result.message,
        )
    history = reviews.history(session, document_id)
    state = review_queue.state_of(session, result, reviews.find(session, document_id))
    suggestions = project.policy.of_result(result.accepted_at).applied(result.suggestions)
    corrections: dict[str, bool] = {}
    if history:
        judgements = reviews.judgements_of(history[0])
    else:
        corrections = descriptors.corrections(session, [document_id]).get(document_id, {})
        assigned = [it.uri for it in suggestions if it.assigned]
        judgements = verdicts.up_to_date(thesaurus, verdicts.corrected([], corrections, assigned))
    lines = _lines(thesaurus, suggestions, judgements, state)
    edition = xxhash.xxh3_64_hexdigest(f"{document.title}\0{document.text}".encode())
    return Sheet(document, result, state, lines, history, corrections, edition)


def _lines(
    thesaurus: Thesaurus,
    suggestions: Sequence[Suggestion],
    judgements: Sequence[Judgement],
    state: State,
) -> list[SheetLine]:
    """The assigned suggestions, the next best, and whatever has a verdict."""
    suggested: dict[str, SheetLine] = {}
    for uri, score, assigned in suggestions:
        accepted = assigned and state is State.ACCEPTED
        # The result may come from before the thesaurus's present release.
        for current in thesaurus.replacements(uri):
            suggested.setdefault(current, SheetLine(current, score, assigned, accepted))
    shown = sum(line.assigned for line in suggested.values()) + RUNNERS_UP
    lines = dict(list(suggested.items())[:shown])
    for uri, verdict, instead, _ in judgements:
        line = lines.setdefault(uri, suggested.get(uri) or SheetLine(uri))
        line.verdict, line.instead = verdict, instead
    return list(lines.values())


def hand_in(
    session: Session,
    project: Project,
    thesaurus: Thesaurus,
    document_id: int,
    submission: FilledSheet,
    author: str,
) -> None:
    """Save a new version. Sending the same again, after a lost answer, changes nothing."""
    if len(submission.judgements) > MAX_JUDGEMENTS:
        raise InputError("a review holds at most %(limit)s descriptors", limit=MAX_JUDGEMENTS)
    if len(submission.comment) > MAX_COMMENT:
        raise InputError("a comment holds at most %(limit)s characters", limit=f"{MAX_COMMENT:,}")
    reviews.lock(session, project.id, document_id)
    sheet = open_sheet(session, project, thesaurus, document_id)
    if submission.version > sheet.version:
        raise ConflictError(
            "the review has no such version: send version %(version)s", version=sheet.version
        )
    assigned = [line.uri for line in sheet.lines if line.assigned]
    shown = submission.shown or Shown(assigned, sheet.corrections)
    # A release may have replaced what the page showed.
    required = [
        new
        for uri in shown.assigned
        for new in ([uri] if uri in assigned else thesaurus.replacements(uri)[:1])
    ]
    shown = replace(shown, assigned=required)
    unseen = {uri: it for uri, it in sheet.corrections.items() if uri not in shown.corrected}
    own = _checked(thesaurus, sheet, submission.judgements, shown)
    judgements = {it.uri: it for it in verdicts.corrected([], unseen, shown.assigned)} | own
    if submission.finished and (missing := [it for it in shown.assigned if it not in judgements]):
        raise InputError(
            "the review cannot be finished without a verdict on: %(labels)s",
            labels="; ".join(thesaurus.label(uri, project.language) for uri in missing),
        )
    comment = submission.comment.replace("\0", "").encode(errors="replace").decode().strip()
    version = reviews.version_of(
        author, list(judgements.values()), comment, finished=submission.finished
    )
    if submission.version < sheet.version:
        if _is_among(version, sheet.history[: sheet.version - submission.version]):
            return
        version = _merged(thesaurus, sheet, submission, version, shown)
        if _is_among(version, sheet.history[:1]):
            return
    language = sheet.result.language or project.language
    is_stale = shown.edition not in {None, sheet.edition}
    reviews.save(session, sheet.document, language, version, of_earlier_text=is_stale)


def restore(
    session: Session,
    project: Project,
    thesaurus: Thesaurus,
    document_id: int,
    number: int,
    author: str,
) -> None:
    """Save a copy of an earlier version as the newest. It is finished if that one was."""
    reviews.lock(session, project.id, document_id)
    sheet = open_sheet(session, project, thesaurus, document_id)
    if not (old := next((it for it in sheet.history if it.version == number), None)):
        raise NotFoundError("the review has no version %(version)s", version=number)
    judgements = verdicts.up_to_date(thesaurus, reviews.judgements_of(old))
    version = reviews.version_of(author, judgements, old.comment, finished=old.finished)
    if not _is_among(version, sheet.history[:1]):
        reviews.save(session, sheet.document, sheet.result.language or project.language, version)


def descriptor_named(thesaurus: Thesaurus, spelling: str) -> str:
    if uri := thesaurus.resolve(spelling):
        return uri
    raise InputError("%(name)s is not a descriptor of the thesaurus", name=repr(spelling[:100]))


def _is_among(new: ReviewVersion, saved: Sequence[ReviewVersion]) -> bool:
    return any(
        (old.author, old.finished, old.comment) == (new.author, new.finished, new.comment)
        and verdicts.alike(reviews.judgements_of(old), reviews.judgements_of(new))
        for old in saved
    )


def _merged(
    thesaurus: Thesaurus, sheet: Sheet, submission: FilledSheet, new: ReviewVersion, shown: Shown
) -> ReviewVersion:
    """The new version with what was saved since the one that it started from."""
    newest, merge = sheet.history[0], submission.merge
    meanwhile = {"author": newest.author, "version": newest.version}
    if merge is Merging.NEVER:
        raise ConflictError(
            "%(author)s saved version %(version)s of this review meanwhile", **meanwhile
        )
    start = sheet.history[-submission.version] if submission.version else None
    base, mine, theirs = (
        verdicts.up_to_date(thesaurus, reviews.judgements_of(it)) if it else []
        for it in (start, new, newest)
    )
    sides = (theirs, mine) if merge is Merging.THEIRS else (mine, theirs)
    judgements, clashes = verdicts.merged(base, *sides)
    since = sheet.history[: sheet.version - submission.version]
    if clashes and merge is Merging.SAFE and any(it.author != new.author for it in since):
        error = ClashError("%(author)s saved other verdicts in version %(version)s", **meanwhile)
        lines = {line.uri: line for line in sheet.lines}
        error.theirs = [lines.get(uri) or SheetLine(uri) for uri in clashes]
        raise error
    if new.finished:  # It needs the verdicts that the other side has cleared.
        cleared = set(shown.assigned) - {it.uri for it in judgements}
        judgements += [it for it in mine if it.uri in cleared]
    comment = _merged_comment(start.comment if start else "", new.comment, newest.comment)
    return reviews.version_of(new.author, judgements, comment, finished=new.finished)


def _merged_comment(base: str, mine: str, theirs: str) -> str:
    if theirs == base or theirs in mine != base:
        return mine
    if mine == base or mine in theirs:
        return theirs
    if len(both := f"{theirs}\n{mine.removeprefix(base).strip()}") > MAX_COMMENT:
        return mine  # Theirs stays in the history.
    return both


def _checked(
    thesaurus: Thesaurus, sheet: Sheet, judgements: Sequence[Judgement], shown: Shown
) -> dict[str, Judgement]:
    """With URIs for any spelling, and each marked as the model's or not."""
    earlier = reviews.judgements_of(sheet.history[0]) if sheet.history else []
    assigned = dict.fromkeys(shown.assigned, True) | {it.uri: it.assigned for it in earlier}
    # A descriptor that a release has dropped may keep its verdict.
    known = {line.uri for line in sheet.lines} | {judgement.instead for judgement in earlier}

    def descriptor(spelling: str) -> str:
        return spelling if spelling in known else descriptor_named(thesaurus, spelling)

    checked: dict[str, Judgement] = {}
    for spelling, verdict, picked, _ in judgements:
        uri, instead = descriptor(spelling), descriptor(picked) if picked else None
        if uri in checked:
            raise InputError("%(uri)s has two verdicts", uri=uri)
        if instead and (verdict not in REPLACING or instead == uri):
            raise InputError(
                "%(uri)s: only `broader` and `narrower` take another term instead", uri=uri
            )
        checked[uri] = Judgement(uri, verdict, instead, assigned.get(uri, False))
    return checked
