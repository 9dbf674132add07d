"""Word vectors from a model repository: its token table, or a vector file in it."""

import json
import re
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from skmeta.embedding import Embedding, load_tokenizer
from skmeta.formats import VectorFileError, read_safetensors_header
from skmeta.sources._piece_tables import table_of_pieces
from skmeta.sources._repository import Repository, read_json
from skmeta.sources._tokenizers import VOCABULARY_FILES, read_whole_words

WEIGHTS = "model.safetensors"
SHARD_INDEX = "model.safetensors.index.json"
MODEL2VEC_TABLE = "embeddings"
_FAMILY_OF_TABLE = {MODEL2VEC_TABLE: "model2vec", "embedding.weight": "sentence-transformers"}

# What the families of models call their table of input tokens, in order of preference.
_TABLE_NAMES = [
    re.compile(pattern)
    for pattern in (
        r"(.+\.)?shared\.weight",
        r"(.+\.)?(word_embeddings?|wte|tok_embeddings|token_embedding|embed_in)\.weight",
        r"(.+\.)?encoder\.embed_tokens\.weight",
        r"(.+\.)?embed_tokens\.weight",
        MODEL2VEC_TABLE,
        r"(.+\.)?(embeddings?|emb_layer)\.weight",
    )
]
_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_MODEL2VEC_DTYPES = _DTYPES | {"I8": "i1", "I16": "<i2", "I32": "<i4", "I64": "<i8"}
_VECTOR_FILE = re.compile(
    r".+\.(vec|txt|bin|emb|w2v|ftz|csv|tsv|safetensors|gz|bz2|xz|zip|tar|tgz)", re.IGNORECASE
)
_OTHER_FILE = re.compile(
    r"(.+/)?(readme|licen[cs]e|requirements|merges|vocab|pytorch_model|training_args)\b.*",
    re.IGNORECASE,
)


class TokenTable(NamedTuple):
    """The two files that hold a model's words and their vectors."""

    vocabulary: Path
    weights: Path


def _table_name(names: list[str], label: object) -> str:
    for pattern in _TABLE_NAMES:
        matches = [name for name in names if pattern.fullmatch(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise VectorFileError(
                f"{label} has several token tables ({', '.join(matches)}). Take the one that you "
                "want from the model, and pass Embedding(words, vectors)."
            )
    raise VectorFileError(
        f"{label} has no token table under a known name, such as 'word_embeddings.weight'. If "
        "it is a text model, use embed_words with it instead."
    )


def find_token_table(repository: Repository) -> TokenTable | None:
    """Fetch the vocabulary and only the shard that holds its vectors, if this is a model."""
    names = set(repository.names)
    # sentence-transformers may keep its first module in a folder such as 0_StaticEmbedding.
    modules = sorted({name.partition("/")[0] + "/" for name in names if re.match("0_.+/", name)})
    for folder in ("", *modules):
        vocabulary = next((folder + n for n in VOCABULARY_FILES if folder + n in names), None)
        if vocabulary and folder + WEIGHTS in names:
            return TokenTable(repository.fetch(vocabulary), repository.fetch(folder + WEIGHTS))
        if vocabulary and folder + SHARD_INDEX in names:
            shard_of = read_json(repository.fetch(folder + SHARD_INDEX)).get("weight_map", {})
            shard = folder + shard_of[_table_name(list(shard_of), repository.label)]
            if shard not in names:
                raise FileNotFoundError(
                    f"{repository.label} lacks {shard}, which holds its token table. Download it."
                )
            return TokenTable(repository.fetch(vocabulary), repository.fetch(shard))
    if "config.json" in names and names & {WEIGHTS, SHARD_INDEX}:
        raise VectorFileError(
            f"{repository.label} has weights but none of {', '.join(VOCABULARY_FILES)}. Load its "
            "tokenizer with transformers and save_pretrained it beside the weights."
        )
    if "config.json" in names and any(name.startswith("pytorch_model") for name in names):
        raise VectorFileError(
            f"{repository.label} has its weights only as a pickle, which is never opened. If you "
            "trust it, load it and its tokenizer with transformers, and save_pretrained both to a "
            "folder."
        )
    return None


def find_vector_file(repository: Repository, member: str | None) -> tuple[Path, str | None]:
    """Fetch the one vector file; return it, and what ``member`` names inside that file."""
    for name in repository.names:
        if member == name or (member or "").startswith(name + "/"):
            return repository.fetch(name), (member or "")[len(name) + 1 :] or None
    candidates = [
        name
        for name in repository.names
        if _VECTOR_FILE.fullmatch(name) and not _OTHER_FILE.fullmatch(name)
    ]
    if len(candidates) == 1:
        return repository.fetch(candidates[0]), member
    if not candidates:
        raise VectorFileError(
            f"{repository.label} holds neither a model with safetensors weights nor a file named "
            f"like word vectors. Choose one of its files with member=: {repository.names[:20]}."
        )
    problem = f"has no file {member!r}" if member else "holds several vector files"
    raise VectorFileError(
        f"{repository.label} {problem}. Choose one with member=: {candidates[:20]}."
    )


class _Tensors:
    """A safetensors file, mapped here because its library gives NumPy no bfloat16."""

    def __init__(self, path: Path) -> None:
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(path, "numpy"):  # checks every shape and offset against the file
                pass
        except SafetensorError as error:
            raise VectorFileError(
                f"{path} is not a whole safetensors file ({error}). Download it again; in a "
                "clone, run 'git lfs pull'."
            ) from None
        self.path = path
        with path.open("rb") as file:
            self.header = read_safetensors_header(str(path), file.read)
            self._start = file.tell()

    def take(self, name: str, rows: np.ndarray, dtypes: dict[str, str]) -> np.ndarray:
        entry = self.header[name]
        if entry["dtype"] not in dtypes:
            raise VectorFileError(
                f"{self.path} stores {name} quantised, as {entry['dtype']}. Use the model's "
                "float32, float16 or bfloat16 release."
            )
        if len(rows) and not 0 <= rows.min() <= rows.max() < entry["shape"][0]:
            raise VectorFileError(
                f"{name} in {self.path} has {entry['shape'][0]} rows, but the vocabulary refers "
                f"to row {rows.max()}. The tokenizer must be the one saved with these weights."
            )
        offset = self._start + entry["data_offsets"][0]
        mapped = np.memmap(self.path, dtypes[entry["dtype"]], "r", offset, tuple(entry["shape"]))
        taken = np.asarray(mapped[rows])
        if entry["dtype"] == "BF16":  # the upper half of a float32
            return np.left_shift(taken, 16, dtype=np.uint32).view(np.float32)
        return taken


def _model2vec_rows(tensors: _Tensors, rows: np.ndarray) -> np.ndarray:
    """model2vec may let tokens share rows, each token with a scale of its own."""
    shared = rows
    if "mapping" in tensors.header:
        shared = tensors.take("mapping", rows, _MODEL2VEC_DTYPES)
    vectors = tensors.take(MODEL2VEC_TABLE, shared, _MODEL2VEC_DTYPES)
    if "weights" in tensors.header:
        return vectors * tensors.take("weights", rows, _DTYPES)[:, None]
    return vectors


def _runnable_tokenizer(path: Path) -> Any:
    """Return the tokenizer in a file, or None if that has only a vocabulary."""
    if path.name != "tokenizer.json":
        return None
    try:
        return load_tokenizer(json.dumps(read_json(path)))
    except VectorFileError as error:
        read_whole_words(path)  # which has the better message, if there are no words either
        warnings.warn(f"Only the whole words of {path} get vectors. {error}", stacklevel=2)
        return None


def read_token_table(table: TokenTable, width: int | None, dtype: DTypeLike) -> Embedding:
    """Return a model's token table, which lists the tokens that stand for whole words."""
    tokenizer = _runnable_tokenizer(table.vocabulary)
    tensors = _Tensors(table.weights)
    name = _table_name(list(tensors.header), table.weights)
    family = _FAMILY_OF_TABLE.get(name, "transformers")

    def vectors_of(ids: np.ndarray) -> np.ndarray:
        if family == "model2vec":
            return _model2vec_rows(tensors, ids)[..., :width]
        return tensors.take(name, ids, _DTYPES)[..., :width]

    try:
        if tokenizer is not None:
            return table_of_pieces(tokenizer, vectors_of, family, dtype)
        whole = read_whole_words(table.vocabulary)
        vectors = vectors_of(np.array(whole.rows, np.int64))
        is_ordered = whole.by_probability and family != "model2vec"
        return Embedding(whole.words, vectors, dtype=dtype, frequency_ordered=is_ordered)
    except VectorFileError:
        raise
    except ValueError as error:
        raise VectorFileError(f"Cannot use {name} in {table.weights}: {error}") from None
