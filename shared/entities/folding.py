"""Folds the inflected forms of a name into one."""

import re
from collections import Counter, defaultdict

from simplemma import is_known, lemmatize
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from shared.entities.names import Names, Stems
from shared.entities.passages import Entity

Key = tuple[str, Stems]
"""A label, and what all forms of the name share."""

_TRIMMED = re.compile(r"^the (?=.)|(?<=.)[’']s$", re.IGNORECASE)
_NOMINATIVE = {"lt": re.compile(r"(?:as|(?<![am])is|ys|ius|a|ė)$", re.IGNORECASE)}


class Folder:
    """Counts the forms of one language's entities."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self.forms: dict[Key, Counter[str]] = defaultdict(Counter)
        self._keys: dict[tuple[str, str], Key] = {}

    def add(self, text: str, entity: Entity) -> Key:
        form = _TRIMMED.sub("", " ".join(text[entity.start : entity.end].split()))
        if (key := self._keys.get((entity.label, form))) is None:
            key = self._keys[entity.label, form] = entity.label, self._names.stems(form)
        self.forms[key][form] += 1
        return key

    def name(self, key: Key) -> str:
        """The gazetteer's spelling, or else the form that is most like a dictionary's."""
        if listed := self._names.known.get(key[1]):
            return listed[1]
        forms = self.forms[key]
        if len(forms) == 1:
            return next(iter(forms))
        return max(forms, key=lambda it: (self._baseness(it), not it.isupper(), forms[it], it))

    def _baseness(self, form: str) -> int:
        """2 if its last word is a lemma, 1 if that only ends like one."""
        word, language = form.rpartition(" ")[2].lower(), self._names.language
        known = language in SUPPORTED_LANGUAGES and is_known(word, language)
        if known and lemmatize(word, language).lower() == word:
            return 2
        return int(language in _NOMINATIVE and bool(_NOMINATIVE[language].search(word)))
