"""
Compare sources before you merge them
=====================================

See how much two sources overlap, how well they align, and whether their meta-embedding is
really better than either on a labelled sample of your own.
"""

import matplotlib.pyplot as plt

from skmeta import MetaEmbedding, Source
from skmeta.datasets import Benchmark, load_topics
from skmeta.evaluation import AlignmentDisplay, OverlapDisplay, ScoreDisplay, evaluate_sentences

sources = {
    "MiniLM": Source("hf:sentence-transformers/all-MiniLM-L6-v2", lowercase=True),
    "T5": Source("hf:google-t5/t5-small", lowercase=True),
}

# %%
# The alignment is learned from the shared words, and the others are imputed.

OverlapDisplay.from_embeddings(sources)

# %%
# Two models put one word in unrelated places until one is rotated onto the other.

words = ["cat", "dog", "horse", "red", "blue", "green", "paris", "berlin", "london"]
AlignmentDisplay.from_embeddings(sources, words)

# %%
# Any labelled texts make a task. These are model-written and model-labelled.

topics = load_topics()
task = Benchmark("Topics", "classification", topics.data, topics.target)
candidates = sources | {"average": MetaEmbedding(sources, "average")}
result = evaluate_sentences(candidates, tasks=task)
print(result)

# %%
# An interval that holds zero means that the sample is too small to tell two candidates apart.

ScoreDisplay.from_result(result, baseline="MiniLM")
plt.show()
