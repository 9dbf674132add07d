"""What a meta-embedding costs inside a search, in time and in its workers' memory."""

import os
import tempfile
import time
from pathlib import Path

import joblib
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skmeta import Embedding, MetaEmbedding, WordPooler, clear_cache, load_embedding
from skmeta.datasets import fetch_sentence_benchmark

from .common import WORK, best_time, scaled, source_file


def labelled_texts(words):
    if os.environ.get("SKMETA_DATA") and os.environ.get("SKMETA_VECTORS"):
        trec = fetch_sentence_benchmark("TREC", subset="train")
        return list(trec.data), trec.target
    rng = np.random.default_rng(0)
    size = scaled(5452)
    return [" ".join(rng.choice(words, 10)) for _ in range(size)], np.arange(size) % 6


class SearchOverhead:
    """Five folds and eight settings of the classifier on TREC, from two full-size native files."""

    params = ("average", "recommended")
    param_names = ("method",)

    def track_time_over_ready_made_search_plus_one_fit(self, method):
        """One fit of the whole model is subtracted; the rest should be at most 1.3."""
        files = [source_file(name, 520_000, ".safetensors") for name in ("glove", "fasttext")]
        texts, labels = labelled_texts(load_embedding(files[0], max_words=500).words[:])

        def model(embedding):
            return make_pipeline(WordPooler(embedding), LogisticRegression(max_iter=1000))

        def search(embedding):
            grid = {"logisticregression__C": np.logspace(-2, 1, 8)}
            GridSearchCV(model(embedding), grid, cv=5).fit(texts, labels)

        def from_cold(function):
            return best_time(lambda: (clear_cache(), function()), 2)

        meta = MetaEmbedding(files, method)
        ready = meta.fit().to_embedding(meta.words_[: scaled(60_000)])
        one_fit = from_cold(lambda: model(meta).fit(texts, labels))
        return (from_cold(lambda: search(meta)) - one_fit) / from_cold(lambda: search(ready))


class Workers:
    """Four worker processes against one, over a table of 1 GB. PSS exists on Linux only."""

    params = ("in memory", "memory-mapped")
    param_names = ("table",)

    def track_growth_over_table_size(self, kind):
        n_words = scaled(833_334)
        table = Embedding(
            [f"w{row}" for row in range(n_words)], np.ones((n_words, 300), np.float32)
        )
        WORK.mkdir(parents=True, exist_ok=True)
        if kind == "memory-mapped":
            table.save(WORK / "shared.safetensors")
            table = load_embedding(WORK / "shared.safetensors", mmap=True)

        # Workers cannot import this module, and a nested function is pickled whole.
        def read_table_and_wait(pooler, folder, n_workers):
            """Touch every page of the table, and measure while every other worker holds it too."""
            import psutil

            pooler.fit_transform(["w1 w2"])
            pooler.embedding.vectors.sum()
            for stage in "read", "measured":
                (folder / f"{stage}-{os.getpid()}").touch()
                while len(list(folder.glob(f"{stage}-*"))) < n_workers:
                    time.sleep(0.05)
                if stage == "read":
                    pss = psutil.Process().memory_full_info().pss
            return pss

        def total_pss(n_workers):
            with tempfile.TemporaryDirectory() as folder:
                task = joblib.delayed(read_table_and_wait)(
                    WordPooler(table), Path(folder), n_workers
                )
                # With n_jobs=1, joblib would start no worker.
                return sum(
                    joblib.Parallel(n_jobs=max(n_workers, 2), batch_size=1)([task] * n_workers)
                )

        one = total_pss(1)
        return (total_pss(4) - one) / table.vectors.nbytes
