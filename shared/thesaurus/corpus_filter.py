"""Labelled documents as files give them, made fit for training or testing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from temos.shared.core.documents import Document, Failure
from temos.shared.core.messages import Message, joined
from temos.shared.formats.marc.headings import Heading
from temos.shared.thesaurus import Thesaurus
from temos.shared.thesaurus.sources import is_from, named_by

_EXAMPLES = 5


class CorpusFilter:
    """Lets through the documents that have a known descriptor, and counts the rest."""

    def __init__(self, thesaurus: Thesaurus, language: str) -> None:
        self._thesaurus = thesaurus
        self._resolve = cache(self._named)
        self._language = language
        self._unknown: Counter[str] = Counter()
        self._other_sources: Counter[str] = Counter()
        self._failures: list[str] = []
        self._unlabelled: list[str] = []
        self._other_languages: Counter[str] = Counter()
        self._has_found = False
        self.failed = 0

    def usable(
        self, read: Iterable[Document | Failure], language: str | None
    ) -> Iterator[Document]:
        for item in read:
            if isinstance(item, Failure):
                self.failed += 1
                self._failures += [item.message][: _EXAMPLES - len(self._failures)]
                continue
            item.language = item.language or language
            self._hide_answers(item)
            item.descriptors = self._uris(item.descriptors, item.language or self._language)
            if item.descriptors:
                self._has_found = True
                yield item
            else:
                self._unlabelled.append(item.id)

    def in_languages(self, documents: list[Document], wanted: Sequence[str]) -> list[Document]:
        """Keep those in the wanted languages, or all if none is named."""
        if not wanted:
            return documents
        self._other_languages.update(
            it.language or "" for it in documents if it.language not in wanted
        )
        return [it for it in documents if it.language in wanted]

    def warnings(self) -> list[str]:
        unknown = [spelling for spelling, _ in self._unknown.most_common(_EXAMPLES)]
        # A catalogue has many vocabularies. They explain the result only if nothing was found.
        sources = [] if self._has_found else [it for it, _ in self._other_sources.most_common()]
        problems = [
            (Message("documents that could not be read"), self.failed, self._failures),
            (Message("descriptors that the thesaurus lacks"), len(self._unknown), unknown),
            (Message("other vocabularies in the records"), len(sources), sources),
            (
                Message("documents with no known descriptor"),
                len(self._unlabelled),
                self._unlabelled,
            ),
            (
                Message("documents in other languages"),
                self._other_languages.total(),
                sorted(self._other_languages),
            ),
        ]
        return [
            Message(
                "%(problem)s: %(count)s (%(examples)s)",
                problem=what,
                count=f"{count:,}",
                examples=joined([*examples[:_EXAMPLES], *["…"] * (count > _EXAMPLES)]),
            )
            for what, count, examples in problems
            if count
        ]

    def _named(self, spelling: str, language: str) -> list[str]:
        if heading := Heading.spelled(spelling):
            return named_by(self._thesaurus, heading, language)
        return self._thesaurus.resolve_all(spelling, language)

    def _hide_answers(self, document: Document) -> None:
        """A catalogue record's fields list its headings, but no model may see this thesaurus's."""
        for spelling in document.descriptors if document.marc else ():
            heading = Heading.spelled(spelling)
            if heading and self._resolve(spelling, document.language or self._language):
                document.metadata = {
                    name: it for name, it in document.metadata.items() if name != heading.field
                }

    def _uris(self, spellings: Iterable[str], language: str) -> tuple[str, ...]:
        uris: list[str] = []
        for spelling in spellings:
            if found := self._resolve(spelling, language):
                uris += found
            elif not (heading := Heading.spelled(spelling)):
                self._unknown[spelling] += 1
            elif is_from(self._thesaurus, heading) and not heading.is_form:
                self._unknown["--".join(heading.terms) or " ".join(heading.uris)] += 1
            else:
                self._other_sources[heading.source or "local"] += 1
        return tuple(dict.fromkeys(uris))
