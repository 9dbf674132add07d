"""Find the word that a misspelt one was meant to be."""

from collections.abc import Iterable

# A shorter word has too many neighbours for any to be the clear one.
MIN_LENGTH, MAX_LENGTH = 4, 24


def _deletions(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(len(word))]


def _is_one_slip(typed: str, meant: str) -> bool:
    """Tell whether two words that share a deletion differ by one letter, or by one swap."""
    if len(typed) != len(meant):
        return True
    wrong = [at for at, letter in enumerate(typed) if letter != meant[at]]
    return len(wrong) == 1 or (
        len(wrong) == 2
        and (typed[wrong[0]], typed[wrong[1]]) == (meant[wrong[0] + 1], meant[wrong[0]])
        and wrong[1] == wrong[0] + 1
    )


def _is_likely(typed: str, meant: str) -> bool:
    """Tell a slip that brings in no new letter: any one of those is far likelier than another."""
    return set(typed) <= set(meant) and (len(typed) != len(meant) or sorted(typed) == sorted(meant))


class Speller:
    """Knows some lower-case words, and finds those that are one slip of the finger away.

    Words that share a one-letter deletion are found by a lookup for each letter.
    """

    def __init__(self, words: Iterable[str]) -> None:
        self._rank_of = {word: rank for rank, word in enumerate(dict.fromkeys(words))}
        # The words that give each deletion, with spaces between them: lighter than lists.
        self._sources: dict[str, str] = {}
        for word in self._rank_of:
            for deletion in _deletions(word) if MIN_LENGTH <= len(word) <= MAX_LENGTH else ():
                earlier = self._sources.get(deletion)
                self._sources[deletion] = word if earlier is None else f"{earlier} {word}"

    def candidates(self, typed: str) -> list[str]:
        """Return the words that may have been meant, those of a likely slip first."""
        deletions = _deletions(typed)
        found = set(" ".join(filter(None, map(self._sources.get, [typed, *deletions]))).split())
        found.update(self._rank_of.keys() & deletions)
        near = [word for word in found if _is_one_slip(typed, word)]
        return sorted(near, key=lambda word: (not _is_likely(typed, word), self._rank_of[word]))
