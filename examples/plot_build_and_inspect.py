"""
Build and inspect a meta-embedding
==================================

Merge the token tables of two small models, and look at what was learned.
"""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt

from skmeta import MetaEmbedding, Source, load_embedding

sources = {
    "MiniLM": Source("hf:sentence-transformers/all-MiniLM-L6-v2", lowercase=True),
    "T5": Source("hf:google-t5/t5-small", lowercase=True),
}
meta = MetaEmbedding(sources).fit()
print(meta.sources_)
print(len(meta.words_), "words in the union")

# %%
# Fitted steps show what they learned.

consensus = meta.pipeline_["combine"]
print("Shared words:", consensus.n_shared_words_[0, 1])
print("Words imputed in each source:", consensus.n_imputed_)
print("Weights:", consensus.weights_.round(2))

# %%
# A word that one source lacks has sensible neighbours among the words of both.

table = meta.to_embedding()
print("penguin" in meta.sources_["T5"])
words, cosines = zip(*table.most_similar("penguin"), strict=True)
_, ax = plt.subplots(layout="constrained")
ax.barh(words[::-1], cosines[::-1])
ax.set(title="Nearest to 'penguin'", xlabel="cosine")
plt.show()

# %%
# The suffix picks the format: ``.vec`` and ``.bin`` are for other tools, and the native
# ``.safetensors`` opens at once.

with tempfile.TemporaryDirectory() as folder:
    table.save(Path(folder) / "meta.safetensors")
    print(load_embedding(Path(folder) / "meta.safetensors"))
