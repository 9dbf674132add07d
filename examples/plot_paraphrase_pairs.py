"""
Recognise paraphrases
=====================

``PairClassifier`` matches each word of a text with the nearest word of the other, and learns from
how good those matches are.

The few pairs here are model-written and model-labelled. For a real task, take ``data`` and
``target`` from ``skmeta.datasets.fetch_sentence_benchmark("MRPC")``.
"""

import matplotlib.pyplot as plt
import numpy as np

from skmeta import MatchFeaturizer, PairClassifier

# Each sentence, a paraphrase of it, and a sentence that shares its words but not its meaning.
sentences = [
    ("The film starts at eight.", "The movie begins at 8.", "The shop shuts at eight."),
    ("She bought a cheap car.", "She purchased an inexpensive vehicle.", "She ate a cheap meal."),
    ("The doctor saw the child.", "A physician saw the kid.", "The pilot saw the mountain."),
    ("Prices rose quickly.", "Costs increased rapidly.", "Smoke rose quickly."),
    ("He repaired the broken roof.", "He fixed the damaged roof.", "He sold the broken guitar."),
    ("The shop shuts early today.", "The store closes early today.", "The bus left early today."),
    ("A huge storm hit the coast.", "A big storm struck the shore.", "A huge truck hit a wall."),
    ("Our team won the match.", "Our team won the game.", "Our team painted the office."),
    ("The pupils finished the exam.", "The students completed the test.", "We finished the cake."),
    ("This soup tastes wonderful.", "This soup is delicious.", "This music sounds wonderful."),
    ("The firm hired ten workers.", "The company hired 10 employees.", "The firm sank ten ships."),
    ("Police arrested the thief.", "Officers caught the robber.", "Police closed the bridge."),
]
pairs = [(first, other) for first, *others in sentences for other in others]
labels = np.array(["paraphrase", "different"] * len(sentences))

# %%
# A frame of two columns would do as well as a list of pairs. Which of two paraphrases comes first
# means nothing, so the model is told to be symmetric.

model = PairClassifier(symmetric=True).fit(pairs, labels)
new = [
    ("The road was shut.", "The street was closed."),
    ("The road was shut.", "The piano was shut."),
]
for pair, label in zip(new, model.predict(new), strict=True):
    print(pair, label)

# %%
# ``explain`` shows which words found a match.

model.explain(("She bought a red car.", "She purchased a vehicle on Monday."))

# %%
# ``MatchFeaturizer`` gives the summary of the matches as named columns, for a plot or for any other
# model. Sharing words says little here, but the worst match tells the classes apart.

featurizer = MatchFeaturizer().fit(pairs)
columns = dict(zip(featurizer.get_feature_names_out(), featurizer.transform(pairs).T, strict=True))
for label in model.classes_:
    is_own = labels == label
    plt.scatter(columns["first_same"][is_own], columns["both_worst_match"][is_own], label=label)
plt.xlabel("share of the first text's words that the second has")
plt.ylabel("how badly the worst word is matched")
plt.legend()
plt.show()
