"""Find the word that a misspelt one was meant to be."""

from collections.abc import Iterable
from itertools import repeat
from operator import add, itemgetter

_MAX_LENGTH = 24


class Speller:
    """Knows some lower-case words, and finds those that are one slip of the finger away."""

    def __init__(self, words: Iterable[str]) -> None:
        self._rank_of = {word: rank for rank, word in enumerate(dict.fromkeys(words))}
        # For each place in a word: what is left without that letter, and the first such word.
        self._by_place: list[dict[str, str]] = []
        # A shorter word has too many neighbours for any to be the clear one.
        longer = [word for word in reversed(self._rank_of) if 4 <= len(word) <= _MAX_LENGTH]
        while longer:
            at = len(self._by_place)
            heads, tails = (
                map(itemgetter(part), longer) for part in (slice(at), slice(at + 1, None))
            )
            self._by_place.append(dict(zip(map(add, heads, tails), longer, strict=True)))
            longer = [word for word in longer if len(word) > at + 1]

    def candidates(self, typed: str) -> list[str]:
        """Return words that may have been meant: by the kind of slip, and then as they were given.

        A letter that is missing, doubled or swapped is far likelier than any one wrong letter.
        """
        rank_of, places = self._rank_of, range(len(typed))
        shorter = [typed[:at] + typed[at + 1 :] for at in places]
        swapped = [shorter[at][: at + 1] + typed[at] + typed[at + 2 :] for at in places[:-1]]
        likely = {*map(dict.get, self._by_place[: len(typed) + 1], repeat(typed))}
        likely |= rank_of.keys() & swapped
        others = {*map(dict.get, self._by_place, shorter)}
        for word in rank_of.keys() & shorter:
            (likely if set(word) == set(typed) else others).add(word)
        if len(likely) + len(others) == 2 and None in likely & others:  # the usual case, in short
            return []
        kinds = likely - {None}, others - likely - {None}
        return [word for kind in kinds for word in sorted(kind, key=rank_of.get)]  # type: ignore
