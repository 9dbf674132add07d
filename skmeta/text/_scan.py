"""Compiled code that cuts UTF-8 text into the words of a vocabulary.

Text is first cut into atoms: a run of letters and digits, or any other single character, with
the combining marks that follow. A token is then the longest run of atoms that the vocabulary
lists. The caller allocates every array, so these kernels need no reference counting.
"""

from typing import Any, NamedTuple

import numpy as np

from skmeta._utils.compiled import kernel
from skmeta._utils.strings import EMPTY, find_slot, hash_bytes
from skmeta.text._characters import (
    MARK,
    N_TABULATED,
    PUNCTUATION,
    SPACE,
    UNSPACED,
    WORD,
)
from skmeta.text._memo import KEY_BYTES, Memo, key_of, note_piece, replay_pieces

KEEP, FALLBACK, LOWER = range(3)
MAX_ATOMS = 12  # in one token; the bound keeps the time linear

_APOSTROPHE, _HYPHEN, _UNDERSCORE, _PERIOD, _PLUS, _HASH, _AT, _A, _N, _T = b"'-_.+#@ant"
_LOWER_CASE_BIT = 0x20
_CAPITAL_SIGMA, _FINAL_SIGMA = map(ord, "Σς")
_AS_WRITTEN, _WITH_UNDERSCORES, _WITH_HYPHENS, _WITHOUT_APOSTROPHES = range(4)
_ALL_STYLES = np.int64(4)

# Counting references to the arrays of a tuple at every call would take most of the time.
_scanner = kernel(_nrt=False)
# The same holds for copying those tuples, so the calls made for every token are inlined.
_inlined = kernel(_nrt=False, forceinline=True)


class Tables(NamedTuple):
    """A vocabulary, plain spellings of its unusual words, and the character tables."""

    buffer: np.ndarray
    offsets: np.ndarray
    slots: np.ndarray
    alias_buffer: np.ndarray
    alias_offsets: np.ndarray
    alias_slots: np.ndarray
    alias_rows: np.ndarray
    kinds: np.ndarray
    lower: np.ndarray


class Spans(NamedTuple):
    """Pieces of text, with a kind (atoms) or a row (tokens) for each."""

    starts: np.ndarray
    stops: np.ndarray
    labels: np.ndarray


@_inlined
def _decode(data: np.ndarray, at: int) -> tuple[int, int]:
    """Return the code point at ``at``, and where the next one starts."""
    code: Any = np.int64(data[at])
    if code < 0x80:
        return code, at + 1
    length = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0x7F >> length
    for following in range(at + 1, at + length):
        code = (code << 6) | (data[following] & 0x3F)
    return code, at + length


@_inlined
def _encode(code: int, out: np.ndarray, at: int) -> int:
    if code < 0x80:
        out[at] = code
        return at + 1
    length = 2 if code < 0x800 else 3 if code < 0x10000 else 4
    for following in range(at + length - 1, at, -1):
        out[following] = 0x80 | (code & 0x3F)
        code >>= 6
    out[at] = ((0xFF00 >> length) & 0xFF) | code
    return at + length


@_inlined
def _kind(kinds: np.ndarray, code: int) -> int:
    if code < N_TABULATED:
        return kinds[code]
    return UNSPACED if code < 0x40000 else SPACE


@_inlined
def _spell(
    tables: Tables,
    data: np.ndarray,
    start: int,
    stop: int,
    lower: bool,
    style: int,
    out: np.ndarray,
) -> int:
    """Write a spelling of ``data[start:stop]`` to ``out``; return its length, or 0 if too long."""
    at, length = start, 0
    while at < stop:
        if length + 4 > len(out):
            return 0
        code, at = _decode(data, at)
        if _kind(tables.kinds, code) == SPACE:
            if length and out[length - 1] == _UNDERSCORE:
                continue
            code = _UNDERSCORE
        elif code == _HYPHEN and style == _WITH_UNDERSCORES:
            code = _UNDERSCORE
        elif code == _UNDERSCORE and style == _WITH_HYPHENS:
            code = _HYPHEN
        elif code == _APOSTROPHE and style == _WITHOUT_APOSTROPHES:
            continue
        elif lower and code < N_TABULATED:
            is_final_sigma = code == _CAPITAL_SIGMA and at == stop and length > 0
            code = _FINAL_SIGMA if is_final_sigma else tables.lower[code]
        length = _encode(code, out, length)
    return length


@_inlined
def _find_exactly(tables: Tables, data: np.ndarray, start: int, stop: int) -> int:
    return tables.slots[find_slot(tables.buffer, tables.offsets, tables.slots, data, start, stop)]


@_inlined
def _find_spelling(
    tables: Tables,
    data: np.ndarray,
    start: int,
    stop: int,
    lower: bool,
    style: int,
    out: np.ndarray,
) -> int:
    length = _spell(tables, data, start, stop, lower, style, out)
    if length == 0:
        return EMPTY
    row = _find_exactly(tables, out, np.int64(0), length)
    if row != EMPTY:
        return row
    slot = find_slot(tables.alias_buffer, tables.alias_offsets, tables.alias_slots, out, 0, length)
    alias = tables.alias_slots[slot]
    return EMPTY if alias == EMPTY else tables.alias_rows[alias]


@_scanner
def _find(
    tables: Tables, data: np.ndarray, start: int, stop: int, case: int, styles: int, out: np.ndarray
) -> int:
    """Return the row of the first spelling that is listed, in the first ``styles`` styles."""
    for lower in range(case == LOWER, 1 + (case != KEEP)):
        for style in range(styles):
            row = _find_spelling(tables, data, start, stop, lower == 1, style, out)
            if row != EMPTY:
                return row
    return EMPTY


@_inlined
def _count_styles(data: np.ndarray, start: int, stop: int) -> int:
    """Return 3 if hyphens and underscores are worth swapping, and otherwise 1."""
    for at in range(start, stop):
        if data[at] == _HYPHEN or data[at] == _UNDERSCORE:
            return _WITH_HYPHENS + 1
    return _AS_WRITTEN + 1


@_scanner
def _find_word(
    tables: Tables, data: np.ndarray, start: int, stop: int, case: int, out: np.ndarray
) -> int:
    """Return the row of a word in any spelling, or EMPTY."""
    row = EMPTY if case == LOWER else _find_exactly(tables, data, start, stop)
    if row != EMPTY:
        return row
    return _find(tables, data, start, stop, case, _count_styles(data, start, stop), out)


@_inlined
def _opening_slot(
    tables: Tables, data: np.ndarray, start: int, stop: int, openings: np.ndarray, out: np.ndarray
) -> int:
    length = _spell(tables, data, start, stop, np.True_, np.int64(_WITH_UNDERSCORES), out)
    return hash_bytes(out, 0, length) & (len(openings) - 1)


@_scanner
def _look_up(
    tables: Tables,
    data: np.ndarray,
    start: int,
    stop: int,
    case: int,
    openings: np.ndarray,
    out: np.ndarray,
) -> tuple[int, bool]:
    """Return a word's row, and whether it may begin a phrase."""
    opens = len(openings) > 0 and openings[_opening_slot(tables, data, start, stop, openings, out)]
    return _find_word(tables, data, start, stop, case, out), opens


@_inlined
def _recall(
    tables: Tables,
    data: np.ndarray,
    start: int,
    stop: int,
    case: int,
    openings: np.ndarray,
    memo: Memo,
    out: np.ndarray,
) -> tuple[int, bool]:
    """Return what ``_look_up`` would; with one branch for a short word that was met before."""
    if stop - start > KEY_BYTES:
        return _look_up(tables, data, start, stop, case, openings, out)
    head, tail, slot = key_of(memo, start, stop)
    if (memo.words[slot, 0] ^ head) | (memo.words[slot, 1] ^ tail):
        row, opens = _look_up(tables, data, start, stop, case, openings, out)
        memo.words[slot, 0], memo.words[slot, 1] = head, tail
        memo.words[slot, 2], memo.words[slot, 3] = row, opens
    return memo.words[slot, 2], memo.words[slot, 3] != 0


@_scanner
def find_words(
    tables: Tables,
    data: np.ndarray,
    offsets: np.ndarray,
    case: int,
    out: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Find the row of each of some words, none of which is cut."""
    for word in range(len(rows)):
        start, stop = offsets[word], offsets[word + 1]
        rows[word] = _find(tables, data, start, stop, case, _count_styles(data, start, stop), out)


@_scanner
def mark_openings(
    tables: Tables, data: np.ndarray, offsets: np.ndarray, openings: np.ndarray, out: np.ndarray
) -> None:
    """Mark the hash of whatever precedes an underscore in a word: ``new`` of ``New_York``."""
    for word in range(len(offsets) - 1):
        start = offsets[word]
        for at in range(start + 1, offsets[word + 1] - 1):
            # An emoticon such as ^_^ is no phrase.
            if (
                data[at] == _UNDERSCORE
                and _kind(tables.kinds, _decode(data, start)[0]) != PUNCTUATION
            ):
                openings[_opening_slot(tables, data, start, at, openings, out)] = True


@_inlined
def _put(spans: Spans, count: int, start: int, stop: int, label: int) -> int:
    spans.starts[count], spans.stops[count], spans.labels[count] = start, stop, label
    return count + 1


@_inlined
def _is_ascii_letter(byte: int) -> bool:
    return bool(np.uint8((byte | _LOWER_CASE_BIT) - _A) < 26)


@_inlined
def _cut_atoms(kinds: np.ndarray, data: np.ndarray, start: int, stop: int, atoms: Spans) -> int:
    count, at, previous = 0, start, SPACE
    while at < stop:
        code, following = _decode(data, at)
        kind = _kind(kinds, code)
        if kind == SPACE:
            previous = SPACE
        elif kind == MARK or (kind == WORD and previous == WORD):
            if previous != SPACE:
                atoms.stops[count - 1] = following
        else:
            # Most of a text is runs of ASCII letters, which need no decoding.
            while kind == WORD and following < stop and _is_ascii_letter(data[following]):
                following += 1
            count = _put(atoms, count, at, following, kind)
            previous = kind
        at = following
    return count


@_inlined
def _is_word(atoms: Spans, atom: int) -> bool:
    return atoms.labels[atom] == WORD or atoms.labels[atom] == UNSPACED


@_inlined
def _may_be_token(data: np.ndarray, atoms: Spans, first: int, last: int) -> bool:
    """Tell whether several atoms may be one token; ``dog.`` may not, though it is often listed."""
    opening, closing = data[atoms.starts[first]], data[atoms.starts[last]]
    if _is_word(atoms, first):
        if closing == _PERIOD:  # U.S.
            return last >= first + 3 and data[atoms.starts[last - 2]] == _PERIOD
        return _is_word(atoms, last) or closing in (_PLUS, _HASH)
    if last == first + 1 and _is_word(atoms, last):
        is_clitic = opening == _APOSTROPHE and atoms.stops[last] - atoms.starts[last] <= 2
        return is_clitic or opening in (_HASH, _AT)
    while first < last and not _is_word(atoms, last):  # ... and :-)
        last -= 1
    return first == last


@_inlined
def _is_negation(data: np.ndarray, atoms: Spans, first: int, last: int) -> bool:
    """Tell whether the atoms are a word that ends in ``n't``."""
    stop = atoms.stops[last]
    return (
        last == first + 2
        and stop - atoms.starts[first] > 3
        and data[stop - 3] | _LOWER_CASE_BIT == _N
        and data[stop - 2] == _APOSTROPHE
        and data[stop - 1] | _LOWER_CASE_BIT == _T
    )


@_inlined
def _reach(
    tables: Tables,
    data: np.ndarray,
    atoms: Spans,
    first: int,
    n_atoms: int,
    case: int,
    openings: np.ndarray,
    memo: Memo,
    out: np.ndarray,
) -> int:
    """Return the last atom that a token from ``first`` could hold."""
    last = first
    while last + 1 < min(n_atoms, first + MAX_ATOMS):
        stop = atoms.stops[last]
        if stop != atoms.starts[last + 1] and not (
            len(openings)
            and _recall(tables, data, atoms.starts[first], stop, case, openings, memo, out)[1]
        ):
            break
        last += 1
    return last


@_scanner
def _cut_piece(
    tables: Tables,
    data: np.ndarray,
    start: int,
    stop: int,
    case: int,
    openings: np.ndarray,
    keep_punctuation: bool,
    memo: Memo,
    out: np.ndarray,
    atoms: Spans,
    tokens: Spans,
    count: int,
) -> tuple[int, bool]:
    """Add the tokens of ``data[start:stop]``; return their count, and if a phrase may go on."""
    n_atoms = _cut_atoms(tables.kinds, data, start, stop, atoms)
    first: Any = np.int64(0)
    while first < n_atoms:
        start = atoms.starts[first]
        stop = atoms.stops[first]
        row, opens = _recall(tables, data, start, stop, case, openings, memo, out)
        is_last = first + 1 == n_atoms
        if atoms.labels[first] == WORD and (
            is_last or (atoms.starts[first + 1] > stop and not opens)
        ):
            # The usual case: a word that stands alone.
            count, first = _put(tokens, count, start, stop, row), first + 1
            continue
        last = _reach(tables, data, atoms, first, n_atoms, case, openings, memo, out)
        while True:
            stop, row = atoms.stops[last], EMPTY
            if last == first or _may_be_token(data, atoms, first, last):
                row = _recall(tables, data, start, stop, case, openings, memo, out)[0]
            if row == EMPTY and _is_negation(data, atoms, first, last):
                row = _find_word(tables, data, stop - 3, stop, case, out)
                if row == EMPTY:
                    row = _find(tables, data, start, stop, case, _ALL_STYLES, out)
                else:
                    stem = _find_word(tables, data, start, stop - 3, case, out)
                    count = _put(tokens, count, start, stop - 3, stem)
                    start = stop - 3
            if row != EMPTY or last == first:
                break
            last -= 1
        is_mark = atoms.labels[first] == PUNCTUATION and atoms.labels[last] == PUNCTUATION
        if not is_mark or (keep_punctuation and row != EMPTY):
            count = _put(tokens, count, start, stop, row)
        first = last + 1
    for first in range(max(n_atoms - MAX_ATOMS, 0), n_atoms if len(openings) else 0):
        start, stop = atoms.starts[first], atoms.stops[n_atoms - 1]
        if _recall(tables, data, start, stop, case, openings, memo, out)[1]:
            return count, True
    return count, False


@_scanner
def cut_texts(
    tables: Tables,
    data: np.ndarray,
    offsets: np.ndarray,
    case: int,
    openings: np.ndarray,
    keep_punctuation: bool,
    memo: Memo,
    out: np.ndarray,
    atoms: Spans,
    tokens: Spans,
    lengths: np.ndarray,
) -> int:
    """Write the tokens of each text and their number; a word that is not listed has row EMPTY.

    Only such words are sure to get their start and stop.
    """
    count: Any = np.int64(0)
    for text in range(len(lengths)):
        count_before, start, end = count, offsets[text], offsets[text + 1]
        while start < end:
            start, stop, count = replay_pieces(memo, start, end, tokens.labels, count)
            first = count
            while start < stop:
                count, may_go_on = _cut_piece(
                    tables,
                    data,
                    start,
                    stop,
                    case,
                    openings,
                    keep_punctuation,
                    memo,
                    out,
                    atoms,
                    tokens,
                    first,
                )
                if not may_go_on:
                    note_piece(memo, start, stop, tokens.labels[first:count])
                # The rest of the text is cut as one piece if a phrase may have begun.
                start, stop = (start, end) if may_go_on and stop < end else (stop, stop)
        lengths[text] = count - count_before
    return count
