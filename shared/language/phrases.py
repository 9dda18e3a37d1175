"""Finds many phrases in a batch of texts, in one compiled pass.

A phrase matches its words in any order and inflection, with stop words between them but no
punctuation, so `protection of consumers` finds `consumer protection`. Its key is the sum of its
words' hashes.
"""

from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

import numpy as np

from temos.shared.arrays.compiled import kernel
from temos.shared.arrays.hashing import empty_table, is_table, set_insert, set_slot
from temos.shared.arrays.sparse import indptr_of
from temos.shared.arrays.storage import Below, is_indptr
from temos.shared.arrays.types import Array, Flags, Ints, Keys, Longs
from temos.shared.language.analyzer import BREAK, CAPITAL, STOP, Tokens

LONGEST_PHRASE = 8
"""In words. It is the number of bits in an entry of `PhraseMatcher.sizes`."""
LONGEST_GAP = 2
"""So many stop words may stand between two words of a phrase."""
WORD_BITS = np.uint64(0xFFFF)
ACRONYM = 2
"""A phrase of this kind matches only with a capital: AIDS is not aids."""

# The columns of `Occurrences.rows`.
FIRST, LAST, MEANING, MEANINGS, WORDS, IS_ALONE, IS_LITERAL = range(7)
_COLUMNS = 7


class PhraseList(NamedTuple):
    """Phrases as the hashes of their words. One that has only stop words is left out."""

    ids: Ints
    """What each phrase stands for, such as a descriptor. Phrases may share an id."""
    kinds: Flags
    """`ACRONYM`, and any other bits that the caller wants kept."""
    indptr: Longs
    """Phrase `i` has the words `indptr[i]:indptr[i + 1]`: at least one, and no stop word."""
    hashes: Keys
    lengths: Ints
    """The number of letters in each word as it is spelt."""
    edges: Keys
    """The stop words that lead and trail each phrase, or 0: `by` of `by-product`."""

    @classmethod
    def of(cls, tokens: Tokens, ids: Ints, kinds: Flags) -> Self:
        """Make a phrase of each text of the batch."""
        words = np.flatnonzero(tokens.flags & STOP == 0)
        kept, sizes = np.unique(tokens.text_ids[words], return_counts=True)
        indptr = indptr_of(sizes)
        beside = np.stack([words[indptr[:-1]] - 1, words[indptr[1:] - 1] + 1], axis=1)
        inside = (beside >= tokens.indptr[kept, None]) & (beside < tokens.indptr[kept + 1, None])
        lengths, edges = tokens.ends - tokens.starts, tokens.hashes[beside * inside] * inside
        return cls(ids[kept], kinds[kept], indptr, tokens.hashes[words], lengths[words], edges)


class Occurrences(NamedTuple):
    """Text `i` has the occurrences `rows[indptr[i]:indptr[i + 1]]`, in order of first token."""

    indptr: Longs
    rows: Ints
    """A row for each meaning of each occurrence, with these columns.

    FIRST, LAST: the numbers of its first and last token in the batch.
    MEANING: the index of its phrase in the matcher's `ids`, `kinds` and `letters`.
    MEANINGS: how many phrases have the same words.
    WORDS: how many words it has, stop words aside.
    IS_ALONE: 1 if it is not part of a longer occurrence.
    IS_LITERAL: 1 if it starts with the phrase's first word and has, to a letter, its length.
    """


@dataclass(frozen=True)
class PhraseMatcher:
    """A hash set of the phrases' keys. Their meanings lie in the order of its slots."""

    keys: Annotated[Keys, "*"]
    indptr: Annotated[Longs, "*"]
    ids: Annotated[Ints, "meanings", Below("concepts")]
    kinds: Annotated[Flags, "meanings"]
    first_words: Annotated[Keys, "meanings"]
    letters: Annotated[Ints, "meanings"]
    edges: Annotated[Keys, "meanings 2"]
    sizes: Annotated[Flags, str(WORD_BITS + 1)]
    """By the low bits of a word's hash, a bit for each size of phrase that may have the word."""

    @classmethod
    def build(cls, phrases: PhraseList) -> Self:
        starts = phrases.indptr[:-1]
        keys = np.add.reduceat(phrases.hashes, starts)
        # Phrases with the same id and key are one meaning, and the first stands for it.
        meanings = keys + phrases.edges.sum(axis=1) + phrases.ids.astype(np.uint64)
        kept = np.unique(meanings, return_index=True)[1]
        table = empty_table(len(kept))
        slots = set_insert(table, keys[kept])
        kept = kept[np.argsort(slots, kind="stable")]
        words, sizes = np.diff(phrases.indptr), np.zeros(WORD_BITS + 1, np.uint8)
        bits = (1 << np.minimum(words, LONGEST_PHRASE) - 1).astype(np.uint8)
        np.bitwise_or.at(sizes, phrases.hashes & WORD_BITS, np.repeat(bits, words))
        return cls(
            table,
            indptr_of(np.bincount(slots, minlength=len(table))),
            phrases.ids[kept],
            phrases.kinds[kept],
            phrases.hashes[starts[kept]],
            np.add.reduceat(phrases.lengths, starts, dtype=np.int32)[kept],
            phrases.edges[kept],
            sizes,
        )

    def is_consistent(self) -> bool:
        has_all_slots = len(self.indptr) == len(self.keys) + 1
        return has_all_slots and is_table(self.keys) and is_indptr(self.indptr, len(self.ids))

    def find(
        self, tokens: Tokens, title_ends: Longs, longest_gap: int = LONGEST_GAP
    ) -> Occurrences:
        """No occurrence runs over `title_ends`, the number in the batch of a token of each text."""
        text = tokens.indptr, title_ends, tokens.hashes, tokens.flags, tokens.starts, tokens.ends
        table = self.keys, self.indptr, self.sizes, longest_gap
        meanings = self.kinds, self.first_words, self.letters, self.edges
        indptr, room = np.zeros(len(tokens.indptr), np.int64), len(tokens) + 1
        while not _find(text, table, meanings, indptr, rows := np.empty((room, _COLUMNS), "i4")):
            room *= 4
        return Occurrences(indptr, rows[: indptr[-1]])


@kernel
def _openers(hashes: Keys, flags: Flags, sizes: Flags, start: int, end: int, found: Array) -> int:
    """List, last first, the tokens that may begin a phrase, with no branch to mispredict."""
    count = after = 0
    for back in range(end - start):
        token = np.uint64(end - 1 - back)
        own, is_word = np.int64(sizes[hashes[token] & WORD_BITS]), flags[token] & STOP == 0
        found[np.uint64(count)] = token
        count += is_word & (own & (after | 1) != 0)
        after = (own * is_word + after * (not is_word)) * (flags[token] & BREAK == 0)
    return count


@kernel
def _find(
    tokens: tuple[Longs, Longs, Keys, Flags, Ints, Ints],
    keys: tuple[Keys, Longs, Flags, int],
    phrases: tuple[Flags, Keys, Ints, Keys],
    indptr: Longs,
    rows: Ints,
) -> bool:
    """Fill `indptr` and `rows`, and tell whether there were enough rows."""
    texts, title_ends, hashes, flags, starts, ends = tokens
    table, meanings, sizes, longest_gap = keys
    kinds, first_words, letters, edges = phrases
    count, firsts = 0, np.empty(len(flags) + 1, np.uint32)
    for text in range(len(texts) - 1):
        reach = -1
        for at in range(
            _openers(hashes, flags, sizes, texts[text], texts[text + 1], firsts), 0, -1
        ):
            first = np.int64(firsts[at - 1])
            end = title_ends[text] if first < title_ends[text] else texts[text + 1]
            key, words, length, gap, possible = np.uint64(0), 0, 0, 0, 0xFF
            longest, longest_rows = -1, count
            for last in range(first, end):
                if (last > first and flags[last] & BREAK) or gap > longest_gap:
                    break
                if flags[last] & STOP:
                    gap += 1
                    continue
                possible &= sizes[hashes[last] & WORD_BITS]
                if not possible >> words:
                    break
                key += hashes[last]
                words, length, gap = words + 1, length + ends[last] - starts[last], 0
                if not (possible >> (words - 1)) & 1:
                    continue
                slot = np.int64(set_slot(table, key))
                if not table[slot]:
                    continue
                longest, longest_rows = last, count
                for meaning in range(meanings[slot], meanings[slot + 1]):
                    as_long = abs(length - letters[meaning]) <= 1
                    if kinds[meaning] & ACRONYM and not (flags[first] & CAPITAL and as_long):
                        continue
                    before, after = edges[meaning, 0], edges[meaning, 1]
                    if before and (first == texts[text] or hashes[first - 1] != before):
                        continue
                    if after and (last + 1 == end or hashes[last + 1] != after):
                        continue
                    if count == len(rows):
                        return False
                    rows[count, FIRST], rows[count, LAST], rows[count, WORDS] = first, last, words
                    rows[count, MEANING], rows[count, IS_ALONE] = meaning, 0
                    rows[count, MEANINGS] = meanings[slot + 1] - meanings[slot]
                    rows[count, IS_LITERAL] = as_long and hashes[first] == first_words[meaning]
                    count += 1
            if longest > reach:
                reach = longest
                for row in range(longest_rows, count):
                    rows[row, IS_ALONE] = 1
        indptr[text + 1] = count
    return True
