"""The one lookup of a word in whichever spelling a vocabulary lists it."""

import re
import unicodedata
from collections.abc import Callable
from itertools import chain
from typing import Literal

import numpy as np

from skmeta._utils import strings
from skmeta._utils.locks import cached_property
from skmeta._utils.strings import EMPTY, lower_case
from skmeta._utils.threads import row_blocks
from skmeta.embedding._vocabulary import Vocabulary, as_word_list

CASES = ("keep", "fallback", "lower")
NOT_ASCII = bytes(range(0x80, 0x100))

_PLAIN_FORMS = {
    **dict.fromkeys("’‘ʼ´", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("\u2010\u2011", "-"),
    # Soft hyphen, word joiner, variation selectors and byte order mark: all invisible.
    **dict.fromkeys("\u00ad\u2060\ufe0e\ufe0f\ufeff", ""),
    # What str.lower makes of the Turkish İ.
    "i\u0307": "i",
}
_LOOK_ALIKE = re.compile("|".join(_PLAIN_FORMS))
# Normalising sorts a run of combining marks in quadratic time. No language has a run this long.
_LONG_RUN = re.compile(r"((?:[^\w\s]|[\uff9e\uff9f]){32})")
_JOINT = re.compile(r"[-_\s]")
# A word without these bytes has no other forms than its lower case, and that of Turkish.
_UNUSUAL = NOT_ASCII + bytes(byte for byte in range(0x80) if _JOINT.match(chr(byte)))
_MIN_PACKED_WORDS = 24


def normalize_form(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Return ``unicodedata.normalize(form, text)``, in linear time."""
    if len(text) < 32 or unicodedata.is_normalized(form, text):
        return unicodedata.normalize(form, text)
    return "".join([unicodedata.normalize(form, part) for part in _LONG_RUN.split(text)])


def fold(text: str) -> str:
    """Return the text in NFC, with plain quotes and hyphens and no invisible characters."""
    if text.isascii():
        return text
    return normalize_form("NFC", _LOOK_ALIKE.sub(lambda match: _PLAIN_FORMS[match[0]], text))


def _loosen(folded: str) -> str:
    """Return a folded text in NFKC, and without zero-width joiners and non-joiners."""
    return normalize_form("NFKC", folded.replace("\u200c", "").replace("\u200d", ""))


def _is_normal(letters: str) -> bool:
    return letters.isascii() or ("ʼ" not in letters and unicodedata.is_normalized("NFKC", letters))


def _joinings(phrase: str) -> list[str]:
    """Return a phrase with its parts joined in each way; a space never becomes a hyphen."""
    forms = [phrase]
    for form in (phrase, phrase.replace("-", "_"), phrase.replace("_", "-")):
        joined = "_".join(form.split())
        forms += filter(str.strip, (joined, joined.replace("_", " ")))
    return forms


def _forms(word: str, case: str) -> list[str]:
    """Return the spellings to try, in order."""
    if word.isalnum() and "I" not in word and _is_normal(word):  # the usual case, in short
        return [word] * (case != "lower") + [lower_case(word)] * (case != "keep")
    forms = [word] if word.isascii() else [word, folded := fold(word), _loosen(folded)]
    if case != "keep":
        lowered = list(map(lower_case, forms))
        if "I" in forms[-1]:  # in Turkish
            lowered.append(lower_case(forms[-1].replace("I", "ı")))
        forms = lowered if case == "lower" else forms + lowered
    if _JOINT.search(forms[-1]):
        forms = [joined for form in dict.fromkeys(forms) for joined in _joinings(form)]
    return list(dict.fromkeys(forms))


class Spellings:
    """Find words as they are written, and else in another spelling.

    The order is: as written; as ``fold`` gives them; in NFKC and without joiners; and all of those
    in lower case. Each is also tried with its hyphens, underscores and spaces exchanged. A listed
    word answers to its own normal forms too.
    """

    def __init__(self, words: Vocabulary) -> None:
        self.words = words

    @cached_property
    def _aliases(self) -> tuple[dict[str, int], dict[str, int]]:
        """The rows of the folded forms, and of the loosened ones, that differ from a word."""
        folded: dict[str, int] = {}
        loosened: dict[str, int] = {}
        for rows, words in self.words.holding(NOT_ASCII):
            for few in row_blocks(len(words), 32):
                if _loosen(fold(joined := "\n".join(words[few]))) == joined:
                    continue
                for row, word in zip(rows[few].tolist(), words[few], strict=True):
                    if (plain := fold(word)) != word and plain:
                        folded.setdefault(plain, row)
                    if (loose := _loosen(plain)) != plain and loose.strip():
                        loosened.setdefault(loose, row)
        return folded, loosened

    @cached_property
    def _aliased(self) -> Vocabulary:
        """Those forms that are ASCII, in lower case."""
        forms = filter(str.isascii, chain(*self._aliases))
        return Vocabulary.from_words(dict.fromkeys(map(str.lower, forms)))

    def _first(self, forms: list[str], row_of: Callable[[str], int]) -> int:
        folded, loosened = self._aliases
        for form in forms:
            if (row := row_of(form)) != EMPTY or (row := folded.get(form, EMPTY)) != EMPTY:
                return row
        # These come last, or "No" would find the numero sign before "no".
        for form in forms:
            if form in loosened:
                return loosened[form]
        return EMPTY

    def row(self, word: str, case: str = "fallback") -> int:
        """Return the row of a word, or ``EMPTY``."""
        row = self.words.row(lower_case(word) if case == "lower" else word)
        return row if row != EMPTY else self._first(_forms(word, case), self.words.row)

    def find(self, words: list[str], case: str = "fallback") -> np.ndarray:
        """Return the row of each word, or ``EMPTY``."""
        if len(words := as_word_list(words)) < _MIN_PACKED_WORDS:
            return np.array([self.row(word, case) for word in words], np.int64)
        return self.find_packed(*strings.pack(words, "surrogatepass"), case)

    def find_packed(self, buffer: np.ndarray, offsets: np.ndarray, case: str) -> np.ndarray:
        """Return what ``find`` does, for words in one buffer. Few of them need become strings."""
        rows = np.full(len(offsets) - 1, EMPTY)
        if case != "lower":
            rows = self.words.find_packed(buffer, offsets)
        buffer, offsets = strings.take(buffer, offsets, missing := np.flatnonzero(rows == EMPTY))
        lowered = np.frombuffer(buffer.tobytes().lower(), np.uint8), offsets
        if case != "keep":
            rows[missing] = self.words.find_packed(*lowered)
        is_open = strings.holds_any(buffer, offsets, _UNUSUAL)
        is_open |= strings.holds_any(buffer, offsets, b"I") & (rows[missing] == EMPTY)
        if len(self._aliased):
            is_open |= self._aliased.find_packed(*lowered) != EMPTY
        if is_open.any():
            words = strings.unpack(*strings.take(buffer, offsets, np.flatnonzero(is_open)))
            rows[missing[is_open]] = self._find_in_all_forms(words, case)
        return rows

    def _find_in_all_forms(self, words: list[str], case: str) -> np.ndarray:
        rows = np.full(len(words), EMPTY)
        if case == "lower":
            rows = self.words.find(map(lower_case, words))
        missed = [words[at] for at in np.flatnonzero(rows == EMPTY).tolist()]
        forms = {word: _forms(word, case) for word in dict.fromkeys(missed)}
        tried = list(chain.from_iterable(forms.values()))
        row_of = dict(zip(tried, self.words.find(tried).tolist(), strict=True)).__getitem__
        found = {word: self._first(each, row_of) for word, each in forms.items()}
        rows[rows == EMPTY] = list(map(found.__getitem__, missed))
        return rows
