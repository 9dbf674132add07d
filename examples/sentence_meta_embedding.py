"""
A meta-embedding of sentence encoders
=====================================

The stages that merge word vectors also merge sentence encoders: :class:`~skmeta.ViewUnion` makes
each encoder's output a view. This compares two encoders and SIF with three ways to combine them,
on the STS benchmark.
It needs the ``transformers`` extra, and downloads the models and the benchmark.
"""

import numpy as np
from scipy.stats import pearsonr
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from skmeta import SentenceEncoder, SIFPooler, ViewUnion, make_meta_pipeline
from skmeta.datasets import fetch_sentence_benchmark

encoders = {
    "minilm": SentenceEncoder("sentence-transformers/all-MiniLM-L6-v2"),
    "e5": SentenceEncoder("intfloat/e5-small-v2", prompt="query: "),
    "sif": SIFPooler("hf:sentence-transformers/all-MiniLM-L6-v2", word_frequencies="texts"),
}
candidates = encoders | {
    method: make_pipeline(ViewUnion(encoders), make_meta_pipeline(method))
    for method in ("recommended-1", "average", "concat")
}

# %%
# The stages learn their means and rotations from texts alone, with no labels. The alignment
# needs several times as many texts as the encoders have dimensions.

train = fetch_sentence_benchmark("STS-B", subset="train")
texts = np.random.default_rng(0).choice(np.unique(train.data), 2000, replace=False)

# %%
# Score the cosine of each test pair against its rating. All the candidates share the two
# models, and each model reads each sentence once.

test = fetch_sentence_benchmark("STS-B", subset="test")
for name, candidate in candidates.items():
    candidate.fit(texts)
    first, second = (normalize(candidate.transform(column)) for column in test.data.T)
    correlation = pearsonr((first * second).sum(axis=1), test.target).statistic
    print(f"{name:13} {first.shape[1]} dimensions, Pearson's r x100: {100 * correlation:.1f}")
