"""
Tune the sources, the pooler and the network together
=====================================================

One grid reaches every level. Candidates and folds share the loaded sources and the fitted
meta-embedding, and only the words that the texts use are computed.

The sample is model-written and model-labelled, so these scores only illustrate.
"""

import pandas as pd
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import Pipeline

from skmeta import DropoutMLPClassifier, MetaEmbedding, SIFPooler, Source
from skmeta.datasets import load_topics

topics = load_topics()
X_train, X_test, y_train, y_test = train_test_split(
    topics.data, topics.target, stratify=topics.target, random_state=0
)
minilm = Source("hf:sentence-transformers/all-MiniLM-L6-v2", lowercase=True)
t5 = Source("hf:google-t5/t5-small", lowercase=True)
meta = MetaEmbedding({"minilm": minilm, "t5": t5})
model = Pipeline(
    [("sif", SIFPooler(meta)), ("mlp", DropoutMLPClassifier(tol=0.01, random_state=0))]
)

# %%
# The first grid tries each source alone, and the second reaches into the meta-embedding.

shared = {"sif__n_removed_components": [0, 1], "mlp__dropout": [0.2, 0.5]}
grids = [
    {"sif__embedding": [minilm, t5], **shared},
    {"sif__embedding__weights": [None, {"minilm": 2}], **shared},
]
search = GridSearchCV(model, grids, cv=3).fit(X_train, y_train)


def describe(params):
    if "sif__embedding" in params:
        return params["sif__embedding"].source
    return f"both, weights={params['sif__embedding__weights']}"


results = pd.DataFrame(search.cv_results_)
results["vectors"] = results["params"].map(describe)
settings = [f"param_{name}" for name in shared]
print(results.pivot_table("mean_test_score", "vectors", settings).round(2).to_string())

# %%
# The best of many scores flatters, so the winner is scored on texts that the search never saw.

print(describe(search.best_params_), f"scores {search.score(X_test, y_test):.2f}")
