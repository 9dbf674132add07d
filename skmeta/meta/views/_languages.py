"""Keep the words of several languages apart, by a tag before all but the first language's."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from skmeta._utils.locks import cached_property
from skmeta.embedding import Embedding, Vocabulary, storage_of
from skmeta.meta.views._names import by_position

Languages = Sequence[str] | Mapping[Any, str] | None


class TaggedEmbedding(Embedding):
    """A source that shares another's vectors, and has ``tag`` before each of its words."""

    _source: Embedding

    def __init__(self, source: Embedding, language: str, tag: str) -> None:
        if isinstance(source, TaggedEmbedding):
            source = source._source
        self._source, self.language, self.tag = source, language, tag
        words = source.words
        if tag:
            encoded = np.frombuffer(tag.encode(), np.uint8)
            starts = np.repeat(words.offsets[:-1], len(encoded))
            buffer = np.insert(words.buffer, starts, np.tile(encoded, len(words)))
            words = Vocabulary(buffer, words.offsets + len(encoded) * np.arange(len(words) + 1))
        stored = storage_of(source)
        self._adopt(words, stored.rows, source.frequency_ordered, stored.subwords)
        self._scales, self._pieces = stored.scales, stored.pieces

    @cached_property
    def _digest(self) -> str:
        return f"{storage_of(self._source).digest} {self.language} {self.tag}"

    def compose(self, words: list[str]) -> np.ndarray:
        return self._source.compose([word.removeprefix(self.tag) for word in words])

    def __reduce__(self) -> tuple[Any, ...]:
        return TaggedEmbedding, (self._source, self.language, self.tag)


def tags_of(languages: Sequence[str]) -> dict[str, str]:
    """Return what stands before the words of each language."""
    return {language: "" if language == languages[0] else f"{language}/" for language in languages}


def check_languages(languages: Languages, names: Sequence[str]) -> list[str] | None:
    """Return the language of each source."""
    if languages is None:
        return None
    if hasattr(languages, "items"):
        given = by_position(languages, names, "languages")
    else:
        given = dict(enumerate(languages)) if np.ndim(languages) == 1 else {}
    codes = [given.get(position, "") for position in range(len(names))]
    if len(given) != len(names) or not all(
        isinstance(code, str) and code.replace("-", "").replace("_", "").isalnum() for code in codes
    ):
        raise ValueError(
            f"languages must give a code such as 'en' to each of {list(names)}; got {languages!r}."
        )
    return codes


def tag_sources(sources: dict[str, Embedding], languages: Languages) -> dict[str, Embedding]:
    """Return the sources with their words tagged, or as they are if no languages are given."""
    if (codes := check_languages(languages, list(sources))) is None:
        return sources
    tags = tags_of(codes)
    return {
        name: TaggedEmbedding(source, code, tags[code])
        for (name, source), code in zip(sources.items(), codes, strict=True)
    }


def languages_of(sources: Sequence[Embedding]) -> tuple[str, ...] | None:
    """Return the language of each source, if they are tagged."""
    languages = tuple(source.language for source in sources if isinstance(source, TaggedEmbedding))
    return languages if len(languages) == len(sources) else None


def _start_with(words: Vocabulary | Sequence[str], tag: str) -> np.ndarray:
    if not isinstance(words, Vocabulary):
        return np.array([word.startswith(tag) for word in words], bool)
    encoded = tag.encode()
    found = np.diff(words.offsets) >= len(encoded)
    for at, byte in enumerate(encoded):
        found[found] = words.buffer[words.offsets[:-1][found] + at] == byte
    return found


def in_language(words: Sequence[str], languages: Sequence[str], listed: np.ndarray) -> np.ndarray:
    """Return, for each word and each source, whether the word is of that source's language.

    The first language may list a word that looks tagged, as Dutch does "en/of". It keeps that
    word unless the tag's language has it too.
    """
    is_first = np.equal(languages, languages[0])
    only_first = listed[:, is_first].any(axis=1) & ~listed[:, ~is_first].any(axis=1)
    tags = tags_of(languages)
    masks = {code: _start_with(words, tag) & ~only_first for code, tag in tags.items() if tag}
    masks[languages[0]] = ~np.any([np.zeros(len(words), bool), *masks.values()], axis=0)
    return np.stack([masks[language] for language in languages], axis=1)
