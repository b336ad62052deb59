"""Number a piece's words, and lay out what the networks for tags and entities read of them."""

import numpy as np

from seg.lexicon.hashing import build_table, find, home, prefetch
from seg.lexicon.trie import tag_class_of
from seg.lexicon.user_matches import COMPETES, has
from seg.model.labellers import WORD_LENGTHS
from seg.model.labels import POSITIONS, TAGS, B, E, M, S
from seg.model.symbols import Symbols, look_up_windows
from seg.native.kernel import helper
from seg.native.struct import Int64s, Struct
from seg.text.seams import ends_sentence
from seg.text.units import EDGE
from seg.workspace.piece import PAD, Piece, Run
from seg.workspace.stage import stage

TAGGER_LOOKUPS, ENTITY_LOOKUPS = 6, 5
_KNOWN_TAGS = len(TAGS)
_ID_BITS = 28
_KEY_MASK = 2**32 - 1
_MIX = 0x2545F4914F6CDD1D


class Reading(Struct):
    """A network's vocabularies. It knows a word by a hash, so needs no lexicon to find it."""

    symbols: Symbols
    words: Int64s


def make_reading(symbols: Symbols, word_keys: np.ndarray) -> Reading:
    return Reading(symbols=symbols, words=build_table(word_keys.astype(np.int64) + 1, _ID_BITS))


@stage(reads="steps boundaries matches", writes="words")
def number_words(piece: Piece) -> None:
    """研究/生命 has `firsts` 0, 2, 4 and `at_step` 0, 0, 1, 1."""
    words, matches, count, key = piece.words, piece.matches, 0, 0
    words.firsts[0] = 0
    for step in range(piece.steps.count):
        key = (key + piece.steps.symbols[step] + 1) * _MIX
        words.at_step[step], words.firsts[count + 1] = count, step + 1
        words.keys[count], words.values[count], words.is_users[count] = key >> 32 & _KEY_MASK, 0, 0
        ends = piece.boundaries[step + 1]
        count, key = count + ends, key * (1 - ends)
    words.count = count
    for index in range(matches.count):
        first, value = matches.starts[index], matches.values[index]
        word, end = words.at_step[first], first + matches.lengths[index]
        fits = (words.firsts[word] == first) & (words.firsts[word + 1] == end)
        if index < matches.first_user:
            words.values[word] |= value * fits
        else:
            words.is_users[word] |= fits & has(value, COMPETES)


@helper
def _prefetch_words(piece: Piece, reading: Reading) -> None:
    for word in range(piece.words.count):
        prefetch(reading.words, home(piece.words.keys[word] + 1, len(reading.words)))


@helper
def _word_id(piece: Piece, reading: Reading, word: int) -> int:
    return find(reading.words, piece.words.keys[word] + 1, _ID_BITS)[1]


@stage(reads="steps step_ids words", writes="tagging.rows tagging.breaks tagging.ids")
def describe_words(piece: Piece, reading: Reading) -> None:
    """图书馆 gets the ids of 图 and 馆, of its class and length, of 书 twice, and of itself."""
    run, words, ids = piece.tagging, piece.words, piece.step_ids
    _prefetch_words(piece, reading)
    run.rows = words.count
    for word in range(words.count):
        first, last, at = words.firsts[word], words.firsts[word + 1] - 1, word * TAGGER_LOOKUPS
        run.breaks[word] = (first == last) & (piece.steps.symbols[first] == EDGE)
        run.ids[at], run.ids[at + 1] = ids[PAD + first], ids[PAD + last]
        length = min(last - first, WORD_LENGTHS - 1)
        run.ids[at + 2] = 1 + tag_class_of(words.values[word]) * WORD_LENGTHS + length
        run.ids[at + 3] = ids[PAD + first + 1] * (length > 1)
        run.ids[at + 4] = ids[PAD + last - 1] * (length > 1)
        run.ids[at + 5] = _word_id(piece, reading, word)


@helper
def _take_sentences(piece: Piece, run: Run) -> None:
    run.rows = piece.steps.count
    for step in range(run.rows):
        run.steps[step], run.breaks[step] = step, ends_sentence(piece.steps, step)


@stage(
    reads="steps step_ids words tags own_tags",
    writes="naming.rows naming.steps naming.breaks naming.ids",
)
def describe_sentences(piece: Piece, reading: Reading) -> None:
    """The 京 of 北京 gets the ids of "ends a place name", of 京, of its bigrams, and of 北京."""
    run, words = piece.naming, piece.words
    _prefetch_words(piece, reading)
    _take_sentences(piece, run)
    look_up_windows(run, reading.symbols, piece.step_ids, 1, ENTITY_LOOKUPS)
    for word in range(words.count):
        first, last, own = words.firsts[word], words.firsts[word + 1] - 1, piece.own_tags[word]
        tag, known = (
            own if 0 <= own < _KNOWN_TAGS else piece.tags[word],
            _word_id(piece, reading, word),
        )
        for step in range(first, last + 1):
            position = (S if step == last else B) if step == first else E if step == last else M
            run.ids[step * ENTITY_LOOKUPS] = 1 + POSITIONS * tag + position
            run.ids[step * ENTITY_LOOKUPS + 4] = known
