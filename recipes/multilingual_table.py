"""Build the multilingual table inside the package; skmeta/sources/data/README.md is its card.

    python recipes/multilingual_table.py FOLDER

It writes FOLDER/multi-1.safetensors in about 25 minutes on one core, and keeps there what lets a
stopped run resume. It needs the transformers extra, wordfreq 3.1.1 and unicode-cldr-core 41.
A rebuilt table differs a little, since the networks' rounding and the teacher's batches do.
"""

import argparse
import unicodedata
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import wordfreq
from huggingface_hub import hf_hub_download
from multilingual_teacher import TEACHER, Teacher
from multilingual_vocabulary import START, fold_pieces, is_unspaced, make_tokenizer
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from scipy import sparse
from sklearn.preprocessing import FunctionTransformer

from skmeta import Distiller, Embedding, MetaEmbedding, TextVectorizer, compact, load_embedding
from skmeta.neighbors import build_index, unit_rows

INPUT_TABLES = {
    TEACHER: "embeddings.word_embeddings.weight",
    "FacebookAI/xlm-roberta-base": "roberta.embeddings.word_embeddings.weight",
}
EMOJI_NAMES = Path("/usr/share/unicode/cldr/common/annotations")
LANGUAGES = sorted(wordfreq.available_languages("small"))
N_TAUGHT_WORDS, N_COUNTED_WORDS, N_ENGLISH_WORDS = 12_000, 30_000, 15_000
# These were chosen on the train and dev splits of SIB-200, Eduskunta and Banking77.
MERGED_WIDTH, N_LANGUAGE_AXES = 384, 45
N_NEIGHBORS, SHARPNESS, ENGLISH_SHARE = 30, 8, 1.5
HALVING_SHARE = 3e-4
# A piece is about this much commoner in its own language than in XLM-R's mix of a hundred.
DILUTION, RAREST_SHARE = 20, 2e-7
N_KEPT_PIECES, WIDTH, ALPHA = 190_000, 200, 1.0
# With their negatives, these are the 15 values that round a bell curve best.
LEVELS = np.array([0, 12, 24, 38, 53, 71, 94, 127])


def remembered(path: Path, compute: Callable[[], np.ndarray]) -> np.ndarray:
    if not path.exists():
        np.save(path, compute().astype(np.float16))
    return np.load(path).astype(np.float32)


def script_of(text: str) -> str:
    first = next(filter(str.isalpha, text), "0")
    return unicodedata.name(first, "?").split()[0].replace("HIRAGANA", "KATAKANA")


class Pieces:
    """Some pieces, with how much each language uses them, and how much each should weigh."""

    def __init__(self, shares: dict[str, float]) -> None:
        self.names, self.shares = list(shares), np.array(list(shares.values()))
        self.tokenizer = make_tokenizer(shares)
        self.scripts = np.array([script_of(name) for name in self.names])
        names, sizes = np.unique(self.scripts, return_counts=True)
        self.scripts[np.isin(self.scripts, names[sizes < 200])] = "DIGIT"

        random, usage, texts = np.random.default_rng(0), [], []
        for language in LANGUAGES:
            words = wordfreq.get_frequency_dict(language, "small")
            counts = self.count(list(words)[:N_COUNTED_WORDS])
            chances = np.array(list(words.values())[:N_COUNTED_WORDS])
            usage.append(chances @ counts)
            drawn = random.choice(len(chances), (12, 600), p=chances / chances.sum())
            texts.append(sum(counts[rows] for rows in drawn))
        self.random_texts = sparse.vstack(texts, format="csr")
        # A script stands in for the languages that have no list of words.
        usage += [self.shares * (self.scripts == script) for script in np.unique(self.scripts)]
        self.usage = np.float32([each / each.sum() for each in usage])
        highest = self.usage[: len(LANGUAGES)].max(axis=0)
        highest = np.maximum(highest, DILUTION * self.shares)
        self.weights = np.float32(np.sqrt(HALVING_SHARE / (HALVING_SHARE + highest)))
        self.weights[self.names.index(START)] = 0

    def count(self, texts: list[str]) -> sparse.csr_array:
        ids = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts)]
        columns, bounds = np.concatenate(ids), np.cumsum([0, *map(len, ids)])
        layout = np.ones(len(columns), np.float32), columns, bounds
        return sparse.csr_array(layout, (len(texts), len(self.names) + 1))[:, :-1]

    def language_axes(self, rows: np.ndarray) -> np.ndarray:
        """Return the directions in which the mean texts of the languages differ most."""
        return np.linalg.svd(self.usage @ rows, full_matrices=False)[2][:N_LANGUAGE_AXES]


def centred(vectors: np.ndarray, groups: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    for group in np.unique(groups):
        vectors[groups == group] -= vectors[groups == group].mean(axis=0)
    return unit_rows(vectors)


def merge(
    folded: dict[str, dict[int, float]], pieces: Pieces, words: list[str], encoded: np.ndarray
) -> np.ndarray:
    """Merge three views of each piece, and then of each word: two input tables and the teacher."""
    forms = [
        (row, at, share / total)
        for row, (form, total) in enumerate(zip(folded.values(), pieces.shares, strict=True))
        for at, share in form.items()
    ]
    rows, ids, shares = zip(*forms, strict=True)
    folding = sparse.csr_array((np.float32(shares), (rows, ids)))
    groups = np.char.add(pieces.scripts, [str(name[0] == START) for name in pieces.names])
    counts = sparse.csr_array(pieces.count(words) * pieces.weights)

    def both(of_pieces: np.ndarray, of_words: np.ndarray) -> Embedding:
        vectors = np.vstack([of_pieces, of_words], dtype=np.float16)
        return Embedding(items, vectors, dtype=np.float16, frequency_ordered=False)

    items, sources = [str(row) for row in range(len(encoded))], []
    for model, key in INPUT_TABLES.items():
        with safe_open(hf_hub_download(model, "model.safetensors"), "np") as file:
            view = centred(folding @ file.get_tensor(key)[: folding.shape[1]], groups)
        sources.append(both(view, unit_rows(counts @ view)))
    of_pieces, of_words = np.split(encoded, [len(groups)])
    scripts = np.array([script_of(word) for word in words])
    sources.append(both(centred(of_pieces, groups), centred(of_words, scripts)))
    meta = MetaEmbedding(sources, "recommended-1", n_components=MERGED_WIDTH).fit()
    merged = meta.transform(items)
    axes = pieces.language_axes(merged[: len(groups)] * pieces.weights[:, None])
    return unit_rows(merged - merged @ axes.T @ axes)


def in_english(merged: np.ndarray, english: list[str]) -> np.ndarray:
    """Return the mean in en-1 of each row's nearest English words, which are the last rows."""
    vectors = load_embedding("builtin:en-1").lookup(english)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors = centred(vectors / lengths, np.zeros(len(english))) * np.sqrt(
        lengths / np.median(lengths)
    )
    cosines, rows = build_index(merged[-len(english) :]).search(merged, N_NEIGHBORS)
    shares = np.exp(SHARPNESS * cosines)
    # A row with no English word nearby counts for less.
    shares *= np.sqrt(cosines[:, :1].clip(0) / 0.6) / shares.sum(axis=1, keepdims=True)
    layout = shares.ravel(), rows.ravel(), N_NEIGHBORS * np.arange(len(rows) + 1)
    return sparse.csr_array(layout, (len(rows), len(english))) @ vectors


def blend(merged: np.ndarray, english: np.ndarray, pieces: Pieces) -> np.ndarray:
    """Set both tables side by side, and keep the principal axes of texts."""
    blocks, n_pieces = [merged, ENGLISH_SHARE * english], len(pieces.names)
    texts = sparse.csr_array(pieces.random_texts * pieces.weights)
    pooled = unit_rows(np.hstack([texts @ block[:n_pieces] for block in blocks]))
    axes = np.float32(np.linalg.eigh(np.cov(pooled, rowvar=False))[1][:, ::-1][:, :WIDTH])
    return merged @ axes[:MERGED_WIDTH] + blocks[1] @ axes[MERGED_WIDTH:]


def emoji_names(language: str) -> dict[str, list[str]]:
    """Return each symbol's keywords in a language, and then its name."""
    names: dict[str, list[str]] = {}
    for entry in ElementTree.parse(EMOJI_NAMES / f"{language}.xml").iter("annotation"):
        if any(map(str.isalpha, entry.text or "")):
            names.setdefault(entry.attrib["cp"], []).append(entry.text.replace(" |", ""))
    return names


def choose_rows(
    pieces: Pieces, words: list[str], vectors: np.ndarray
) -> tuple[Pieces, np.ndarray, dict[str, np.ndarray]]:
    """Return the table's pieces, their rows to start from, and texts with the vectors they need."""
    of_pieces, of_words = np.split(vectors, [len(pieces.names)])
    # XLM-R's own shares are spread over a hundred languages, many of them small.
    use = pieces.shares + 0.2 * pieces.usage[: len(LANGUAGES)].mean(axis=0)
    is_kept = use >= np.sort(use)[-N_KEPT_PIECES]
    chosen, lessons = {}, dict(zip(words, of_words, strict=True))
    for name, share, row, kept in zip(pieces.names, pieces.shares, of_pieces, is_kept, strict=True):
        if kept:
            chosen[name] = share, row
        if name != START and (name[0] == START or is_unspaced(name)):
            lessons[name.removeprefix(START)] = row

    for word, row in zip(words[-N_ENGLISH_WORDS:], of_words[-N_ENGLISH_WORDS:], strict=True):
        share = max(wordfreq.word_frequency(word, "en") / (2 * DILUTION), RAREST_SHARE)
        chosen.setdefault(START + word, (share, row))

    # The teacher knows no emoji and half of the languages. English names tell what both mean.
    english = emoji_names("en")
    counts = pieces.count([" ".join(names) for names in english.values()]) * pieces.weights
    meanings = unit_rows(counts @ of_pieces) * np.median(np.linalg.norm(of_pieces, axis=1))
    meaning_of = dict(zip(english, meanings, strict=True))
    for symbol, row in meaning_of.items():
        is_emoji = len(symbol) == 1 and (ord(symbol) > 0x1F000 or 0x2600 <= ord(symbol) < 0x2C00)
        if is_emoji and pieces.tokenizer.normalizer.normalize_str(symbol) == symbol:
            chosen[START + symbol] = chosen.get(START + symbol, [RAREST_SHARE])[0], row
            lessons[symbol] = row
    for language in sorted(path.stem for path in EMOJI_NAMES.glob("*.xml")):
        if language not in LANGUAGES and "_" not in language:
            for symbol, names in emoji_names(language).items():
                if symbol in meaning_of:
                    lessons.setdefault(" ".join(names), meaning_of[symbol])

    order = sorted(chosen, key=lambda name: -chosen[name][0])
    final = Pieces({name: chosen[name][0] for name in order})
    return final, np.array([chosen[name][1] for name in order]) * final.weights[:, None], lessons


def write_model(folder: Path, pieces: Pieces, rows: np.ndarray) -> Path:
    folder.mkdir(exist_ok=True)
    pieces.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "config.json").write_text("{}")
    with_unknown = np.vstack([rows, np.zeros_like(rows[:1])], dtype=np.float32)
    save_file({"embeddings": with_unknown}, folder / "model.safetensors")
    return folder


def distil(
    folder: Path, pieces: Pieces, start: np.ndarray, lessons: dict[str, np.ndarray]
) -> np.ndarray:
    """Move the rows so that the pieces of each text add up to its vector."""
    teacher = FunctionTransformer(lambda texts: np.array([lessons[text] for text in texts]))
    table = write_model(folder / "start", pieces, start)
    distiller = Distiller(teacher, start=table, alpha=ALPHA, max_new_words=0).fit(list(lessons))
    distiller.to_embedding().save_pretrained(folder / "distilled")
    rows = load_file(folder / "distilled" / "model.safetensors")["embeddings"][:-1]
    return rows * (pieces.weights > 0)[:, None]


def rounded(rows: np.ndarray) -> np.ndarray:
    """Round each row to so few values that the native format stores them in four bits."""
    sizes = np.abs(rows) * (127 / np.abs(rows).max(axis=1, keepdims=True).clip(1e-12))
    codes = np.float32(LEVELS)[np.searchsorted((LEVELS[1:] + LEVELS[:-1]) / 2, sizes)]
    return unit_rows(codes * np.sign(rows)) * np.linalg.norm(rows, axis=1, keepdims=True)


def choose_words(folded: dict[str, dict[int, float]]) -> list[str]:
    """Return each language's frequent words that are no piece, and then English words of en-1."""
    taught = {
        word
        for language in LANGUAGES
        for word in wordfreq.top_n_list(language, N_TAUGHT_WORDS, "small")
        if word not in folded and START + word not in folded and not any(map(str.isdigit, word))
    }
    listed = load_embedding("builtin:en-1").words
    english = wordfreq.top_n_list("en", N_COUNTED_WORDS, "small")
    return sorted(taught) + [w for w in english if w in listed and w.isalpha()][:N_ENGLISH_WORDS]


def build(folder: Path) -> Embedding:
    folded = fold_pieces(Path(hf_hub_download(TEACHER, "tokenizer.json")))
    pieces = Pieces({name: sum(forms.values()) for name, forms in folded.items()})
    words = choose_words(folded)

    def encode() -> np.ndarray:
        teacher = Teacher()
        commonest = [[max(forms, key=forms.__getitem__)] for forms in folded.values()]
        return np.vstack([teacher.encode_ids(commonest), teacher.encode_words(words)])

    encoded = remembered(folder / "encoded.npy", encode)
    merged = remembered(folder / "merged.npy", lambda: merge(folded, pieces, words, encoded))
    english = remembered(
        folder / "english.npy", lambda: in_english(merged, words[-N_ENGLISH_WORDS:])
    )
    pieces, start, lessons = choose_rows(pieces, words, blend(merged, english, pieces))
    final = write_model(folder / "final", pieces, rounded(distil(folder, pieces, start, lessons)))
    vectorizer = TextVectorizer(load_embedding(final, frequency_ordered=True)).fit([""])
    return compact(vectorizer, dtype="int8").embedding_


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    folder.mkdir(exist_ok=True)
    build(folder).save(folder / "multi-1.safetensors")
