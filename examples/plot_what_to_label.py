"""
Choose what to label next, and find doubtful labels
===================================================

Labels cost time. Calibrated probabilities tell which texts are worth labelling, and which labels
are worth a second look. Both need only scikit-learn's own tools.

The sample is model-written and model-labelled. For real data, see :doc:`/results`.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import cross_val_predict, train_test_split

from skmeta import TextClassifier
from skmeta.datasets import load_topics

topics = load_topics()
texts, labels = np.array(topics.data), np.array(topics.target)
pool, test, answers, test_labels = train_test_split(
    texts, labels, test_size=0.4, random_state=0, stratify=labels
)
names = np.unique(labels).tolist()

# %%
# Start with the names of the classes alone. In each round, label the ten texts whose two likeliest
# classes are closest, and fit again. Here ``answers`` stands in for the person who labels.

model = TextClassifier(class_descriptions=names).fit(pool)
is_labelled, scores = np.zeros(len(pool), bool), [model.score(test, test_labels)]
for _ in range(5):
    second, first = np.sort(model.predict_proba(pool), axis=1)[:, -2:].T
    margins = np.where(is_labelled, np.inf, first - second)
    is_labelled[np.argsort(margins)[:10]] = True
    model.fit(pool[is_labelled], answers[is_labelled], X_unlabeled=pool[~is_labelled])
    scores.append(model.score(test, test_labels))

_, axes = plt.subplots()
axes.plot(10 * np.arange(len(scores)), scores, marker="o")
axes.set(xlabel="Labelled texts", ylabel="Accuracy")
plt.show()

# %%
# To find doubtful labels, predict each text with a model that has not seen it. The texts whose own
# label gets the lowest probability come first. Five labels are spoilt here, to have some to find.

given, spoilt = labels.copy(), np.random.default_rng(0).choice(len(labels), 5, replace=False)
given[spoilt] = np.roll(names, 1)[np.searchsorted(names, labels[spoilt])]
chances = cross_val_predict(TextClassifier(), texts, given, method="predict_proba")
own = chances[np.arange(len(texts)), np.searchsorted(names, given)]
for row in np.argsort(own)[:8]:
    mark = "spoilt" if row in spoilt else ""
    likeliest = names[chances[row].argmax()]
    print(f"{own[row]:.3f} {given[row]:>10} -> {likeliest:10} {mark:6} {texts[row]}")
