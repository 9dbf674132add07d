"""
Replace ``TfidfVectorizer``
===========================

A pooler takes the vectorizer's place, and the rest of the code stays. Word vectors bring what
they learned elsewhere, which matters most when there are few labelled texts.

The sample is model-written and model-labelled, so these scores only illustrate. Its short
sentences share few words, which is TF-IDF's worst case.
"""

import matplotlib.pyplot as plt
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import LearningCurveDisplay
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from skmeta import SIFPooler
from skmeta.datasets import load_topics

topics = load_topics()
before = make_pipeline(TfidfVectorizer(), LinearSVC())
after = make_pipeline(SIFPooler("hf:sentence-transformers/all-MiniLM-L6-v2"), LinearSVC())

# %%
# Accuracy by the number of training texts.

_, axes = plt.subplots()
for model in [before, after]:
    curve = LearningCurveDisplay.from_estimator(
        model, topics.data, topics.target, train_sizes=[20, 40, 80, 160], score_type="test", ax=axes
    )
    name = type(model[0]).__name__
    curve.lines_[0].set_label(name)
    print(name, curve.test_scores.mean(axis=1).round(2))
axes.legend()
plt.show()

# %%
# ``coverage_`` is the share of the training words that have vectors.

after.fit(topics.data, topics.target)
print(f"coverage: {after[0].coverage_:.0%}")
print(after.predict(["My dentist prescribed antibiotics.", "Two tickets to Lisbon, please."]))
