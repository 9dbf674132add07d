"""The vectors of a spaCy pipeline, read from its files without spaCy."""

import importlib.util
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from skmeta._utils import strings
from skmeta._utils.compiled import kernel
from skmeta.embedding import Embedding, Subwords, Vocabulary, wrap_table
from skmeta.formats import VectorFileError
from skmeta.sources._repository import Repository, read_json

_REQUIRED_FILES = ("vectors", "strings.json", "key2row")
_SETTINGS_FILE = "vectors.cfg"
_FLORET_SETTINGS = {
    "minn": "min_n",
    "maxn": "max_n",
    "hash_count": "hash_count",
    "hash_seed": "hash_seed",
    "bow": "bow",
    "eow": "eow",
}

# spaCy keys a word by its hash, except for the names that it reserves. These have fixed numbers,
# given here in consecutive runs, and are absent from strings.json; many are ordinary words.
_RESERVED_RUNS = {
    1: """IS_ALPHA IS_ASCII IS_DIGIT IS_LOWER IS_PUNCT IS_SPACE IS_TITLE IS_UPPER LIKE_URL LIKE_NUM
    LIKE_EMAIL IS_STOP IS_OOV_DEPRECATED IS_BRACKET IS_QUOTE IS_LEFT_PUNCT IS_RIGHT_PUNCT
    IS_CURRENCY""",
    64: """ID ORTH LOWER NORM SHAPE PREFIX SUFFIX LENGTH CLUSTER LEMMA POS TAG DEP ENT_IOB ENT_TYPE
    HEAD SENT_START SPACY PROB LANG ADJ ADP ADV AUX CONJ CCONJ DET INTJ NOUN NUM PART PRON PROPN
    PUNCT SCONJ SYM VERB X EOL SPACE""",
    380: """PERSON NORP FACILITY ORG GPE LOC PRODUCT EVENT WORK_OF_ART LANGUAGE LAW DATE TIME
    PERCENT MONEY QUANTITY ORDINAL CARDINAL acomp advcl advmod agent amod appos attr aux auxpass cc
    ccomp complm conj cop csubj csubjpass dep det dobj expl hmod hyph infmod intj iobj mark meta
    neg nmod nn npadvmod nsubj nsubjpass num number oprd obj obl parataxis partmod pcomp pobj poss
    possessive preconj prep prt punct quantmod relcl rcmod root xcomp acl ENT_KB_ID MORPH ENT_ID
    IDX _""",
}
_RESERVED = (
    {0: ""}
    | {key: f"FLAG{key}" for key in range(19, 64)}
    | {key: f"DEPRECATED{key - 103:03}" for key in range(104, 380)}
    | {key: name for at, run in _RESERVED_RUNS.items() for key, name in enumerate(run.split(), at)}
)


@kernel
def _murmur64a(buffer: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return each word's MurmurHash64A with seed 1, which is spaCy's key for it."""
    multiplier, shift = np.uint64(0xC6A4A7935BD1E995), np.uint64(47)
    keys = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(keys)):
        start, stop = offsets[row], offsets[row + 1]
        state = np.uint64(1) ^ (np.uint64(stop - start) * multiplier)
        for at in range(start, stop, 8):
            block = np.uint64(0)
            for byte in range(min(8, stop - at)):
                block |= np.uint64(buffer[at + byte]) << np.uint64(8 * byte)
            if stop - at >= 8:
                block *= multiplier
                block = (block ^ (block >> shift)) * multiplier
            state = (state ^ block) * multiplier
        state = (state ^ (state >> shift)) * multiplier
        keys[row] = state ^ (state >> shift)
    return keys


def installed_model(name: str) -> Path:
    """Return the folder of an installed pipeline, without running any of its code."""
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    if spec is None or not spec.submodule_search_locations:
        raise FileNotFoundError(
            f"'spacy:{name}' is neither a folder nor an installed spaCy pipeline. Install it "
            f"(python -m spacy download {name}), or pass its folder."
        )
    return Path(next(iter(spec.submodule_search_locations)))


def find_vocab_files(repository: Repository) -> dict[str, Path] | None:
    """Fetch the files of a pipeline's vocab folder, if this is a pipeline or its package."""
    found = [name for name in repository.names if name.rpartition("/")[2] == "key2row"]
    if not found:
        return None
    if len(found) > 1:
        raise VectorFileError(
            f"{repository.label} holds several spaCy pipelines ({found}). Pass the folder of one."
        )
    folder = found[0].removesuffix("key2row")
    present = [n for n in (*_REQUIRED_FILES, _SETTINGS_FILE) if folder + n in repository.names]
    if missing := [name for name in _REQUIRED_FILES if name not in present]:
        raise VectorFileError(
            f"The spaCy pipeline {repository.label} lacks {folder}{missing[0]}. Install it again."
        )
    return {name: repository.fetch(folder + name) for name in present}


def _from_floret(
    table: np.ndarray, settings: Mapping[str, Any], seen: Iterable[str], dtype: DTypeLike
) -> Embedding:
    # A floret table lists no words, so list those that the pipeline met in training. Among its
    # strings are also white space and tags such as Case=Gen|Number=Sing.
    words = sorted({word for word in seen if word.split() == [word] and "=" not in word[1:]})
    hashing = {ours: settings[theirs] for theirs, ours in _FLORET_SETTINGS.items()}
    subwords = Subwords(table, scheme="floret", dtype=dtype, **hashing)
    return wrap_table(
        Vocabulary.from_words(words),
        subwords.vectors_of(words),
        frequency_ordered=False,
        subwords=subwords,
    )


def _from_keys(
    table: np.ndarray, row_of: Mapping[int, int], word_of: Any, dtype: DTypeLike
) -> Embedding:
    # Keys keep the order of the original vector file, also where they now share rows.
    rows = np.fromiter(row_of.values(), np.int64, len(row_of))
    if rows.min() < 0:
        raise IndexError(f"row {rows.min()}")
    return Embedding([word_of[key] for key in row_of], table[rows], dtype=dtype)


def _no_vectors(label: str) -> str:
    return f"{label} has no word vectors. Use a pipeline whose name ends in _md or _lg."


def read_vocab_files(files: dict[str, Path], dtype: DTypeLike) -> Embedding:
    """Return the vectors that spaCy's ``Vocab.to_disk`` wrote."""
    import msgpack

    folder = files["vectors"].parent
    try:
        table = np.lib.format.open_memmap(files["vectors"], "r")
        seen = read_json(files["strings.json"])
        settings = read_json(files[_SETTINGS_FILE]) if _SETTINGS_FILE in files else {}
        if settings.get("mode") == "floret":
            return _from_floret(table, settings, seen, dtype)
        row_of = msgpack.unpackb(files["key2row"].read_bytes(), strict_map_key=False)
        if not row_of:
            raise VectorFileError(_no_vectors(f"The spaCy pipeline in {folder}"))
        word_of = dict(zip(_murmur64a(*strings.pack(seen)).tolist(), seen, strict=True))
        return _from_keys(table, row_of, word_of | _RESERVED, dtype)
    except VectorFileError:
        raise
    except (AttributeError, EOFError, LookupError, TypeError, ValueError) as error:
        raise VectorFileError(
            f"The spaCy vectors in {folder} are damaged, or their files do not belong together "
            f"({error!r}). Install the pipeline again."
        ) from None


def from_spacy_vocab(vocab: Any, dtype: DTypeLike) -> Embedding:
    """Return the vectors of a loaded pipeline's ``vocab``."""
    vectors = vocab.vectors
    if vectors.mode == "floret":
        settings = {name: getattr(vectors, name) for name in _FLORET_SETTINGS}
        return _from_floret(vectors.data, settings, vocab.strings, dtype)
    if not vectors.key2row:
        raise ValueError(_no_vectors("The spaCy pipeline"))
    return _from_keys(vectors.data, vectors.key2row, vocab.strings, dtype)
