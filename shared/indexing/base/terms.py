"""Counting a batch's terms: words, and pairs of neighbouring words, in the title and the body."""

from typing import NamedTuple

import numpy as np

from temos.shared.arrays.compiled import kernel
from temos.shared.arrays.hashing import place_slot, slot_mask
from temos.shared.arrays.sparse import lengths_of
from temos.shared.arrays.types import Array, Floats, Ints, Keys, Longs
from temos.shared.indexing.base.batch import TokenBatch, WordTerms
from temos.shared.language.analyzer import BREAK, Tokens
from temos.shared.language.ngrams import character_ngrams

# A term's key is its hash, with its kind in the lowest bits: a field, and whether it is a pair.
BODY, TITLE, GRAM, PAIR = np.array([0, 1, 2, 4], np.uint64)
FIELD_MASK, KIND_MASK = np.uint64(3), np.uint64(7)
_TO_TITLE = np.uint64(0x9E3779B97F4A7C10) | TITLE
"""Adding it also moves the key to another slot of a hash table."""
EVENLY = np.ones(1, np.float32)


class Counts(NamedTuple):
    """Each document's distinct terms, with their weighted counts."""

    indptr: Longs
    keys: Keys
    counts: Floats


def pair_hash(first: Keys, second: Keys) -> Keys:
    """Ignore order, so that "export of wine" is "wine exports", and so are their translations."""
    return first + second


def field_keys(hashes: Keys, field: np.uint64) -> Keys:
    return (hashes & ~KIND_MASK) | field


def title_keys(keys: Keys) -> Keys:
    moved: Keys = keys + _TO_TITLE
    return moved


def word_terms(batch: TokenBatch) -> WordTerms:
    """Give what each word of the batch stands for: its translations, or else its own term."""
    if batch.translations is not None:
        return batch.translations
    hashes = batch.tokens.word_hashes
    return WordTerms(np.arange(len(hashes) + 1), hashes, np.ones(len(hashes), np.float32))


def count_terms(
    batch: TokenBatch, gram_length: int = 0, gram_words: int = 0, by_place: Floats = EVENLY
) -> Counts:
    """With a `gram_length`, count character n-grams too, which short texts need to share any.

    `gram_words` limits them to so many of each text's first words. `by_place` weighs a text's
    tokens, and its last weight is that of all later ones.
    """
    tokens, terms = batch.tokens, word_terms(batch)
    pieces = _grams(tokens, gram_length)
    widths = lengths_of(terms.indptr)
    most = 2 * widths * (1 + widths.max(initial=0)) + lengths_of(pieces[0])
    text = tokens.indptr, tokens.content, batch.weights, by_place
    indptr, counted, weights, rooms = _counted(*text, tokens.word_ids, most)
    room = rooms.sum()
    keys, counts = np.empty(room, np.uint64), np.empty(room, np.float32)
    slots = np.zeros(4 << int(rooms.max(initial=0)).bit_length(), np.int64)
    ends = np.zeros(len(indptr), np.int64)
    _count(
        (indptr, counted, tokens.word_ids, tokens.flags, weights, batch.title_ends),
        tuple(terms),  # type: ignore[arg-type]
        (*pieces, gram_words or len(counted)),
        (slots, ends, keys, counts),
    )
    return Counts(ends, keys[: ends[-1]].copy(), counts[: ends[-1]].copy())


@kernel
def _counted(
    texts: Longs, content: Array, weights: Floats, by_place: Floats, words: Ints, most: Longs
) -> tuple[Longs, Longs, Floats, Longs]:
    """List each text's tokens that count, with their weights, and the most terms that they give."""
    indptr, rooms = np.zeros(len(texts), np.int64), np.zeros(len(texts) - 1, np.int64)
    counted, kept = np.empty(len(words) + 1, np.int64), np.empty(len(words) + 1, np.float32)
    size = np.uint64(0)
    for text in range(len(texts) - 1):
        room = 0
        for place in range(texts[text + 1] - texts[text]):
            token = np.uint64(texts[text] + place)
            weight = weights[token] * by_place[np.uint64(min(place, len(by_place) - 1))]
            counted[size], kept[size] = token, weight
            counts = content[token] & (weight > 0)
            size += np.uint64(counts)
            room += counts * most[np.uint32(words[token])]
        indptr[text + 1], rooms[text] = size, room
    return indptr, counted[:size], kept[:size], rooms


def _grams(tokens: Tokens, length: int) -> tuple[Longs, Keys]:
    if not length:
        return np.zeros(len(tokens.first_tokens) + 1, np.int64), np.empty(0, np.uint64)
    indptr, hashes = character_ngrams(tokens.words, length)
    return indptr, field_keys(hashes, GRAM)


@kernel
def _count(
    text: tuple[Longs, Longs, Ints, Array, Floats, Longs],
    terms: tuple[Longs, Keys, Floats],
    grams: tuple[Longs, Keys, int],
    output: tuple[Longs, Longs, Keys, Floats],
) -> None:
    indptr, counted, words, flags, weights, title_ends = text
    term_indptr, hashes, shares = terms
    gram_indptr, gram_keys, gram_words = grams
    slots, ends, keys, counts = output
    for document in range(len(indptr) - 1):
        # First list every occurrence.
        first = size = ends[document]
        for place in range(indptr[document], indptr[document + 1]):
            token, word, listed = counted[place], words[counted[place]], size
            joined = place > indptr[document]
            if joined:
                for between in range(counted[place - 1] + 1, token + 1):
                    joined &= flags[between] & BREAK == 0
            for term in range(term_indptr[word], term_indptr[word + 1]):
                keys[size], counts[size] = hashes[term] & ~KIND_MASK, weights[place] * shares[term]
                size += 1
                if joined:
                    before = words[counted[place - 1]]
                    for other in range(term_indptr[before], term_indptr[before + 1]):
                        keys[size] = ((hashes[term] + hashes[other]) & ~KIND_MASK) | PAIR
                        counts[size] = weights[place] * shares[term] * shares[other]
                        size += 1
            if token < title_ends[document]:
                for entry in range(listed, size):
                    keys[size] = keys[entry] + _TO_TITLE
                    counts[size] = counts[entry] / weights[place]
                    size += 1
            if place - indptr[document] >= gram_words:
                continue
            for gram in range(gram_indptr[word], gram_indptr[word + 1]):
                keys[size], counts[size] = gram_keys[gram], weights[place]
                size += 1

        # Then merge equal keys.
        mask, distinct = slot_mask(size - first), first
        for entry in range(first, size):
            slot = place_slot(slots, mask, keys, keys[entry], first)
            if slots[slot] > first:
                counts[slots[slot] - 1] += counts[entry]
            else:
                keys[distinct], counts[distinct] = keys[entry], counts[entry]
                distinct += 1
                slots[slot] = distinct
        ends[document + 1] = distinct
