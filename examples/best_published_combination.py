"""
The paper's best combination
============================

García-Ferrero, Agerri and Rigau (2021) get their best word vectors from one source of each kind:
fastText (text), JOINTChyb (WordNet), Numberbatch (ConceptNet) and Paragram (paraphrases).

.. warning::

   This example is **untried** on the published files, and the figures below are the paper's, not
   skmeta's. It downloads several gigabytes, and the paper recommends 32 GB of memory for this
   build. Paragram's host needs a browser: the first run says where to get and put the file.

================  ========  ==============  ==========  =======
Published         Average   Categorisation  Similarity  Analogy
================  ========  ==============  ==========  =======
fastText          67.8      71.4            73.6        58.5
JOINTChyb         52.2      70.0            65.2        21.4
Numberbatch       68.1      73.6            75.2        55.4
Paragram          58.5      66.5            70.2        38.9
**All four**      **70.6**  73.5            78.4        59.9
================  ========  ==============  ==========  =======

Paragram was tuned on WS353, one of the similarity benchmarks, so that score is not held out.
"""

from skmeta import MetaEmbedding, Source, load_embedding
from skmeta.evaluation import evaluate_words

# %%
# Each source is downloaded and converted once, and then mapped into memory. The one that may
# need your help is loaded before the long downloads start.

sources = {
    "fastText": Source("fasttext-crawl", mmap=True),
    "JOINTChyb": Source("jointchyb", mmap=True),
    "Numberbatch": Source("numberbatch-en", mmap=True),
    "Paragram": load_embedding("paragram-ws353", mmap=True),
}

# %%
# The paper's method rotates every source onto the first. The union of the vocabularies is
# written block by block, so it need not fit in memory.

meta = MetaEmbedding(sources, method="average").fit()
combined = meta.to_embedding(path="fjnp.safetensors")

# %%
# Score them all under the paper's protocol.

print(evaluate_words({**sources, "All four": combined}, protocol="paper"))
